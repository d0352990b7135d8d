// ORC's compression chunks.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/orc/stream.hpp>
#include <cudec/formats/deflate.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/formats/zstd.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One stream of an ORC file, or several joined. ORC's `ZLIB` is `deflate`. A batch spreads their
/// compression chunks over the whole GPU.
template <class Codec>
  requires std::same_as<Codec, deflate> || std::same_as<Codec, snappy> ||
           std::same_as<Codec, lz4_block> || std::same_as<Codec, zstd>
struct orc {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::block_engine<detail::orc_list<Codec, std::same_as<Codec, deflate>>>{};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
