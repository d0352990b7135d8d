// Finite State Entropy: the description of a distribution, and the table that decodes by it.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

/// How many of 2^`log` states each symbol has. -1 stands for one state, of a very rare symbol.
struct distribution {
  std::int16_t* counts;
  std::uint32_t symbols;
  std::uint32_t log;
};

/// The most zeros that one field of a description adds, which also says that another follows.
inline constexpr std::uint32_t more_zeros = 3;

/// Sets up to `more_zeros` of any `counts`.
CUDEC_DETAIL_INLINE void set_counts(std::int16_t* counts, std::uint32_t first, std::uint32_t times,
                                    std::uint32_t count) noexcept {
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < more_zeros; ++i) {
    if (counts != nullptr && i < times) counts[first + i] = static_cast<std::int16_t>(count);
  }
}

/// Reads `shares`, whose `symbols` begins as the size of the alphabet, with one thread. With null
/// counts it only checks them and moves past.
CUDEC_DETAIL_INLINE cause read_distribution(byte_reader& input, std::uint32_t max_log,
                                            distribution& shares) noexcept {
  constexpr std::uint32_t min_log = 5;
  bit_reader bits{input.rest()};
  shares.log = min_log + bits.peek() % 16;
  bits.skip(4);
  if (shares.log > max_log) return cause::invalid_fse_table;

  // A turn reads a count, or how many more zeros follow one, so that a warp's lanes stay together.
  std::uint32_t left = 1U << shares.log;
  std::uint32_t symbol = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (bool is_run = false; left != 0 && symbol < shares.symbols;) {
    // The count plus one is at most `left + 1`. The values that this leaves unused make the
    // smallest a bit shorter.
    const std::uint32_t most = is_run ? more_zeros : left + 1;
    const auto width = static_cast<std::uint32_t>(bit::bit_width(most));
    const std::uint32_t unused = low_bits(width) - most;
    const std::uint32_t wide = bits.peek() & low_bits(width);
    const std::uint32_t narrow = wide & low_bits(width) / 2;
    const bool is_short = narrow < unused;
    const std::uint32_t value = is_short || wide == narrow ? narrow : wide - unused;
    bits.skip(is_short ? width - 1 : width);

    const std::uint32_t count = is_run ? 0 : value - 1;
    const std::uint32_t times = min(is_run ? value : 1, shares.symbols - symbol);
    set_counts(shares.counts, symbol, times, count);
    symbol += times;
    left -= count == UINT32_MAX ? 1 : count;
    is_run = value == (is_run ? more_zeros : 1);
  }
  shares.symbols = symbol;
  const_byte_span description;
  const bool is_whole = left == 0 && input.take(bits.bytes_read(), description);
  return is_whole ? cause::none : cause::invalid_fse_table;
}

/// One state of a table of at most 512, over at most 64 symbols. Up to three may be added: their
/// `state_bits` and `extra_bits` then add up too.
struct fse_state {
  std::uint32_t packed;

  /// The symbol is the low six bits of this byte.
  static constexpr std::uint32_t symbol_byte = 2;

  /// The next state is `stem`, followed by `bits` bits of input.
  CUDEC_DETAIL_INLINE static fse_state of(std::uint32_t symbol, std::uint32_t extra_bits,
                                          std::uint32_t stem, std::uint32_t bits) noexcept {
    return {stem << 23 | symbol << 16 | extra_bits << 8 | bits};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t symbol() const noexcept {
    return packed >> 16 & 63;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t state_bits() const noexcept {
    return packed % 32;
  }
  /// Those that go with the symbol.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t extra_bits() const noexcept {
    return byte_of(packed, 1);
  }

  /// The next state, from the top bits of `input`, which it shifts out.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t next(std::uint32_t& input) const noexcept {
    const std::uint32_t state = funnel_shift_up(input, packed >> 23, packed);
    input = funnel_shift_up(0, input, packed);
    return state;
  }

