// Hadoop's `BlockCompressorStream`.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/hadoop/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/snappy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Hadoop's framing of `lz4_block` or `snappy`, as in its files and in Parquet's codec `LZ4`. A
/// batch spreads a large stream's chunks over the whole GPU.
template <class Codec>
  requires std::same_as<Codec, lz4_block> || std::same_as<Codec, snappy>
struct hadoop {
  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::hadoop_engine<Codec> engine() const noexcept {
    return {{}, {detail::matches::settings::of(*this)}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
