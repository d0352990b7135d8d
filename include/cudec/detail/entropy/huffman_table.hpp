// A canonical Huffman code of up to 15 bits, as a table that any code takes one load from.
//
// Longer codes are the larger numbers here. The table's first part has an entry for each value of
// a code's first `RootBits` bits. Each further part looks at `StepBits` more, and covers only the
// codes that need them. So an entry's index is a convex function of the bits, in straight pieces,
// and it is the largest of the pieces' values: there is no subtable to find, and no lane diverges.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/entropy/huffman.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

template <std::uint32_t Symbols, std::uint32_t RootBits, std::uint32_t StepBits>
struct huffman_table {
  static constexpr std::uint32_t max_bits = 15;
  static constexpr std::uint32_t steps = (max_bits - RootBits) / StepBits;
  static_assert(RootBits + steps * StepBits == max_bits);

  /// From the next bits of input, the first as the lowest, to the place of their entry. It is small
  /// enough for registers.
  struct indexer {
    std::int32_t bases[steps];

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t operator()(std::uint32_t bits) const noexcept {
      return within<max_bits>(bits);
    }

    /// The same for a code of up to `Bits` bits. For any other, it gives some longer code's place.
    template <std::uint32_t Bits>
    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t within(std::uint32_t bits) const noexcept {
      static_assert((Bits - RootBits) % StepBits == 0);
      const std::uint32_t code = reverse_bits(bits);
      auto place = static_cast<std::int32_t>(code >> (32 - RootBits));
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t step = 0; step < (Bits - RootBits) / StepBits; ++step) {
        place = max(place, static_cast<std::int32_t>(code >> (32 - bits_of(step))) + bases[step]);
      }
      return static_cast<std::uint32_t>(place);
    }
  };

  indexer index;
  /// Past the first part, a symbol's shortest code leaves `StepBits - 1` bits to spare.
  std::uint32_t entries[(1U << RootBits) + (Symbols << (StepBits - 1))];

  /// With a thread or a warp, from a complete code of `count` symbols, at most `Symbols`.
  /// `length_of(symbol)` is 0 for one with no code, and `entry_of(symbol, length)` is what the
  /// table holds for the others. Ends with a barrier.
  template <class Team, std::uint32_t Room, class LengthOf, class EntryOf>
  CUDEC_DETAIL_INLINE void build(Team team, huffman_code<max_bits, Room>& mirror,
                                 std::uint32_t count, LengthOf length_of,
                                 EntryOf entry_of) noexcept {
    // With its bits inverted and its symbols reversed, this code has the shorter ones last.
    mirror.build(team, count, [&](std::uint32_t symbol) { return length_of(count - 1 - symbol); });

    // Neighbouring pieces meet at the first code that is too long for the coarser one.
    indexer pieces{};
    std::int32_t base = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t step = 0; step < steps; ++step) {
      const std::uint32_t padding = max_bits - bits_of(step) + StepBits;
      const std::int32_t meeting = (codes - mirror.firsts[padding]) >> padding;
      pieces.bases[step] = base += meeting - (meeting << StepBits);
    }
    if (team.rank() == 0) index = pieces;

    CUDEC_DETAIL_NO_UNROLL
    for (auto place = static_cast<std::int32_t>(team.rank()); place < codes + base;
         place += std::int32_t{Team::size}) {
      std::int32_t code = place << (max_bits - RootBits);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t step = 0; step < steps; ++step) {
        code = min(code, (place - pieces.bases[step]) << (max_bits - bits_of(step)));
      }
      const auto inverted = static_cast<std::uint32_t>(codes - 1 - code);
      std::uint32_t padding = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t more = 8; more != 0; more /= 2) {
        if (mirror.firsts[padding + more] <= inverted) padding += more;
      }
      entries[place] =
          entry_of(count - 1 - mirror.symbol_of(inverted >> padding, padding), max_bits - padding);
    }
    team.sync();
  }

 private:
  static constexpr std::int32_t codes = 1 << max_bits;

  CUDEC_DETAIL_INLINE static constexpr std::uint32_t bits_of(std::uint32_t step) noexcept {
    return RootBits + (step + 1) * StepBits;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
