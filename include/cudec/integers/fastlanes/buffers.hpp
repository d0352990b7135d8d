// The side buffers that a stage's value refers to. They own nothing, may have any alignment, and
// are as untrusted as the input. An encoder can fill only those made from a pointer to non-const.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/tree.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

class side_buffer {
 public:
  constexpr side_buffer() = default;

  template <class Element>
  CUDEC_HOST_DEVICE constexpr side_buffer(Element* data, std::size_t count) noexcept
      : data_{data}, size_{count}, writable_{!std::is_const_v<Element>} {}

  /// In elements.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr const void* data() const noexcept { return data_; }

  /// Drops all but the first `count` elements.
  CUDEC_HOST_DEVICE constexpr void shrink(std::size_t count) noexcept { size_ = min(size_, count); }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool writable() const noexcept {
    return size_ == 0 || writable_;
  }

 protected:
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool could_exist() const noexcept {
    return size_ == 0 || (data_ != nullptr && size_ <= max_values);
  }

 private:
  const void* data_ = nullptr;
  std::size_t size_ = 0;
  bool writable_ = false;
};

CUDEC_DETAIL_INLINE const std::uint8_t* bytes_in(const side_buffer& buffer) noexcept {
  return static_cast<const std::uint8_t*>(buffer.data());
}

/// The buffer must be `writable`.
CUDEC_DETAIL_INLINE std::uint8_t* writable_bytes_in(const side_buffer& buffer) noexcept {
  return const_cast<std::uint8_t*>(bytes_in(buffer));
}

template <class Element, class T>
concept element_of = std::is_void_v<Element> || std::same_as<std::remove_const_t<Element>, T>;

template <class Element>
concept index_type = std::unsigned_integral<std::remove_const_t<Element>>;

} // namespace detail

namespace fastlanes {

/// `count` little-endian values of `T`. A `void` pointer may have any alignment.
template <class T>
class array_ref : public detail::side_buffer {
 public:
  constexpr array_ref() = default;

  template <detail::element_of<T> Element>
  CUDEC_HOST_DEVICE constexpr array_ref(Element* data, std::size_t count) noexcept
      : side_buffer{data, count} {}

  template <detail::element_of<T> Element, std::size_t Extent>
  CUDEC_HOST_DEVICE constexpr array_ref(cuda::std::span<Element, Extent> values) noexcept
      : side_buffer{values.data(), values.size()} {}

  /// False for a description that no memory can match.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept { return could_exist(); }
};

/// `count` unsigned integers, whose width is known only at run time.
class index_ref : public detail::side_buffer {
 public:
  constexpr index_ref() = default;

  /// Each takes `width` bytes: 1, 2, 4 or 8.
  template <detail::element_of<void> Void>
  CUDEC_HOST_DEVICE index_ref(Void* data, std::size_t count, std::uint32_t width) noexcept
      : side_buffer{data, count},
        width_{width},
        load_width_{(detail::address_of(data) & (width - 1)) == 0 ? width : 1} {}

  template <detail::index_type Index>
  CUDEC_HOST_DEVICE index_ref(Index* data, std::size_t count) noexcept
      : index_ref{static_cast<detail::const_like_t<Index, void>*>(data), count, sizeof(Index)} {}

  template <detail::index_type Index, std::size_t Extent>
  CUDEC_HOST_DEVICE index_ref(cuda::std::span<Index, Extent> indices) noexcept
      : index_ref{indices.data(), indices.size()} {}

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::uint32_t width() const noexcept { return width_; }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool valid() const noexcept {
    return could_exist() && (width_ == 1 || width_ == 2 || width_ == 4 || width_ == 8);
  }

  /// `i` is below `size()`.
  CUDEC_DETAIL_INLINE std::uint64_t operator[](std::size_t i) const noexcept {
    const std::uint8_t* const array = detail::bytes_in(*this);
    if (load_width_ == 4) return detail::load_aligned<std::uint32_t>(array, i);
    if (load_width_ == 8) return detail::load_aligned<std::uint64_t>(array, i);
    std::uint64_t index = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t byte = width_; byte-- > 0;) index = index << 8 | array[i * width_ + byte];
    return index;
  }

 private:
  std::uint32_t width_ = 4;
  std::uint32_t load_width_ = 4; // the width if the array is aligned for it
};

} // namespace fastlanes

namespace detail::fastlanes {

using cudec::fastlanes::array_ref;
using cudec::fastlanes::index_ref;

CUDEC_DETAIL_INLINE void store_index(const index_ref& indices, std::size_t i,
                                     std::uint64_t index) noexcept {
  std::uint8_t* const to = writable_bytes_in(indices) + i * indices.width();
  for (std::uint32_t byte = 0; byte < indices.width(); ++byte, index >>= 8) {
    to[byte] = static_cast<std::uint8_t>(index);
  }
}

/// Whether `indices` can hold `index`.
CUDEC_DETAIL_INLINE bool can_hold(const index_ref& indices, std::uint64_t index) noexcept {
  return index <= low_bits<std::uint64_t>(8 * indices.width());
}

} // namespace detail::fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
