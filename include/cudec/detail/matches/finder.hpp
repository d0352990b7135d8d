// Finds the matches of a piece, for any format and with any group.
//
// It takes a tile at a time. Each thread parses one
// segment as if a sequence began there. A scan then tells it how far earlier matches really reach,
// and it drops or shortens those of its own that they cover.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/matches/segment.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// Literals, and then a match. Within a piece, no match could be longer at its end, so two that
/// touch have different offsets.
struct sequence {
  std::uint32_t literals;
  std::uint32_t length;
  std::uint32_t offset;
};

template <effort Effort, class Group>
struct finder_storage {
  segment_storage<Effort> segments[Effort.tile_segments];
  scan_storage<Group> scans;
};

/// Copies literals with a whole group, to bytes or to wider items.
template <class Group, class Item>
CUDEC_DETAIL_INLINE void copy_literals(Group group, Item* to, const std::uint8_t* from,
                                       std::uint32_t count) noexcept {
  if constexpr (sizeof(Item) == 1) {
    copy_bytes(group, to, from, count);
  } else {
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t i = group.rank(); i < count; i += Group::size) to[i] = from[i];
  }
}

/// One thread's sequences, which follow those of the threads below it.
template <class Segment>
struct share {
  const std::uint8_t* data;
  const Segment& found;
  std::uint32_t first;  ///< The first match that is left.
  std::uint32_t entry;  ///< No match begins before this.
  std::uint32_t anchor; ///< Where the first literals begin. It may be below 0.

  /// Calls `visit(sequence, its literals)` for each.
  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each(Visit visit) const noexcept {
    std::uint32_t from = anchor;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = first; i < found.count; ++i) {
      const match next = found[i];
      const std::uint32_t begin = max(next.begin, entry);
      visit(sequence{begin - from, next.end - begin, next.offset},
            data + static_cast<std::int32_t>(from));
      from = next.end;
    }
  }

  /// Copies each sequence's literals to the pointer that `place(sequence)` returns. Only the first
  /// can have more than a segment's, and a whole warp copies those.
  template <class Team, class Place>
  CUDEC_DETAIL_INLINE void write(Team team, Place place) const noexcept {
    using pointer = decltype(place(sequence{}));
    pointer far_to = nullptr;
    std::uint32_t far_count = 0;
    for_each([&](sequence next, const std::uint8_t* from) {
      const pointer to = place(next);
      if (next.literals <= Segment::bytes + Segment::shortest) {
        copy_short(to, from, next.literals);
      } else {
        far_to = to;
        far_count = next.literals;
      }
    });
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t lanes = ballot_team(team, far_count != 0); lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<std::uint32_t>(bit::countr_zero(lanes));
      const auto from = static_cast<std::int32_t>(shuffle_team(team, anchor, lane));
      std::uint8_t* const to = byte_at<false>(shuffle_wide(team, address_of(far_to), lane));
      copy_literals(team, reinterpret_cast<pointer>(to), data + from,
                    shuffle_team(team, far_count, lane));
    }
  }

 private:
  template <class Item>
  CUDEC_DETAIL_INLINE static void copy_short(Item* to, const std::uint8_t* from,
                                             std::uint32_t count) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t done = 0; done < count; done += 4, from += 4, to += 4) {
      std::uint8_t bytes[4] = {}; // all loads go out before the first store waits
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        if (done + i < count) bytes[i] = from[i];
      }
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        if (done + i < count) to[i] = bytes[i];
      }
    }
  }
};

/// A way to find each segment's matches. The whole group calls `start` for a piece and `propose`
/// for each tile, after a barrier. A thread then has it `parse` one segment.
template <class Search>
concept search = requires(const Search way, typename Search::segment_type& own, const window& input,
                          std::uint32_t at, segment_storage<Search::tuning>* segments) {
  way.start(thread{}, input);
  way.propose(thread{}, input, at, at, segments);
  way.parse(own, input, at);
};

template <search Search, class Group>
class finder {
  using segment_type = typename Search::segment_type;
  using storage = finder_storage<Search::tuning, Group>;
  static constexpr std::uint32_t segment_bytes = segment_type::bytes;
  static constexpr std::uint32_t shortest = segment_type::shortest;
  static constexpr std::uint32_t tile_segments = Search::tuning.tile_segments;
  static constexpr std::uint32_t tile_bytes = tile_segments * segment_bytes;

 public:
  /// `pending` literals before the piece belong to its first sequence.
  CUDEC_DETAIL_INLINE finder(Group group, const window& input, std::uint32_t pending, Search way,
                             storage& memory) noexcept
      : group_{group},
        input_{input},
        search_{way},
        memory_{memory},
        anchor_{input.begin - pending} {}

