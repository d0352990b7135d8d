// One thread turns a segment's `proposals` into matches, and weighs each against the next few.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/matches/passes.hpp>
#include <cudec/detail/matches/prices.hpp>
#include <cudec/detail/matches/proposals.hpp>
#include <cudec/detail/matches/segment.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

inline constexpr std::uint32_t min_lazy_length = 4;

/// As a `segment`.
template <effort Effort>
class lazy_segment {
  static constexpr std::uint32_t match_words = Effort.farthest > max_offset ? 2 : 1;

 public:
  static constexpr std::uint32_t bytes = 64;
  static constexpr std::uint32_t shortest = min_lazy_length;
  static_assert(sizeof(segment_storage<Effort>) >= 4 * match_words * (bytes / shortest + 1));

  std::uint32_t count = 0;
  match last{};
  bool is_open = false;

  CUDEC_DETAIL_INLINE lazy_segment(segment_storage<Effort>& memory, std::uint32_t first) noexcept
      : memory_{memory}, first_{first} {}

  /// It begins a little early, so as to fall into step with the segment before. A turn of the loop
  /// is one position: the end of a match, or one where a new offset is proposed.
  CUDEC_DETAIL_INLINE void parse(const window& input, std::uint32_t from,
                                 const proposals<Effort>& proposed, const prices& priced) noexcept {
    priced_ = priced;
    constexpr std::uint32_t lead = 16;
    constexpr std::uint32_t patience = 3; // how far past a match's position a better may lie
    const std::uint32_t last_stop = input.limit - shortest + 1;
    std::uint32_t at = max(max(from, input.begin), first_ - min(first_, lead));
    std::uint32_t floor = at;
    std::uint32_t stop = min(first_ + bytes, last_stop);
    candidate held{};
    CUDEC_DETAIL_NO_UNROLL
    while (at < stop) {
      const candidate found = best_at(input, at, floor, proposed[at]);
      if (found.gain != 0 && (held.gain == 0 || beats(found, held))) {
        held = found;
        const bool is_record = priced.has_records() && held.offset == priced.stride;
        stop = is_record || held.end == far_end(input) ? at : min(at + patience + 1, last_stop);
      }
      at = proposed.next_change(at + 1, stop);
      if (held.gain == 0 || at < stop) continue;
      if (held.begin >= first_ + bytes) break;
      take(input, held);
      floor = at = held.end;
      stop = min(first_ + bytes, last_stop);
      held = {};
    }
  }

  CUDEC_DETAIL_INLINE match operator[](std::uint32_t index) const noexcept {
    const std::uint32_t packed = memory_.matches[match_words * index];
    return {first_ + (packed & 0xff), index + 1 == count ? last.end : first_ + (packed >> 8 & 0xff),
            match_words == 1 ? packed >> 16 : memory_.matches[match_words * index + 1]};
  }

 private:
  struct candidate : match {
    std::uint32_t gain; ///< As `prices` counts, or 0 for no match.
  };

  /// The bytes by which it begins later count half against it.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool beats(candidate later, candidate held) const noexcept {
    const std::uint32_t half = priced_.per_byte / 2;
    return later.gain + half * held.begin > held.gain + half * later.begin;
  }

  /// A match that gets this far is left open.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t far_end(const window& input) const noexcept {
    return min(first_ + 2 * bytes, input.limit);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t gain_of(const window& input,
                                                          match next) const noexcept {
    const std::uint32_t length = next.end - next.begin;
    if (length < shortest) return 0;
    if (!Effort.codes_entropy) return length * priced_.per_byte;
    // The prices assume a match at the stride, and one that is left open may be of any length.
    if (priced_.has_records() && next.offset == priced_.stride) return 1;
    const bool is_recent = Effort.repeats_offsets && !priced_.has_records() &&
                           (next.offset == recent_[0] || next.offset == recent_[1]);
    if (is_recent) next.offset = priced_.stride;
    return max(priced_.gain_of<Effort>(input, next), next.end == first_ + 2 * bytes ? 1U : 0U);
  }

  /// The match with that offset around `at`. It begins up to 4 bytes earlier, down to `floor`.
  [[nodiscard]] CUDEC_DETAIL_INLINE candidate weigh(const window& input, std::uint32_t at,
                                                    std::uint32_t floor,
                                                    std::uint32_t offset) const noexcept {
    if (offset - 1 >= at) return {};
    words<4> differences = input.compare(at - 4, offset);
    const auto earlier = static_cast<std::uint32_t>(bit::countl_zero(differences.at[0])) / 8;
    differences.at[0] = 0;
    std::uint32_t end = at - 4 + equal_bytes(differences);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t seen = at + 12; end == seen && end < far_end(input); seen += vector_bytes)
      end += equal_bytes(input.compare(seen, offset));
    const match next{max(at - min(earlier, at - offset), floor), min(end, far_end(input)), offset};
    return {next, end == at ? 0 : gain_of(input, next)};
  }

  /// Among records it tries the stride too, and otherwise the latest offset if that can repeat.
  [[nodiscard]] CUDEC_DETAIL_INLINE candidate best_at(const window& input, std::uint32_t at,
                                                      std::uint32_t floor,
                                                      std::uint32_t offset) const noexcept {
    const candidate found = weigh(input, at, floor, offset);
    std::uint32_t other = Effort.repeats_offsets ? recent_[0] : 0;
    if (priced_.has_records()) other = priced_.stride;
    if (other == 0 || other == offset || input.load_word(at) != input.load_word(at - other))
      return found;
    const candidate repeat = weigh(input, at, floor, other);
    return repeat.gain > found.gain ? repeat : found;
  }

  /// Keeps what lies in the segment or after it.
  CUDEC_DETAIL_INLINE void take(const window& input, match next) noexcept {
    if (next.offset != recent_[0]) recent_[1] = recent_[0];
    recent_[0] = next.offset;
    next.begin = max(next.begin, first_);
    if (next.end < next.begin + shortest) return;
    last = next;
    is_open = next.end == far_end(input) && next.end != input.limit;
    memory_.matches[match_words * count] =
        next.offset << 16 | (next.end - first_) << 8 | (next.begin - first_);
    if constexpr (match_words == 2) memory_.matches[match_words * count + 1] = next.offset;
    ++count;
  }

  segment_storage<Effort>& memory_;
  std::uint32_t first_;
  std::uint32_t recent_[2] = {};
  prices priced_;
};

/// The `search` of the stronger levels.
template <effort Effort>
struct lazy_search {
  static constexpr effort tuning = Effort;
  using segment_type = lazy_segment<Effort>;

  pass_table<Effort> table;
  proposals<Effort> proposed;
  prices priced;
  int level;

  template <class Group>
  CUDEC_DETAIL_INLINE void start(Group group, const window& input) const noexcept {
    proposed.reset(group, input, priced.stride);
    for_each_pass(level, Effort.farthest > max_offset && input.begin > max_offset, [&](pass way) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t share = 0; share < way.shares; ++share)
        sweep<Effort, Group>{group, input, table, proposed, way, share}.run();
    });
    group.sync();
    proposed.mark_changes(group, input);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void propose(Group /*group*/, const window& /*input*/,
                                          std::uint32_t /*tile*/, std::uint32_t /*end*/,
                                          segment_storage<Effort>* /*segments*/) noexcept {}

  CUDEC_DETAIL_INLINE void parse(segment_type& own, const window& input,
                                 std::uint32_t from) const noexcept {
    own.parse(input, from, proposed, priced);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
