// LZ4's frame format.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/lz4/frame_engine.hpp>
#include <cudec/detail/framing/reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Any run of standard, legacy and skippable LZ4 frames, whose contents are joined: a `.lz4` file.
/// A batch spreads a large one's blocks over the whole GPU, even if they are linked.
struct lz4_frame {
  /// The bytes that the encoder saw before each standard frame, if any; only the last 65,535
  /// matter. They must be readable where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// Whether blocks and frames that have a checksum are held to it. A header always is.
  bool verify_checksum = true;

  /// Whether an encoded frame ends with the checksum of its content. One warp works that out.
  bool write_checksum = false;

  /// How hard encoding looks for matches: up to `max_level`.
  int level = 0;

  /// Whether encoding takes matches from the `dictionary`, which decoding then needs.
  bool use_dictionary = false;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::lz4_frame_engine engine() const noexcept {
    return {{{dictionary, verify_checksum}},
            {detail::matches::settings::of(*this), {{}, write_checksum}}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