  /// All threads call `take(share)` together, again and again. Returns how many literals follow the
  /// last match. Begins and ends with a barrier.
  template <class Take>
  CUDEC_DETAIL_INLINE std::uint32_t run(Take take) noexcept {
    group_.sync();
    search_.start(group_, input_);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t tile = input_.begin; tile + shortest <= input_.limit;
         tile = max(tile + tile_bytes, reach_ / step_bytes * step_bytes)) {
      const std::uint32_t end = min(tile + tile_bytes, input_.limit);
      prefetch_range(group_, {input_.data, input_.end}, end, tile_bytes);
      group_.sync();
      search_.propose(group_, input_, tile, end, memory_.segments);
      const std::uint32_t covered = reach_;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t first = 0; tile + first * segment_bytes < end; first += Group::size) {
        const std::uint32_t index = first + group_.rank();
        const std::uint32_t at = tile + index * segment_bytes;
        segment_type own{memory_.segments[min(index, tile_segments - 1)], at};
        if (at < end) search_.parse(own, input_, covered);
        if (first % warp::size == 0) row_reach_ = covered;
        take(trim(own, close(own, end)));
      }
    }
    group_.sync();
    return input_.end - anchor_;
  }

 private:
  /// Finds the ends of the open matches, and returns how far the threads' matches reach.
  ///
  /// Every row may be in the same run. So they stop a little past the tile, which ends at `end`,
  /// and only the first match that gets there goes on. It covers the others.
  CUDEC_DETAIL_INLINE sums<std::uint32_t> close(segment_type& own, std::uint32_t end) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t stop = min(end + step_bytes, input_.limit);; stop = input_.limit) {
      close_row(team_of(group_), own, stop);
      const auto reaches = scan_highest(group_, own.last.end, memory_.scans);
      if (reaches.total != stop || stop == input_.limit || reach_ >= stop) return reaches;
      own.is_open = own.last.end == stop && reaches.before != stop;
      row_reach_ = min(row_reach_, stop - 1);
    }
  }

  /// Follows the open matches of a row of 32 segments, in order, and passes over those that an
  /// earlier one covers.
  template <class Team>
  CUDEC_DETAIL_INLINE void close_row(Team team, segment_type& own, std::uint32_t stop) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (const std::uint32_t lanes =
               ballot_team(team, own.is_open && own.last.end > row_reach_)) {
      const auto lane = static_cast<std::uint32_t>(bit::countr_zero(lanes));
      row_reach_ = follow(team, shuffle_team(team, own.last.end, lane),
                          shuffle_team(team, own.last.offset, lane), stop);
      if (team.rank() == lane) own.last.end = row_reach_;
    }
  }

  /// The end of a match that has come as far as `at`, or else `stop`.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t follow(Team team, std::uint32_t at,
                                                         std::uint32_t offset,
                                                         std::uint32_t stop) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (at += team.rank() * vector_bytes;; at += Team::size * vector_bytes) {
      const std::uint32_t equal = at < stop ? equal_bytes(input_.compare(at, offset)) : 0;
      if (const std::uint32_t ends = ballot_team(team, equal != vector_bytes); ends != 0) {
        const auto lane = static_cast<std::uint32_t>(bit::countr_zero(ends));
        return min(shuffle_team(team, at + equal, lane), stop);
      }
      // In a long run, each turn would otherwise wait for the GPU's slowest memory.
      if (Team::size > 1 && at + tile_bytes < input_.end) prefetch(input_.data + at + tile_bytes);
    }
  }

  CUDEC_DETAIL_INLINE share<segment_type> trim(const segment_type& own,
                                               sums<std::uint32_t> reaches) noexcept {
    const std::uint32_t entry = max(reach_, reaches.before);
    reach_ = max(reach_, reaches.total);

    std::uint32_t first = own.last.end < entry + shortest ? own.count : 0;
    CUDEC_DETAIL_NO_UNROLL
    while (first + 1 < own.count && own[first].end < entry + shortest) ++first;

    const auto anchors = scan_highest(group_, first < own.count ? own.last.end : 0, memory_.scans);
    const std::uint32_t anchor = anchors.before != 0 ? anchors.before : anchor_;
    if (anchors.total != 0) anchor_ = anchors.total;
    return {input_.data, own, first, entry, anchor};
  }

  Group group_;
  window input_;
  Search search_;
  storage& memory_;
  std::uint32_t anchor_;        // the end of the last match that was taken
  std::uint32_t reach_ = 0;     // of any match, even one that was dropped
  std::uint32_t row_reach_ = 0; // of earlier tiles, and of the open matches of this row
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
