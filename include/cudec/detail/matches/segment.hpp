// One thread turns the offsets that were proposed for a segment into matches.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/matches/prices.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// The gaps of a segment's positions, which its matches then overwrite from the front. The
/// padding puts each lane's in other banks than its neighbours'.
template <effort Effort>
union alignas(8) segment_storage {
  std::uint16_t gaps[Effort.segment_bytes + 4];
  std::uint32_t matches[Effort.segment_bytes / 2 + 2];
};

/// A segment's matches, in order. They begin in it, or nearly, and the last may go on past it.
template <effort Effort>
class segment {
  using position_set = std::conditional_t<Effort.segment_bytes == 32, std::uint32_t, std::uint64_t>;

  /// A thread follows a match at least this far past its segment, and then leaves it open.
  static constexpr std::uint32_t overrun = 32;

 public:
  static constexpr std::uint32_t bytes = Effort.segment_bytes;
  static constexpr std::uint32_t shortest = min_length;

  std::uint32_t count = 0;
  match last{}; ///< All zeros if there is none.
  bool is_open = false;

  CUDEC_DETAIL_INLINE segment(segment_storage<Effort>& memory, std::uint32_t first) noexcept
      : memory_{memory}, first_{first} {}

  /// Takes each match that pays as it comes, from `from` on. A turn of the loop is one comparison,
  /// whether it begins a match or continues one, so that a warp's lanes stay together.
  CUDEC_DETAIL_INLINE void parse(const window& input, std::uint32_t from,
                                 const prices& priced) noexcept {
    position_set left = gaps_unlike(no_gap) & positions_from(from) & ~positions_from(input.limit);
    const position_set strides =
        Effort.repeats_offsets && priced.has_records() ? ~gaps_unlike(priced.stride - 1) : 0;
    match next{};
    std::uint32_t probe = 0;
    floor_ = first_;
    CUDEC_DETAIL_NO_UNROLL
    while (left != 0) {
      if (!is_open) {
        probe = static_cast<std::uint32_t>(bit::countr_zero(left));
        next.offset = memory_.gaps[probe] + 1U;
        probe += first_;
        next.end = probe - 8;
      }
      words<4> differences = input.compare(next.end, next.offset);
      if (!is_open) {
        const std::uint64_t before = std::uint64_t{differences.at[1]} << 32 | differences.at[0];
        const auto earlier = static_cast<std::uint32_t>(bit::countl_zero(before)) / 8;
        next.begin = probe - min(earlier, probe - next.offset);
        differences.at[0] = differences.at[1] = 0;
      }
      const std::uint32_t equal = equal_bytes(differences);
      next.end = min(next.end + equal, input.limit);
      is_open = equal == sizeof(differences) && next.end != input.limit;
      if (is_open && next.end < first_ + Effort.segment_bytes + overrun) continue;

      left &= judge(input, next, probe, priced, strides);
    }
    keep_last();
    last = count == 0 ? match{} : stored(count - 1);
  }

  CUDEC_DETAIL_INLINE match operator[](std::uint32_t index) const noexcept {
    match found = stored(index);
    if (index + 1 == count) found.end = last.end;
    return found;
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE position_set gaps_unlike(std::uint32_t gap) const noexcept {
    position_set all = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t first = 0; first < Effort.segment_bytes; first += 16) {
      std::uint32_t halves = 0; // even positions in the low half, and odd ones in the high
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 16; i += 2) {
        const std::uint32_t pair =
            load_words<2>(memory_.gaps + first + i / 4 * 4).at[i / 2 % 2] ^ gap * 0x1'0001;
        halves |= ((((pair & 0x7fff'7fff) + 0x7fff'7fff) | pair) & 0x8000'8000) >> (15 - i);
      }
      all |= position_set{(halves | halves >> 15) & 0xffff} << first;
    }
    return all;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE position_set positions_from(std::uint32_t at) const noexcept {
    const std::uint32_t skipped = max(at, first_) - first_;
    return skipped < Effort.segment_bytes ? ~position_set{0} << skipped : 0;
  }

  /// Takes the match that was found at `probe`, if it pays. Returns the positions left to try.
  CUDEC_DETAIL_INLINE position_set judge(const window& input, match next, std::uint32_t probe,
                                         const prices& priced, position_set strides) noexcept {
    const bool is_match = next.end - probe >= min_length;
    position_set ahead = positions_from(is_match ? next.end - Effort.overlap : probe + 1);
    bool pays = is_match;
    if (Effort.repeats_offsets && is_match && priced.is_sparse()) {
      pays = is_open || next.offset == priced.stride || priced.gain_of<Effort>(input, next) != 0;
      // One try for each record is enough, but a match at the stride may begin in one that fails.
      if (priced.has_records())
        ahead = positions_from(next.end) | (pays ? 0 : strides & positions_from(probe + 1));
    }
    if (pays) take(next);
    return ahead;
  }

  /// A match that covers all of the last one, or all but a byte, takes its place.
  CUDEC_DETAIL_INLINE void take(match next) noexcept {
    if (max(next.begin, floor_) > last.begin + 1) keep_last();
    last = {max(next.begin, floor_), next.end, next.offset};
  }

  /// Matches are longer than the two gaps that each overwrites, so those are never needed again.
  CUDEC_DETAIL_INLINE void keep_last() noexcept {
    if (last.end - last.begin < min_length) return;
    const std::uint32_t packed =
        last.offset << 16 | (last.end - first_) << 8 | (last.begin - first_);
    store_words(memory_.matches + count++, words<1>{packed});
    floor_ = last.end;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE match stored(std::uint32_t index) const noexcept {
    const std::uint32_t packed = load_words<1>(memory_.matches + index).at[0];
    return {first_ + (packed & 0xff), first_ + (packed >> 8 & 0xff), packed >> 16};
  }

  segment_storage<Effort>& memory_;
  std::uint32_t first_;
  std::uint32_t floor_ = 0; // the end of the matches that are kept
};

/// The `search` of the fastest level.
template <effort Effort>
struct table_search {
  static constexpr effort tuning = Effort;
  using segment_type = segment<Effort>;

  hash_table<Effort>& table;
  prices priced;

  template <class Group>
  CUDEC_DETAIL_INLINE void start(Group group, const window& input) const noexcept {
    table.reset(group, input, priced);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void propose(Group group, const window& input, std::uint32_t tile,
                                   std::uint32_t end,
                                   segment_storage<Effort>* segments) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t step = tile; step < end; step += step_bytes) {
      table.add_step(group, input, step, priced, [&](std::uint32_t at, words<2> gaps) {
        auto& row = segments[(at - tile) / Effort.segment_bytes];
        store_words(row.gaps + at % Effort.segment_bytes, gaps);
      });
    }
    group.sync();
  }

  CUDEC_DETAIL_INLINE void parse(segment_type& own, const window& input,
                                 std::uint32_t from) const noexcept {
    own.parse(input, from, priced);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
