// Adler-32 (RFC 1950), with any group.
//
// Its low half is 1 plus the sum of the bytes. Its high half is their number, plus the sum of each
// byte times its distance from the end. Neither depends on the order of adding.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/checksum/aligned_split.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

inline constexpr std::uint32_t adler_modulus = 65'521;

/// What bytes with that `checksum` add to a whole in which so many come `after` them. A sum of up
/// to 2^16 of these gives the whole's through `adler32_of_shares`.
CUDEC_DETAIL_INLINE std::uint64_t adler32_share(std::uint32_t checksum,
                                                std::uint64_t after) noexcept {
  const std::uint64_t plain = (checksum % 65536 + adler_modulus - 1) % adler_modulus;
  return (checksum / 65536 + after % adler_modulus * plain) % adler_modulus << 32 | plain;
}

CUDEC_DETAIL_INLINE std::uint32_t adler32_of_shares(std::uint64_t shares) noexcept {
  return static_cast<std::uint32_t>(shares >> 32) % adler_modulus << 16 |
         (static_cast<std::uint32_t>(shares) + 1) % adler_modulus;
}

/// All threads get the checksum. It is exact for up to 2^40 bytes.
template <class Group>
[[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t adler32(Group group, const_byte_span bytes,
                                                        scan_storage<Group>& memory) noexcept {
  constexpr std::uint32_t modulus = adler_modulus;
  constexpr std::uint32_t stride = Group::size * vector_bytes;
  const aligned_parts parts{bytes};
  const auto size = static_cast<std::uint32_t>(bytes.size() % modulus);
  std::uint64_t plain = 0;
  std::uint64_t weighted = 0;

  const std::size_t loose = parts.head.size() + parts.tail.size();
  CUDEC_DETAIL_NO_UNROLL
  for (std::size_t i = group.rank(); i < loose; i += Group::size) {
    const std::size_t at = i < parts.head.size() ? i : i + parts.body.size();
    plain += bytes[at];
    weighted += bytes[at] * (bytes.size() - at);
  }

  // The distance from the end of this thread's vector to the end of the bytes.
  auto beyond = static_cast<std::uint32_t>(size + modulus - parts.head.size() -
                                           (group.rank() + 1) * vector_bytes);
  CUDEC_DETAIL_UNROLL_4
  for (std::size_t at = group.rank() * vector_bytes; at < parts.body.size(); at += stride) {
    const words<4> vector = load_words<4>(parts.body.data() + at);
    std::uint32_t sum = 0;
    std::uint32_t within = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      sum = dot_bytes(vector.at[i], 0x0101'0101, sum);
      within = dot_bytes(vector.at[i], 0x0d0e'0f10 - i * 0x0404'0404, within);
    }
    plain += sum;
    weighted += beyond * sum + within;
    beyond += beyond < stride ? modulus - stride : 0 - stride;
  }

  const auto total = [&](std::uint64_t own) {
    return scan(group, static_cast<std::uint32_t>(own % modulus), memory).total;
  };
  const std::uint32_t low = (1 + total(plain)) % modulus;
  return (size + total(weighted)) % modulus << 16 | low;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
