// Moves bytes within and between 32-bit words, in as few instructions as the GPU allows. Under HIP,
// most take the host's form.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The 32 bits that begin `shift` bits into `low`, and go on into `high`. Only `shift % 32` counts.
CUDEC_DETAIL_INLINE std::uint32_t funnel_shift(std::uint32_t low, std::uint32_t high,
                                               std::uint32_t shift) noexcept {
#if CUDEC_DETAIL_SM
  return __funnelshift_r(low, high, shift);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> shift % 32);
#endif
}

/// `high`, moved up by `shift % 32` bits, with the top bits of `low` after it.
CUDEC_DETAIL_INLINE std::uint32_t funnel_shift_up(std::uint32_t low, std::uint32_t high,
                                                  std::uint32_t shift) noexcept {
#if CUDEC_DETAIL_SM
  return __funnelshift_l(low, high, shift);
#else
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) << shift % 32 >> 32);
#endif
}

/// `word`, with its first bit last.
CUDEC_DETAIL_INLINE std::uint32_t reverse_bits(std::uint32_t word) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  return __brev(word);
#else
  word = (word & 0x5555'5555) << 1 | (word >> 1 & 0x5555'5555);
  word = (word & 0x3333'3333) << 2 | (word >> 2 & 0x3333'3333);
  word = (word & 0x0f0f'0f0f) << 4 | (word >> 4 & 0x0f0f'0f0f);
  return __builtin_bswap32(word);
#endif
}

/// `sum`, plus the product of each byte of `a` with the same byte of `b`.
CUDEC_DETAIL_INLINE std::uint32_t dot_bytes(std::uint32_t a, std::uint32_t b,
                                            std::uint32_t sum) noexcept {
#if CUDEC_DETAIL_SM
  return __dp4a(a, b, sum);
#else
  for (std::uint32_t at = 0; at < 32; at += 8) sum += (a >> at & 0xff) * (b >> at & 0xff);
  return sum;
#endif
}

/// Bit i is the top bit of byte i.
CUDEC_DETAIL_INLINE std::uint32_t top_bits_of(std::uint32_t word) noexcept {
  return (word & 0x8080'8080) * 0x0020'4081 >> 28;
}

/// Byte `index` of `word`, from the least significant.
CUDEC_DETAIL_INLINE std::uint32_t byte_of(std::uint32_t word, std::uint32_t index) noexcept {
#if CUDEC_DETAIL_SM
  return __byte_perm(word, 0, 0x4440 + index);
#else
  return word >> 8 * index & 0xff;
#endif
}

/// Picks four of the eight bytes of `low` and `high`: byte i is the one that nibble i numbers.
CUDEC_DETAIL_INLINE std::uint32_t pick_bytes(std::uint32_t low, std::uint32_t high,
                                             std::uint32_t nibbles) noexcept {
#if CUDEC_DETAIL_SM
  return __byte_perm(low, high, nibbles);
#else
  const std::uint64_t both = std::uint64_t{high} << 32 | low;
  std::uint32_t picked = 0;
  for (std::uint32_t i = 0; i < 4; ++i) {
    picked |= static_cast<std::uint32_t>(both >> 8 * (nibbles >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return picked;
#endif
}

/// The word of four values below 256, the first as its least significant byte.
CUDEC_DETAIL_INLINE std::uint32_t pack_bytes(const std::uint32_t* bytes) noexcept {
  return (bytes[3] * 256 + bytes[2]) * 65536 + (bytes[1] * 256 + bytes[0]);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
