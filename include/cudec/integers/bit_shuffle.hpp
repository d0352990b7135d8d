// The bit shuffle of HDF5's filter and of Blosc: the lowest bit of every element, then the next,
// and so on.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/formats/shuffle/bit_engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Elements of `Width` bytes, stored bit by bit, a block at a time. Those after the last multiple
/// of 8, and any bytes after them, pass unchanged.
template <std::size_t Width = cuda::std::dynamic_extent>
struct bit_shuffle {
  static_assert(Width != 0, "an element has at least one byte");

  /// A multiple of 8, or 0 for the default of HDF5's filter, which is about 8 KiB.
  std::size_t block_elements = 0;

  /// Whether all of a last block passes unchanged if it is no multiple of 8, as in Blosc 1.
  bool skips_ragged_block = false;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::bit_shuffle_engine engine() const noexcept {
    return {{Width, block_elements, skips_ragged_block}};
  }
};

/// The same, with a width that is known only at run time.
template <>
struct bit_shuffle<cuda::std::dynamic_extent> {
  std::size_t width = 1;
  std::size_t block_elements = 0;
  bool skips_ragged_block = false;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::bit_shuffle_engine engine() const noexcept {
    return {{width, block_elements, skips_ragged_block}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
