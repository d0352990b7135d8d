// One thread finds the matches of a segment along `chains`, and weighs each against the next.
#pragma once

#include <cuda/std/bit>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/matches/chains.hpp>
#include <cudec/detail/matches/segment.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::detail::matches {

inline constexpr std::uint32_t min_chained_length = 4;

/// As a `segment`.
template <effort Effort>
class lazy_segment {
  static constexpr std::uint32_t match_words = chains<Effort>::reaches_far ? 2 : 1;

 public:
  static constexpr std::uint32_t bytes = 64;
  static constexpr std::uint32_t shortest = min_chained_length;
  static_assert(sizeof(segment_storage<Effort>) >= 4 * match_words * (bytes / shortest + 1));

  std::uint32_t count = 0;
  match last{};
  bool is_open = false;

  CUDEC_DETAIL_INLINE lazy_segment(segment_storage<Effort>& memory, std::uint32_t first) noexcept
      : memory_{memory}, first_{first} {}

  /// It begins a little early, so as to fall into step with the segment before. A turn of the loop
  /// is one position, for which it tries up to `depth` links.
  CUDEC_DETAIL_INLINE void parse(const window& input, std::uint32_t from,
                                 const chains<Effort>& links, std::uint32_t depth) noexcept {
    constexpr std::uint32_t lead = 16;
    const std::uint32_t patience = depth < 4 ? 1 : 2;
    std::uint32_t at = max(max(from, input.begin), first_ - min(first_, lead));
    std::uint32_t floor = at;
    candidate held{};
    CUDEC_DETAIL_NO_UNROLL
    while (at < first_ + bytes || held.length != 0) {
      const candidate found = best_at(input, at, links, depth);
      if (held.length == 0 || found.gain > held.gain + literal_bits / 2 * (at - held.at))
        held = found;
      ++at;
      if (held.length == 0) continue;
      if (held.at >= first_ + bytes) break;
      if (at - held.at <= patience && held.at + held.length < stop(input)) continue;
      take(input, held, floor);
      floor = at = held.at + held.length;
      held = {};
    }
  }

  CUDEC_DETAIL_INLINE match operator[](std::uint32_t index) const noexcept {
    const std::uint32_t packed = memory_.matches[match_words * index];
    return {first_ + (packed & 0xff), index + 1 == count ? last.end : first_ + (packed >> 8 & 0xff),
            match_words == 1 ? packed >> 16 : memory_.matches[match_words * index + 1]};
  }

 private:
  static constexpr std::uint32_t literal_bits = 6;

  /// Before any link, it tries the two recent offsets, and the far ones of this span and the next.
  static constexpr std::uint32_t guesses = Effort.repeats_offsets ? 4 : 0;
  static_assert(Effort.repeats_offsets == chains<Effort>::reaches_far);

  struct candidate {
    std::uint32_t at;
    std::uint32_t length; ///< 0 for none.
    std::uint32_t offset;
    std::uint32_t gain; ///< About the bits that it saves.
  };

