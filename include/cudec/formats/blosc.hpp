// Blosc 1, which Zarr 2 writes by default.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/blosc/chunk.hpp>
#include <cudec/detail/formats/blosc/layout.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {
using blosc_engine = framing::with_layout<block_engine<blosc_list>, blosc_layout, lz4_writer>;
} // namespace detail

/// One chunk, with BloscLZ, LZ4, Snappy, zlib or Zstandard inside, and either shuffle. A batch
/// spreads its blocks over the whole GPU. Encoding writes LZ4.
struct blosc {
  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  /// The bytes of an element, by which encoding shuffles them.
  std::size_t width = 1;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::blosc_engine engine() const noexcept {
    return {{}, {detail::matches::settings::of(*this), {{}, width}}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
