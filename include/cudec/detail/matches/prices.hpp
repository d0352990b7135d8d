// Judges from samples what a piece would cost with no search, for formats that code entropy.
//
// A column of numbers needs none. Its literals are cheap, and the rest of each value repeats the
// one before. A match with any other offset must then be long to pay for itself.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// A bit for each of 16 bytes that equals the one `stride` before it.
CUDEC_DETAIL_INLINE std::uint32_t equal_at(const window& input, std::uint32_t at,
                                           std::uint32_t stride) noexcept {
  const words<4> differences = input.compare(at, stride);
  std::uint32_t equal = 0;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < 4; ++i) {
    const std::uint32_t word = differences.at[i];
    equal |= top_bits_of(~(((word & 0x7f7f'7f7f) + 0x7f7f'7f7f) | word)) << 4 * i;
  }
  return equal;
}

CUDEC_DETAIL_INLINE std::uint32_t ones(std::uint32_t bits) noexcept {
  return static_cast<std::uint32_t>(bit::popcount(bits));
}

struct prices {
  static constexpr std::uint32_t bit = 16; ///< The unit.

  /// An offset that is always tried: 8 or 16. It also continues runs of narrower values.
  std::uint32_t stride = 8;
  std::uint32_t per_byte = 5 * bit; ///< With literals, and matches at the `stride`.
  std::uint32_t per_literal = 0;    ///< Or 0, unless those matches cover most bytes.
  bool has_few_words = false;       ///< As in a column of categories: any short string matches.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_records() const noexcept { return per_literal != 0; }

  /// Whether many a match of `min_length` would not pay.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_sparse() const noexcept {
    return has_records() || per_byte < 7 * bit / 2;
  }

  /// Against that, what a match with another offset saves, or 0.
  template <effort Effort>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t gain_of(const window& input,
                                                          match next) const noexcept {
    // Among records it replaces a match at the stride, which costs a few bits unless it repeats.
    const std::uint32_t codes = has_records() && !Effort.repeats_offsets ? 2 : 7;
    const std::uint32_t cost =
        bit * (codes + static_cast<std::uint32_t>(bit::bit_width(next.offset)));
    const std::uint32_t length = next.end - next.begin;
    std::uint32_t saved = length * per_byte;
    if (has_records()) {
      // Few bytes would be literals, so it counts those among the first.
      const std::uint32_t seen = min(length, vector_bytes);
      const std::uint32_t changed = ~equal_at(input, next.begin, stride) & ((1U << seen) - 1);
      saved = ones(changed) * per_literal + (length - seen) * per_byte;
    }
    return max(saved, cost) - cost;
  }
};

/// The counts for one stride.
class price_survey {
 public:
  static constexpr std::uint32_t sample_bytes = 16;

  /// Counts the bytes at `at`, unless a long run has them: any search finds that.
  template <class Group>
  CUDEC_DETAIL_INLINE void add(const window& input, std::uint32_t at,
                               std::uint32_t stride) noexcept {
    std::uint32_t covered = equal_at(input, at - 8, stride) | equal_at(input, at + 8, stride) << 16;
    if (covered == UINT32_MAX) return;
    // Only five or more in a row make a match.
    static_assert(min_length == 5);
    covered &= covered >> 1;
    covered &= covered >> 2;
    covered &= covered >> 1;
    covered |= covered << 1;
    covered |= covered << 2;
    covered |= covered << 1;
    const std::uint32_t starts = (covered & ~(covered << 1)) >> 8 & 0xffff;
    const std::uint32_t literals = ~covered >> 8 & 0xffff;
    fetch_add<Group>(tally_, one_sample + one_match * ones(starts) + ones(literals));
    const words<4> bytes = input.load(at);
    const std::uint32_t hash = (bytes.at[0] * 0x9e37'79b1 + bytes.at[1] % 256 * 0x85eb'ca77) >> 22;
    if constexpr (Group::size == 1) { // its storage may be local memory, which has no atomics
      strings_[hash / 32] |= 1U << hash % 32;
    } else {
      set_bits(strings_[hash / 32], 1U << hash % 32);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < sample_bytes; ++i) {
      if ((literals >> i & 1) != 0) fetch_add<Group>(counts_[byte_of(bytes.at[i / 4], i % 4)], 1);
    }
  }

  /// With a thread or a warp.
  template <class Team>
  CUDEC_DETAIL_INLINE void conclude(Team team, std::uint32_t stride) noexcept {
    const std::uint32_t literals = tally_ % one_match;
    const std::uint32_t bytes = sample_bytes * (tally_ / one_sample);
    std::uint32_t price = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t byte = team.rank(); byte < 256; byte += Team::size)
      price += counts_[byte] * max(log2_of(literals) - log2_of(counts_[byte]), +prices::bit);
    price = sum_team(team, price);
    std::uint32_t strings = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team.rank(); i < 32; i += Team::size) strings += ones(strings_[i]);
    strings = sum_team(team, strings);
    const std::uint32_t matches = tally_ % one_sample / one_match;
    if (team.rank() != 0) return;
    result_ = {};
    if (bytes == 0) return;
    const bool has_records = 2 * literals < bytes;
    result_ = {stride, (price + match_bits * prices::bit * matches) / bytes + 1,
               has_records ? price / max(literals, 1U) + 1 : 0,
               !has_records && 8 * strings < 5 * (tally_ / one_sample)};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE prices result() const noexcept { return result_; }

 private:
  static constexpr std::uint32_t match_bits = 2;
  static constexpr std::uint32_t one_match = 1 << 13; // above the literals
  static constexpr std::uint32_t one_sample = 1 << 23;

  /// Exact at powers of 2, and straight between them. It is too large by a constant.
  CUDEC_DETAIL_INLINE static std::uint32_t log2_of(std::uint32_t count) noexcept {
    const auto width = static_cast<std::uint32_t>(bit::bit_width(count));
    return prices::bit * width + (2 * prices::bit * count >> width);
  }

  std::uint32_t counts_[256];
  std::uint32_t strings_[32]; // a bit for the hash of each sample's first five bytes
  std::uint32_t tally_;
  prices result_;
};

/// It borrows 4 KiB of `memory`. Has a barrier before it uses that, and after.
template <class Group>
CUDEC_DETAIL_INLINE prices prices_of(Group group, const window& input,
                                     std::uint32_t* memory) noexcept {
  constexpr std::uint32_t samples = 128;
  auto* const surveys = reinterpret_cast<price_survey*>(memory);
  group.sync();
  // A whole warp makes each turn. Otherwise nvcc 13.0 takes it to the barrier in two parts.
  static_assert(2 * sizeof(price_survey) <= 256 * sizeof(words<4>));
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < 256; i += Group::size)
    store_words(memory + 4 * i, words<4>{});
  group.sync();
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < 2 * samples; i += Group::size) {
    // Steps of the golden ratio fall evenly on records of any size.
    const std::uint32_t fraction = (i / 2 + 1) * 0x9e37'79b1;
    const auto at = static_cast<std::uint32_t>(std::uint64_t{fraction} * input.piece_bytes() >> 32);
    surveys[i % 2].template add<Group>(input, input.begin + at, 8U << i % 2);
  }
  group.sync();
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = team_index(group); i < 2; i += team_count<Group>)
    surveys[i].conclude(team_of(group), 8U << i);
  group.sync();
  const prices narrow = surveys[0].result();
  const prices wide = surveys[1].result();
  group.sync();
  return wide.has_records() && 9 * wide.per_byte < 8 * narrow.per_byte ? wide : narrow;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
