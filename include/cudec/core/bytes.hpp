// The spans that every codec reads and writes.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

using byte_span = cuda::std::span<std::uint8_t>;
using const_byte_span = cuda::std::span<const std::uint8_t>;

namespace detail {

// <algorithm> is host-only, and CCCL has no public counterpart in every supported release.
template <class T>
CUDEC_HOST_DEVICE constexpr T min(T a, T b) noexcept {
  return b < a ? b : a;
}

template <class T>
CUDEC_HOST_DEVICE constexpr T max(T a, T b) noexcept {
  return a < b ? b : a;
}

/// CUDA 12.4 has no `cuda::std::bit_cast`.
template <class To, class From>
CUDEC_DETAIL_INLINE constexpr To bit_cast(const From& value) noexcept {
  return __builtin_bit_cast(To, value);
}

/// For bounds on sizes, which must not wrap.
CUDEC_HOST_DEVICE constexpr std::size_t saturating_add(std::size_t a, std::size_t b) noexcept {
  return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

/// How many parts of `size` it takes to cover `total`.
CUDEC_HOST_DEVICE constexpr std::size_t parts_of(std::size_t total, std::size_t size) noexcept {
  return total / size + (total % size != 0 ? 1 : 0);
}

/// The next multiple of `unit`, a power of two, or `SIZE_MAX` if that would wrap.
CUDEC_HOST_DEVICE constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) noexcept {
  return saturating_add(bytes, (0 - bytes) % unit);
}

CUDEC_HOST_DEVICE constexpr std::size_t saturating_multiply(std::size_t a, std::size_t b) noexcept {
  return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

template <class T>
concept plain_data = std::is_trivially_copyable_v<T>;

template <class T, std::size_t Extent>
CUDEC_HOST_DEVICE const_byte_span bytes_of(cuda::std::span<T, Extent> values) noexcept {
  return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()};
}

template <class T, std::size_t Extent>
CUDEC_HOST_DEVICE byte_span writable_bytes_of(cuda::std::span<T, Extent> values) noexcept {
  return {reinterpret_cast<std::uint8_t*>(values.data()), values.size_bytes()};
}

CUDEC_HOST_DEVICE inline std::uintptr_t address_of(const void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// How far `pointer` lies past a multiple of `alignment`.
CUDEC_HOST_DEVICE inline std::uint32_t misalignment(const void* pointer,
                                                    std::uint32_t alignment) noexcept {
  return static_cast<std::uint32_t>(address_of(pointer) % alignment);
}

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
