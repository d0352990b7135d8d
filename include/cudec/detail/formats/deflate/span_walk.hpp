// One thread's walk through the tokens that start in 128 bits of a Deflate block.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/deflate/short_literals.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

inline constexpr std::uint32_t span_bits = 8 * vector_bytes;

/// A column for each thread, so that no two lanes load from one bank: its span, and enough of the
/// next for the last token.
template <std::uint32_t Threads>
struct span_columns {
  std::uint32_t words[6][Threads];
};

/// How far a walk has got.
struct walked {
  static_assert(span_bits + coded_token::max_bits <= symbol::stop);

  std::uint32_t bit;    ///< Plus `symbol::stop`, if it has met something that is no token.
  std::uint32_t tokens; ///< With that.
  std::uint32_t stop;   ///< Where that begins.
  std::uint32_t reach;  ///< As an `lz::listing` has it.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_stopped() const noexcept {
    return bit >= symbol::stop;
  }
};

template <std::uint32_t Threads>
class span_walker {
 public:
  CUDEC_DETAIL_INLINE span_walker(std::uint32_t rank, const code_tables& tables,
                                  const short_literals& literals,
                                  span_columns<Threads>& columns) noexcept
      : codes_{tables},
        literals_{literals},
        column_{&columns.words[0][rank]},
        is_dense_{literals.are_nearly_all} {}

  CUDEC_DETAIL_INLINE void fill(words<4> own, words<4> next) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 6; ++i) column_[i * Threads] = (i < 4 ? own : next).at[i % 4];
  }

  /// Reads the tokens that start from `bit` up to `end`, and calls `take(nth, token)` for each.
  /// Junk may come first under the same number, and comes for what is no token.
  template <class Take>
  [[nodiscard]] CUDEC_DETAIL_INLINE walked walk(std::uint32_t bit, std::uint32_t end,
                                                Take take) const noexcept {
    walked at{bit, 0, 0, lz::not_bytewise};
    if (is_dense_) {
      at.reach = 0;
      CUDEC_DETAIL_NO_UNROLL
      while (at.bit < end) {
        pass_literals(at, end, take);
        if (at.bit < end) pass_bytewise(at, take);
      }
    } else {
      // A loop of its own for blocks with few literals would cost more than it saves.
      CUDEC_DETAIL_NO_UNROLL
      while (at.bit < end) pass_two(at, end, take);
    }
    return at;
  }

 private:
  struct next_bits {
    std::uint32_t low;
    std::uint32_t high;
  };

  [[nodiscard]] CUDEC_DETAIL_INLINE next_bits bits_at(std::uint32_t bit) const noexcept {
    const std::uint32_t* const word = column_ + opaque(bit / 32) * Threads;
    return {funnel_shift(word[0], word[Threads], bit),
            funnel_shift(word[Threads], word[2 * Threads], bit)};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t step_of(std::uint32_t bits) const noexcept {
    return opaque(std::uint32_t{literals_.steps[bits % short_literals::size]});
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t literal_of(std::uint32_t bits) const noexcept {
    return lz::token::pack(codes_.literal<short_literals::max_bits>(bits).least(), 0);
  }

  /// Moves past a short literal, unless it is the span's last token, and then past any token.
  template <class Take>
  CUDEC_DETAIL_INLINE void pass_two(walked& at, std::uint32_t end, Take take) const noexcept {
    const next_bits input = bits_at(at.bit);
    std::uint32_t step = step_of(input.low);
    take(at.tokens, literal_of(input.low));
    if (at.bit + step >= end + short_literals::one) step = 0;
    at.tokens += step / short_literals::one;
    const std::uint32_t skipped = step % short_literals::one;
    const coded_token next{codes_, input.low, input.high, skipped};
    take(at.tokens++, next.packed);
    at.stop = at.bit + skipped;
    at.bit = at.stop + next.bits;
  }

  /// Moves past up to six short literals. Anything else holds the lane up.
  template <class Take>
  CUDEC_DETAIL_INLINE void pass_literals(walked& at, std::uint32_t end, Take take) const noexcept {
    constexpr std::uint32_t in_word = 32 / short_literals::max_bits;
    constexpr std::uint32_t past_end = short_literals::one / 2; // a bit of the sum
    const next_bits input = bits_at(at.bit);
    const std::uint32_t bias = past_end - min(end - at.bit, past_end);
    std::uint32_t sum = bias;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0, bits = 0; i < 2 * in_word; ++i) {
      if (i % in_word == 0) bits = funnel_shift(input.low, input.high, sum - bias);
      const std::uint32_t step = step_of(bits);
      const std::uint32_t taken = opaque(i == 0 || (sum & past_end) == 0 ? step : 0);
      if (taken != 0) take(at.tokens + i, literal_of(bits));
      sum += taken;
      bits = funnel_shift(bits, 0, step);
    }
    at.bit += sum % short_literals::one - bias;
    at.tokens += sum / short_literals::one;
  }

  /// Moves past any token. A short match becomes a token for each of its bytes, so that the list
  /// mostly has no others, and is cheaper to write.
  template <class Take>
  CUDEC_DETAIL_INLINE void pass_bytewise(walked& at, Take take) const noexcept {
    // The literals leave a match no fewer than 5 bits, so a span has under 256 tokens.
    constexpr std::uint32_t longest = 6;
    const next_bits input = bits_at(at.bit);
    const coded_token next{codes_, input.low, input.high};
    const bool is_match = next.first.is_linked() && next.bits < symbol::stop;
    const bool splits = is_match && next.first.least() <= longest;
    const std::uint32_t offset = lz::token{next.packed}.offset();
    const std::uint32_t count = splits ? next.first.least() : 1;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < longest; ++i) {
      if (i < count) take(at.tokens + i, splits ? lz::token::pack(1, offset) : next.packed);
    }
    const std::uint32_t reach = splits ? offset - min(offset, at.tokens) : lz::not_bytewise;
    at = {at.bit + next.bits, at.tokens + count, at.bit, max(at.reach, is_match ? reach : 0)};
  }

  symbol_reader codes_;
  const short_literals& literals_;
  std::uint32_t* column_;
  bool is_dense_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
