// Parquet's old codec `LZ4`. Its `LZ4_RAW` is `lz4_block`.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/lz4/parquet_page.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One page: in Hadoop's framing if it fits that, and else a bare block. Writers disagree.
struct lz4_parquet {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::block_engine<detail::lz4_parquet_list>
  engine() noexcept {
    return {};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
