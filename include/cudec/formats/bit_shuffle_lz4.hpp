// HDF5's bitshuffle filter, number 32008, with its own LZ4 compression.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/lz4/bit_shuffled.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One chunk of elements of `Width` bytes, which it does not record. A batch spreads its blocks
/// over the whole GPU.
template <std::size_t Width = cuda::std::dynamic_extent>
struct bit_shuffle_lz4 {
  static_assert(Width != 0, "an element has at least one byte");

  [[nodiscard]]
  CUDEC_HOST_DEVICE static constexpr detail::block_engine<detail::bit_shuffle_lz4_list>
  engine() noexcept {
    return {{Width}};
  }
};

/// The same, with a width that is known only at run time.
template <>
struct bit_shuffle_lz4<cuda::std::dynamic_extent> {
  std::size_t width = 1;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::block_engine<detail::bit_shuffle_lz4_list>
  engine() const noexcept {
    return {{width}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
