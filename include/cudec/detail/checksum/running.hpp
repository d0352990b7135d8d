// The checksum of bytes that come a stretch at a time.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/checksum/xxhash64.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

enum class checksum_kind : std::uint8_t { none, crc, adler, xxhash };

/// The sums of a stretch's parts can be combined, or else it takes one team to go through it.
enum class checksum_family : std::uint8_t { none, combined, serial };

struct running_checksum {
  checksum_kind kind = checksum_kind::none;
  std::uint32_t value = 0; ///< For a CRC-32 or an Adler-32.
  xxhash64 hash = {};

  /// Of no bytes.
  CUDEC_DETAIL_INLINE static constexpr running_checksum of(checksum_kind kind) noexcept {
    return {kind, kind == checksum_kind::adler ? 1U : 0U};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
