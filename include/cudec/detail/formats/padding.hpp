// What may lie between frames: the zeros with which tar, tapes and disks fill their last block.
//
// A file that was zeroed from some point on looks padded too. So each format takes zeros only after
// a frame that would have shown such damage.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `bytes` from the first that is not zero on. All threads of a warp, or one thread, call it.
template <class Team>
[[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span skip_zeros(Team team,
                                                             const_byte_span bytes) noexcept {
  constexpr std::size_t row = Team::size * vector_bytes;
  CUDEC_DETAIL_NO_UNROLL
  while (!bytes.empty() && bytes.front() == 0) {
    std::size_t zeros = 1;
    if (bytes.size() >= row && misalignment(bytes.data(), vector_bytes) == 0) {
      const words<4> own = load_words<4>(bytes.data() + team.rank() * vector_bytes);
      if (ballot_team(team, (own.at[0] | own.at[1] | own.at[2] | own.at[3]) != 0) == 0) zeros = row;
    }
    bytes = bytes.subspan(zeros);
  }
  return bytes;
}

/// Whether `bytes` agree with a little-endian magic number as far as they go, but for the bits that
/// are `free`.
[[nodiscard]] CUDEC_DETAIL_INLINE bool begins_like(const_byte_span bytes, std::uint32_t magic,
                                                   std::uint32_t free = 0) noexcept {
  std::uint32_t differences = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = 0; i < 4 && i < bytes.size(); ++i) {
    differences |= (bytes[i] ^ (magic >> 8 * i & 0xff)) << 8 * i;
  }
  return (differences & ~free) == 0;
}

/// LZ4 and Zstandard have the same skippable frames: a magic number, a 32-bit size, and any bytes.
struct skippable_frame {
  static constexpr std::uint32_t magic = 0x184d'2a50;
  static constexpr std::uint32_t free_bits = 0xf;

  [[nodiscard]] CUDEC_DETAIL_INLINE static bool has_magic(std::uint32_t word) noexcept {
    return (word & ~free_bits) == magic;
  }

  /// Nothing checks its content, so only a last byte that is not zero shows that it is whole.
  [[nodiscard]] CUDEC_DETAIL_INLINE static bool allows_padding(const_byte_span content) noexcept {
    return !content.empty() && content.back() != 0;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
