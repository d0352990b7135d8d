// ORC's compression chunks.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/formats/orc/stream.hpp>
#include <cudec/formats/deflate.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/formats/zstd.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {

template <class Codec>
using orc_engine =
    framing::with_layout<block_engine<orc_list<Codec, std::same_as<Codec, cudec::deflate>>>,
                         orc_layout, matches::writer_t<engine_t<Codec>>>;

} // namespace detail

/// One stream of an ORC file, or several joined. ORC's `ZLIB` is `deflate`. A batch spreads their
/// compression chunks over the whole GPU.
template <class Codec>
  requires std::same_as<Codec, deflate> || std::same_as<Codec, snappy> ||
           std::same_as<Codec, lz4_block> || std::same_as<Codec, zstd>
struct orc {
  /// How hard encoding looks for matches: up to `max_level`, or as `Codec` has it.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::orc_engine<Codec> engine() const noexcept {
    return {{}, {detail::matches::settings::of(*this)}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
