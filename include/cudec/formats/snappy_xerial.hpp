// The framing of snappy-java's `SnappyOutputStream`, which Kafka and Spark use.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/snappy/xerial_grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/formats/snappy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A snappy-java stream, several joined, or one raw Snappy stream. A batch spreads the chunks of a
/// large one over the whole GPU.
struct snappy_xerial {
  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::snappy_xerial_engine engine() const noexcept {
    return {{}, {detail::matches::settings::of(*this)}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
