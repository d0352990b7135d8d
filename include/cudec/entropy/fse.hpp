// Finite State Entropy: the description of a distribution, and the table that decodes by it.
//
// One thread does all of it. The loops run over states, not over symbols and then their states, so
// that lanes with different tables stay together.
#pragma once

#include <cstdint>
#include <cuda/std/bit>
#include <cudec/core/bit_reader.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::detail::entropy {

/// How many of 2^`log` states each symbol has. -1 stands for one state, of a very rare symbol.
struct distribution {
  std::int16_t* counts;
  std::uint32_t symbols;
  std::uint32_t log;

  CUDEC_DETAIL_INLINE void clear() const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t symbol = 0; symbol < symbols; ++symbol) counts[symbol] = 0;
  }
};

/// Reads the counts and the log of `shares`, whose `symbols` is the size of the alphabet. With null
/// counts it only checks them and moves past.
CUDEC_DETAIL_INLINE cause read_distribution(byte_reader& input, std::uint32_t max_log,
                                            distribution& shares) noexcept {
  constexpr std::uint32_t min_log = 5;
  constexpr std::uint32_t more_zeros = 3;
  if (shares.counts != nullptr) shares.clear();
  bit_reader bits{input.rest()};
  shares.log = min_log + bits.read(4);

  std::uint32_t left = 1U << shares.log;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t symbol = 0; shares.log <= max_log && left != 0 && symbol < shares.symbols;) {
    // The count plus one is at most `left + 1`. The values that this leaves unused make the
    // smallest a bit shorter.
    const auto width = static_cast<std::uint32_t>(cuda::std::bit_width(left + 1));
    const std::uint32_t unused = low_bits(width) - (left + 1);
    const std::uint32_t wide = bits.peek(width);
    const std::uint32_t narrow = wide & low_bits(width - 1);
    const bool is_short = narrow < unused;
    const std::uint32_t value = is_short || wide == narrow ? narrow : wide - unused;
    bits.skip(is_short ? width - 1 : width);

    if (shares.counts != nullptr) shares.counts[symbol] = static_cast<std::int16_t>(value - 1);
    ++symbol;
    left -= value == 0 ? 1 : value - 1;
    for (std::uint32_t zeros = value == 1 ? more_zeros : 0;
         zeros == more_zeros && symbol < shares.symbols; symbol += zeros) {
      zeros = bits.read(2);
    }
  }
  const_byte_span description;
  if (!input.take(bits.bytes_read(), description)) return cause::truncated;
  return left == 0 ? cause::none : cause::invalid_fse_table;
}

/// One state of a table of at most 512. The next state is its base, with some bits of input in the
/// low places. Up to three may be added: their `state_bits` and `all_bits` then add up too.
struct fse_state {
  std::uint32_t packed;

  CUDEC_DETAIL_INLINE static fse_state of(std::uint32_t symbol, std::uint32_t extra_bits,
                                          std::uint32_t base, std::uint32_t bits) noexcept {
    return {(extra_bits + bits) << 24 | symbol << 16 | base << 7 | bits};
  }

  static constexpr std::uint32_t symbol_byte = 2;
  static constexpr std::uint32_t all_bits_byte = 3;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t symbol() const noexcept {
    return packed >> 16 & 0xff;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t state_bits() const noexcept {
    return packed % 32;
  }
  /// Those, and the extra bits that go with the symbol.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t all_bits() const noexcept { return packed >> 24; }

  /// The next state, from the low bits of `input`.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t next(std::uint32_t input) const noexcept {
    return (packed >> 7 & 511) | (input & low_bits(state_bits()));
  }

  friend CUDEC_DETAIL_INLINE fse_state operator+(fse_state a, fse_state b) noexcept {
    return {a.packed + b.packed};
  }
};

/// Fills the 2^`log` states of `table`, and spends the counts. They add up, over at most 64
/// symbols. `extra_bits(symbol)` is below 32.
template <class ExtraBits>
CUDEC_DETAIL_INLINE void build_table(distribution shares, fse_state* table,
                                     ExtraBits extra_bits) noexcept {
  const std::uint32_t size = 1U << shares.log;
  std::uint32_t common = size; // very rare symbols take the states from here on
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t symbol = 0; symbol < shares.symbols; ++symbol) {
    if (shares.counts[symbol] < 0) table[--common].packed = symbol;
  }

  // The stride is odd, so it visits every state once.
  const std::uint32_t stride = size / 2 + size / 8 + 3;
  std::uint32_t symbols_taken = 0;
  std::int32_t left = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t step = 0; step < size; ++step) {
    const std::uint32_t state = step * stride & (size - 1);
    if (state >= common) continue;
    while (left <= 0) left = shares.counts[symbols_taken++];
    table[state].packed = symbols_taken - 1;
    --left;
  }

  // A symbol's states are numbered from its count up.
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t state = 0, symbol = table[0].packed; state < size; ++state) {
    const std::uint32_t following = table[(state + 1) & (size - 1)].packed;
    const std::uint32_t extra = extra_bits(symbol);
    const auto number = static_cast<std::uint32_t>(max<std::int32_t>(shares.counts[symbol], 1));
    shares.counts[symbol] = static_cast<std::int16_t>(number + 1);
    const auto bits = shares.log + 1 - static_cast<std::uint32_t>(cuda::std::bit_width(number));
    table[state] = fse_state::of(symbol, extra, (number << bits) - size, bits);
    symbol = following;
  }
}

} // namespace cudec::detail::entropy