  /// A match that gets this far is left open.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t stop(const window& input) const noexcept {
    return min(first_ + 2 * bytes, input.limit);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t gain_of(std::uint32_t length,
                                                          std::uint32_t offset) const noexcept {
    std::uint32_t cost = 0;
    if (Effort.codes_entropy) cost = 5 + static_cast<std::uint32_t>(cuda::std::bit_width(offset));
    if (Effort.repeats_offsets && (offset == recent_[0] || offset == recent_[1])) cost = 11;
    return length < shortest ? 0 : max(literal_bits * length, cost) - cost;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t guess(const window& input,
                                                        const chains<Effort>& links,
                                                        std::uint32_t nth) const noexcept {
    if (nth < 2) return nth == 0 ? recent_[0] : recent_[1];
    return links.far_offset((first_ - input.begin) / chains<Effort>::far_span + nth - 2);
  }

  /// Of a match for the bytes at `at`, which begin with `own`: up to `most`.
  CUDEC_DETAIL_INLINE static std::uint32_t length_of(const window& input, std::uint32_t at,
                                                     words<4> own, std::uint32_t offset,
                                                     std::uint32_t most) noexcept {
    const words<4> earlier = input.load(at - offset);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) own.at[i] ^= earlier.at[i];
    std::uint32_t length = equal_bytes(own);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t seen = sizeof(own); length == seen && length < most; seen += sizeof(own))
      length += equal_bytes(input.compare(at + seen, offset));
    return min(length, most);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE candidate best_at(const window& input, std::uint32_t at,
                                                      const chains<Effort>& links,
                                                      std::uint32_t depth) const noexcept {
    candidate best{at, 0, 0, 0};
    if (at + shortest > input.limit) return best;
    const std::uint32_t most = stop(input) - at;
    const words<4> own = input.load(at);
    std::uint32_t key = at; // whose chain it follows
    std::uint32_t linked = 0;
    std::uint32_t gap = links.gap_at(key);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t turn = 0; turn < guesses + depth && best.length < most; ++turn) {
      std::uint32_t offset = 0;
      if (turn + 1 <= guesses) {
        offset = guess(input, links, turn);
      } else {
        offset = linked += gap;
        if (gap == 0 || offset > min(Effort.farthest, max_offset)) break;
        gap = links.gap_at(key - offset);
      }
      if (offset - 1 >= at) continue;
      const std::uint32_t length = length_of(input, at, own, offset, most);
      const std::uint32_t gain = gain_of(length, offset);
      if (gain <= best.gain) continue;
      best = {at, length, offset, gain};
      // A longer match also has the byte that ends this one, whose chain may skip more.
      const std::uint32_t last_key = at + length + 1 - shortest;
      if (const std::uint32_t skip = links.gap_at(last_key); skip - 1 >= linked + gap - 1) {
        key = last_key;
        linked = 0;
        gap = skip;
      }
    }
    return best;
  }

  /// Extends it back as far as `floor`, and keeps what lies in the segment or after it.
  CUDEC_DETAIL_INLINE void take(const window& input, candidate next, std::uint32_t floor) noexcept {
    if (next.offset != recent_[0]) recent_[1] = recent_[0];
    recent_[0] = next.offset;
    const words<4> differences = input.compare(next.at - 8, next.offset);
    const std::uint64_t before = std::uint64_t{differences.at[1]} << 32 | differences.at[0];
    const auto earlier = static_cast<std::uint32_t>(cuda::std::countl_zero(before)) / 8;
    const std::uint32_t begin =
        max(next.at - min(earlier, next.at - next.offset), max(floor, first_));
    const std::uint32_t end = next.at + next.length;
    if (end < begin + shortest) return;
    last = {begin, end, next.offset};
    is_open = end == stop(input) && end != input.limit;
    memory_.matches[match_words * count] =
        next.offset << 16 | (end - first_) << 8 | (begin - first_);
    if constexpr (match_words == 2) memory_.matches[match_words * count + 1] = next.offset;
    ++count;
  }

  segment_storage<Effort>& memory_;
  std::uint32_t first_;
  std::uint32_t recent_[2] = {};
};

/// The `search` of the stronger levels.
template <effort Effort>
struct chain_search {
  static constexpr effort tuning = Effort;
  using segment_type = lazy_segment<Effort>;

  hash_table<Effort>& table;
  chains<Effort> links;
  std::uint32_t depth;

  template <class Group>
  CUDEC_DETAIL_INLINE void start(Group group, const window& input) const noexcept {
    links.build(group, input, table);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void propose(Group /*group*/, const window& /*input*/,
                                          std::uint32_t /*tile*/, std::uint32_t /*end*/,
                                          segment_storage<Effort>* /*segments*/) noexcept {}

  CUDEC_DETAIL_INLINE void parse(segment_type& own, const window& input,
                                 std::uint32_t from) const noexcept {
    own.parse(input, from, links, depth);
  }
};

} // namespace cudec::detail::matches