  friend CUDEC_DETAIL_INLINE fse_state operator+(fse_state a, fse_state b) noexcept {
    return {a.packed + b.packed};
  }
};

/// The first of at most 64 symbols whose count, a running sum, is above `turn`.
CUDEC_DETAIL_INLINE std::uint32_t symbol_of_turn(distribution shares, std::int32_t turn) noexcept {
  std::uint32_t symbol = 0;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t span = 32; span != 0; span /= 2) {
    if (symbol + span < shares.symbols && shares.counts[symbol + span - 1] <= turn) symbol += span;
  }
  return symbol;
}

/// Puts each state's symbol in `table`, and turns the counts into running sums without the rare.
template <class Team>
CUDEC_DETAIL_INLINE void spread_symbols(Team team, distribution shares, fse_state* table) noexcept {
  const std::uint32_t size = 1U << shares.log;
  std::uint32_t so_far = 0; // common states, and above them rare symbols
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = 0; first < shares.symbols; first += Team::size) {
    const std::uint32_t symbol = first + team.rank();
    const std::int32_t count = symbol < shares.symbols ? shares.counts[symbol] : 0;
    const std::uint32_t own = count < 0 ? 1 << 16 : static_cast<std::uint32_t>(count);
    const auto all = scan_team(team, own);
    const std::uint32_t through = so_far + all.before + own;
    if (count < 0) table[size - (through >> 16)].packed = symbol; // the rare take the last states
    if (symbol < shares.symbols) shares.counts[symbol] = static_cast<std::int16_t>(through);
    so_far += all.total;
  }
  team.sync();

  // The rest go to the symbols in order. The stride is odd, so it visits every state once.
  const std::uint32_t stride = size / 2 + size / 8 + 3;
  const std::uint32_t common = so_far & 0xffff;
  std::uint32_t symbol = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = 0, dealt = 0; first < size; first += Team::size) {
    const std::uint32_t step = first + team.rank();
    const std::uint32_t state = step * stride & (size - 1);
    const bool is_free = step < size && state < common;
    const auto all = count_votes(team, is_free);
    const auto turn = static_cast<std::int32_t>(dealt + all.before);
    if constexpr (Team::size == 1) {
      CUDEC_DETAIL_NO_UNROLL
      while (is_free && shares.counts[symbol] <= turn) ++symbol;
    } else {
      symbol = symbol_of_turn(shares, turn);
    }
    if (is_free) table[state].packed = symbol;
    dealt += all.total;
  }
  team.sync();
}

/// Fills the 2^`log` states of `table`, with a thread or a warp, and spends the counts. They add
/// up. `extra_bits(symbol)` is below 32.
template <class Team, class ExtraBits>
CUDEC_DETAIL_INLINE void build_table(Team team, distribution shares, fse_state* table,
                                     ExtraBits extra_bits) noexcept {
  spread_symbols(team, shares, table);

  // A symbol's states are numbered from its count up. Going down keeps each sum until it is used.
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t done = 0; done < shares.symbols; done += Team::size) {
    const std::uint32_t symbol = shares.symbols - 1 - done - team.rank();
    const bool exists = symbol < shares.symbols;
    const int count =
        exists ? shares.counts[symbol] - (symbol == 0 ? 0 : shares.counts[symbol - 1]) : 0;
    team.sync();
    if (exists) shares.counts[symbol] = static_cast<std::int16_t>(max(count, 1));
  }
  team.sync();

  const std::uint32_t size = 1U << shares.log;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = 0; first < size; first += Team::size) {
    const std::uint32_t state = first + team.rank();
    const std::uint32_t symbol = state < size ? table[state].packed : 0;
    const std::uint32_t number = take_number<6>(team, state < size, symbol, shares.counts);
    if (state >= size) continue;
    const auto bits = shares.log + 1 - static_cast<std::uint32_t>(bit::bit_width(number));
    table[state] = fse_state::of(symbol, extra_bits(symbol), number - (size >> bits), bits);
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
