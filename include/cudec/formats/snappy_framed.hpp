// Snappy's framing format.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/snappy/framed_grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/formats/snappy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Snappy's own framing: a `.sz` file. A batch spreads a large one's chunks over the whole GPU.
struct snappy_framed {
  /// Whether each chunk is held to its CRC-32C.
  bool verify_checksum = true;

  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::snappy_framed_engine engine() const noexcept {
    return {{{verify_checksum}}, {detail::matches::settings::of(*this)}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
