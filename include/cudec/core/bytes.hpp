// The spans that every codec reads and writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/std/span>
#include <cudec/core/config.hpp>

namespace cudec {

using byte_span = cuda::std::span<std::uint8_t>;
using const_byte_span = cuda::std::span<const std::uint8_t>;

namespace detail {

// <algorithm> is host-only, and CCCL has no public counterpart in every supported release.
template <class T>
CUDEC_HOST_DEVICE constexpr T min(T a, T b) noexcept {
  return b < a ? b : a;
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
} // namespace cudec
