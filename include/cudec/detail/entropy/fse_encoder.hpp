// Finite State Entropy, for encoders: from counts to a distribution, its description and its table.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/entropy/fse.hpp>
#include <cudec/detail/io/bit_reader.hpp>
#include <cudec/detail/io/bit_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

/// Deals the states of `shares` out in proportion to `counts`, with a thread or a warp. The counts
/// sum to `total`, which is below 2^20. At most half as many symbols occur as there are states.
template <class Team>
CUDEC_DETAIL_INLINE void normalize(Team team, const std::uint32_t* counts, std::uint32_t total,
                                   distribution shares) noexcept {
  const auto for_each_count = [&](auto work) {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0; first < shares.symbols; first += Team::size) {
      const std::uint32_t symbol = first + team.rank();
      work(symbol, symbol < shares.symbols ? counts[symbol] : 0);
    }
  };

  // A symbol that earns less than a state gets one. That leaves less for the rest, so more may.
  std::uint32_t states = 1U << shares.log;
  std::uint32_t weight = total;
  const auto is_rare = [&](std::uint32_t count) { return count != 0 && count * states < weight; };
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t before = 0; before != states;) {
    std::uint32_t rare = 0; // their counts, and above them their number
    for_each_count([&](std::uint32_t /*symbol*/, std::uint32_t count) {
      rare += sum_team(team, is_rare(count) ? 1 << 20 | count : 0);
    });
    before = states;
    states = (1U << shares.log) - (rare >> 20);
    weight = total - (rare & low_bits(20));
  }

  // Rounding the running sums makes the rest add up, and gives each at least one.
  std::uint32_t so_far = 0;
  const auto rounded = [&](std::uint32_t sum) { return (sum * states + weight / 2) / weight; };
  for_each_count([&](std::uint32_t symbol, std::uint32_t count) {
    const auto all = scan_team(team, is_rare(count) ? 0 : count);
    const std::uint32_t sum = so_far + all.before;
    const std::uint32_t share = is_rare(count) ? 1 : rounded(sum + count) - rounded(sum);
    if (symbol < shares.symbols) shares.counts[symbol] = static_cast<std::int16_t>(share);
    so_far += all.total;
  });
  team.sync();
}

/// The reverse of `read_distribution`, for shares from `normalize`. Returns the size.
CUDEC_DETAIL_INLINE std::uint32_t write_distribution(distribution shares, byte_span room) noexcept {
  bit_writer bits{room};
  bits.write({shares.log - 5, 4});
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t symbol = 0, left = 1U << shares.log; left != 0;) {
    const auto value = static_cast<std::uint32_t>(shares.counts[symbol++] + 1);
    const auto width = static_cast<std::uint32_t>(bit::bit_width(left + 1));
    const std::uint32_t unused = low_bits(width) - (left + 1);
    bits.write(
        {value >> (width - 1) == 0 ? value : value + unused, value < unused ? width - 1 : width});
    left -= value - 1;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t zeros = 3; value == 1 && zeros == 3; bits.write({zeros, 2})) {
      CUDEC_DETAIL_NO_UNROLL
      for (zeros = 0; zeros < 3 && shares.counts[symbol] == 0; ++zeros) ++symbol;
    }
  }
  return bits.finish();
}

/// Encodes symbols in the reverse of their order. A state is the decoder's, plus the table's size.
template <std::uint32_t MaxLog, std::uint32_t Symbols>
class fse_encoder {
 public:
  /// With a thread or a warp. Spends the counts. Ends with a barrier.
  template <class Team>
  CUDEC_DETAIL_INLINE void build(Team team, distribution shares) noexcept {
    const std::uint32_t size = 1U << shares.log;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0, so_far = 0; first < shares.symbols; first += Team::size) {
      const std::uint32_t symbol = first + team.rank();
      const std::int32_t share = symbol < shares.symbols ? shares.counts[symbol] : 0;
      const auto count = static_cast<std::uint32_t>(share < 0 ? 1 : share);
      const auto all = scan_team(team, count);
      if (count != 0) {
        const auto bits = shares.log + 1 - static_cast<std::uint32_t>(bit::bit_width(count));
        const std::uint32_t place = so_far + all.before;
        rules_[symbol] = ((place - count) << 16) + (bits << state_bits) - (count << bits);
        places_[symbol] = static_cast<std::int16_t>(place);
      }
      so_far += all.total;
    }
    spread_symbols(team, shares, symbols_);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0; first < size; first += Team::size) {
      const std::uint32_t state = first + team.rank();
      const std::uint32_t symbol = state < size ? symbols_[state].packed : 0;
      const std::uint32_t place = take_number<6>(team, state < size, symbol, places_);
      if (state < size) states_[place] = static_cast<std::uint16_t>(size + state);
    }
    if (team.rank() == 0) log_ = shares.log;
    team.sync();
  }

  /// The states are the numbers from this to twice this, exclusive.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t size() const noexcept { return 1U << log_; }

  /// The state of the last symbol. If the table has another, a decoder needs bits to leave it.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t start(std::uint32_t symbol) const noexcept {
    std::uint32_t state = (0 - rules_[symbol]) & low_bits(state_bits);
    step(state, symbol);
    return state;
  }

  /// Moves to a state of `symbol`, and returns the bits that lead back from it.
  CUDEC_DETAIL_INLINE bit_field step(std::uint32_t& state, std::uint32_t symbol) const noexcept {
    const std::uint32_t sum = state + rules_[symbol];
    const std::uint32_t count = sum >> state_bits & 15;
    const bit_field shed{state & low_bits(count), count};
    state =
        states_[static_cast<std::int32_t>(state >> count) + (static_cast<std::int32_t>(sum) >> 16)];
    return shed;
  }

  /// What a decoder begins with.
  [[nodiscard]] CUDEC_DETAIL_INLINE bit_field spell(std::uint32_t state) const noexcept {
    return {state & low_bits(log_), log_};
  }

 private:
  static constexpr std::uint32_t state_bits = 11;
  static_assert(MaxLog + 1 < state_bits);

  // A state sheds bits until it is below twice the symbol's count. Adding the symbol's rule gives
  // their number, and above that how far the rest is from its place in `states_`.
  std::uint32_t rules_[Symbols];
  std::uint16_t states_[1U << MaxLog]; // by symbol
  std::uint32_t log_;

  // Only for building.
  fse_state symbols_[1U << MaxLog];
  std::int16_t places_[Symbols];
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
