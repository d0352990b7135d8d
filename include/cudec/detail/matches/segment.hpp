// One thread turns the offsets that were proposed for a segment into matches.
#pragma once

#include <cuda/std/bit>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::detail::matches {

struct match {
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t offset;
};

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

  /// Takes each match as it comes, from `from` on. A turn of the loop is one comparison, whether it
  /// begins a match or continues one, so that a warp's lanes stay together.
  CUDEC_DETAIL_INLINE void parse(const window& input, std::uint32_t from) noexcept {
    position_set left = proposed() & positions_from(from) & ~positions_from(input.limit);
    match next{};
    std::uint32_t probe = 0;
    floor_ = first_;
    CUDEC_DETAIL_NO_UNROLL
    while (left != 0) {
      if (!is_open) {
        probe = static_cast<std::uint32_t>(cuda::std::countr_zero(left));
        next.offset = memory_.gaps[probe] + 1U;
        probe += first_;
        next.end = probe - 8;
      }
      words<4> differences = input.compare(next.end, next.offset);
      if (!is_open) {
        const std::uint64_t before = std::uint64_t{differences.at[1]} << 32 | differences.at[0];
        const auto earlier = static_cast<std::uint32_t>(cuda::std::countl_zero(before)) / 8;
        next.begin = probe - min(earlier, probe - next.offset);
        differences.at[0] = differences.at[1] = 0;
      }
      const std::uint32_t equal = equal_bytes(differences);
      next.end = min(next.end + equal, input.limit);
      is_open = equal == sizeof(differences) && next.end != input.limit;
      if (is_open && next.end < first_ + Effort.segment_bytes + overrun) continue;

      const bool is_match = next.end - probe >= min_length;
      if (is_match) take(next);
      left &= positions_from(is_match ? next.end - Effort.overlap : probe + 1);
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
  [[nodiscard]] CUDEC_DETAIL_INLINE position_set proposed() const noexcept {
    position_set all = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t first = 0; first < Effort.segment_bytes; first += 16) {
      static_assert(no_gap == 0xffff);
      std::uint32_t halves = 0; // even positions in the low half, and odd ones in the high
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 16; i += 2) {
        const std::uint32_t pair = ~load_words<2>(memory_.gaps + first + i / 4 * 4).at[i / 2 % 2];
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

  template <class Group>
  CUDEC_DETAIL_INLINE void start(Group group, const window& input) const noexcept {
    table.reset(group, input);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void propose(Group group, const window& input, std::uint32_t tile,
                                   std::uint32_t end,
                                   segment_storage<Effort>* segments) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t step = tile; step < end; step += step_bytes) {
      table.add_step(group, input, step, [&](std::uint32_t at, words<2> gaps) {
        auto& row = segments[(at - tile) / Effort.segment_bytes];
        store_words(row.gaps + at % Effort.segment_bytes, gaps);
      });
    }
    group.sync();
  }

  CUDEC_DETAIL_INLINE static void parse(segment_type& own, const window& input,
                                        std::uint32_t from) noexcept {
    own.parse(input, from);
  }
};

} // namespace cudec::detail::matches
