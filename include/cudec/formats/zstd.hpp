// Zstandard (RFC 8878).
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/detail/formats/zstd/engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Any run of Zstandard frames and skippable frames, whose contents are joined. Zeros may follow a
/// frame that is known to be whole.
struct zstd {
  /// A trained dictionary, or the plain bytes that the encoder saw before each frame: at most
  /// 1 GiB. It must be readable where the codec runs, and must not overlap the output.
  const_byte_span dictionary = {};

  /// Whether a frame that has a checksum is held to it.
  bool verify_checksum = true;

  /// Whether an encoded frame ends with a checksum. One warp works that out.
  bool write_checksum = false;

  /// How hard encoding looks for matches: up to `max_level`, or `entropy_only`.
  int level = 0;

  /// Whether encoding takes matches from the `dictionary`, which decoding then needs.
  bool use_dictionary = false;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::zstd::engine engine() const noexcept {
    return {{dictionary, verify_checksum}, {detail::matches::settings::of(*this), write_checksum}};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
