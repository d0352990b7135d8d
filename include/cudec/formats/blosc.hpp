// Blosc 1, which Zarr 2 writes by default.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/blosc/chunk.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One chunk, with BloscLZ, LZ4, Snappy, zlib or Zstandard inside, and either shuffle. A batch
/// spreads its blocks over the whole GPU.
struct blosc {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::block_engine<detail::blosc_list>
  engine() noexcept {
    return {};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
