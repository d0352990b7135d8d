// Cuts a piece where its bytes change their kind, so that each stretch gets a code of its own. That
// is for `entropy_only`, and the planes of shuffled numbers.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/level.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/matches/settings.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// Cuts fall between so many equal slices.
inline constexpr std::uint32_t most_stretches = 8;

template <class Group>
struct stretch_storage {
  std::uint32_t counts[most_stretches][256];
  scan_storage<Group> sums;
};

/// Bit i tells that over half of slice i's samples have no like in the next slice's. Begins with a
/// barrier.
template <class Group>
CUDEC_DETAIL_INLINE std::uint32_t find_cuts(Group group, const window& piece, std::uint32_t slice,
                                            stretch_storage<Group>& memory) noexcept {
  constexpr std::uint32_t words_each = 256;
  group.sync();
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < most_stretches * 256; i += Group::size)
    memory.counts[i / 256][i % 256] = 0;
  group.sync();
  CUDEC_DETAIL_UNROLL_4
  for (std::uint32_t i = group.rank(); i < most_stretches * words_each; i += Group::size) {
    // Eight words in a row, so that records of up to 32 bytes are sampled whole.
    const std::uint32_t word =
        piece.load_word(piece.begin + i / 8 * slice / (words_each / 8) + i % 8 * 4);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t byte = 0; byte < 4; ++byte)
      fetch_add<Group>(memory.counts[i / words_each][byte_of(word, byte)], 1);
  }
  group.sync();
  std::uint32_t cuts = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = 0; i + 1 < most_stretches; ++i) {
    std::uint32_t alike = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t byte = group.rank(); byte < 256; byte += Group::size)
      alike += min(memory.counts[i][byte], memory.counts[i + 1][byte]);
    if (scan(group, alike, memory.sums).total < 4 * words_each / 2) cuts |= 1U << i;
  }
  return cuts;
}

/// Calls `write(stretch)` for each in turn, or for the whole piece. It must begin with a barrier.
template <class Group, class Write>
CUDEC_DETAIL_INLINE void for_each_stretch(Group group, const settings& given, const window& piece,
                                          stretch_storage<Group>& memory, Write write) noexcept {
  constexpr std::uint32_t least_slice = 1024;
  const std::uint32_t slice = piece.piece_bytes() / most_stretches;
  std::uint32_t cuts = 0;
  if (given.level == entropy_only && slice >= least_slice)
    cuts = find_cuts(group, piece, slice, memory);
  CUDEC_DETAIL_NO_UNROLL
  for (window next = piece;; cuts &= cuts - 1) {
    const std::uint32_t cut =
        piece.begin + slice * (static_cast<std::uint32_t>(bit::countr_zero(cuts)) + 1);
    next.end = cuts == 0 ? piece.end : cut;
    next.is_last = piece.is_last && cuts == 0;
    write(next);
    if (cuts == 0) return;
    next.begin = cut;
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
