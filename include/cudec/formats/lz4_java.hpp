// The framing of lz4-java's `LZ4BlockOutputStream`, which Spark uses by default.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/lz4/java_grammar.hpp>
#include <cudec/detail/framing/reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One stream with its end mark, or several joined. A batch spreads the blocks of a large one over
/// the whole GPU.
struct lz4_java {
  /// Whether each block is held to its checksum, which must be lz4-java's default one.
  bool verify_checksum = true;

  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::lz4_java_engine engine() const noexcept {
    return {{{verify_checksum}}, {detail::matches::settings::of(*this)}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
