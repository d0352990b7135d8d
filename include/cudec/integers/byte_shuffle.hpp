// HDF5's, Blosc's and Zarr's shuffle: the first byte of every element, then the second, and so on.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/formats/shuffle/engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Elements of `Width` bytes, stored byte by byte. Bytes after the last whole element pass
/// unchanged.
template <std::size_t Width = cuda::std::dynamic_extent>
struct byte_shuffle {
  static_assert(Width != 0, "an element has at least one byte");

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::shuffle_engine<Width> engine() noexcept {
    return {Width};
  }
};

/// The same, with a width that is known only at run time.
template <>
struct byte_shuffle<cuda::std::dynamic_extent> {
  std::size_t width = 1;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::shuffle_engine<cuda::std::dynamic_extent>
  engine() const noexcept {
    return {width};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
