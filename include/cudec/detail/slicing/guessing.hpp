// A slicer for a stream whose tokens can only be found from its start, but soon fall into step from
// a guess.
//
// A slice has the tokens that begin in its stretch of the input. Each is parsed from a guessed
// entry, and is confirmed if the slice before it is, and leaves by that entry. Those that are not
// are parsed again from where their neighbour left.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

/// All that a parser must know to go on from between two tokens.
struct place {
  static constexpr std::uint64_t ended = UINT64_MAX; ///< As a mode.

  std::uint64_t position; ///< In the parser's units.
  std::uint64_t mode;

  friend CUDEC_HOST_DEVICE constexpr bool operator==(const place& a, const place& b) noexcept {
    return a.position == b.position && a.mode == b.mode;
  }
};

/// A slice to parse. It ends at the first place from `limit` on.
struct stretch {
  const_byte_span input;
  std::uint64_t origin; ///< The round's first position.
  std::uint64_t begin;
  std::uint64_t limit;
  place from;           ///< Its entry, or if it `guesses` the round's first place.
  std::uint64_t anchor; ///< The highest that `search` gave for any earlier slice.
  std::uint64_t own_anchor;
  bool guesses;
  segment* segments; ///< Null if only the size is wanted.
  std::uint32_t room;

  // Of the slice, if this is a later part of it.
  std::uint32_t input_before = 0;
  std::uint32_t bytes_before = 0;
};

enum class ending : std::uint8_t {
  whole,
  early,  ///< It is valid up to its exit, but the round cannot go on from there.
  broken, ///< It has a fault, or the input ends in it.
};

/// `count` may pass the room. `reach` is that of the calling thread's matches alone.
struct parsed {
  place entry = {UINT64_MAX, 0};
  place exit = {};
  const std::uint8_t* literals = nullptr;
  std::uint32_t count = 0;
  std::uint32_t bytes = 0;
  std::uint32_t reach = 0;
  ending end = ending::broken;
};

/// A `Parser` has `units` to a byte, takes slices of up to `most_bytes`, whose segments mostly fit
/// in `ample_room`, and expects `bytes_per_segment` of a stream's first. A whole block calls
/// `parse(group, stretch, storage)`, and first, if it `searches`, `search(group, stretch,
/// storage)`, which gives any thread an anchor.
template <class Parser>
struct guessing {
  static constexpr std::uint32_t slices_per_block = Parser::slices_per_block;
  static constexpr std::uint32_t usual_window = Parser::usual_window;
  static constexpr std::uint32_t pool_share = Parser::pool_share;
  static constexpr checksum_family sums = Parser::sums;

  struct state {
    place at;
    std::uint32_t slice_bytes; ///< That would suit the last round's data, or 0.
  };

  struct slice : slicing::slice {
    place entry;
    place exit;
    unsigned long long anchor;
    ending end;

    // In a pass that repairs, the item of this number parses that slice from there.
    std::uint32_t repaired;
    place told;
  };

  struct round {
    std::uint32_t pass; ///< 0 between rounds, and 1 for the search.
    std::uint32_t count;
    std::uint32_t slice_bytes;
    std::uint32_t ready;
    bool is_broken;
  };

  template <class Group>
  struct storage {
    typename Parser::template storage<Group> parser;
    scan_storage<Group> sums;
    unsigned long long anchor;
    std::uint32_t repairs;
  };

  template <class Group>
  CUDEC_DETAIL_INLINE static next_step advance(Group group, const auto& at, round& now,
                                               storage<Group>& memory) noexcept {
    if (now.pass == 0) {
      now = open_round(group, at);
    } else if (++now.pass > 2) {
      return confirm(group, at, now, memory);
    }
    return {now.count};
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void run(Group group, const auto& at, std::uint32_t item,
                                      storage<Group>& memory) noexcept {
    slice& own = at.slices[index_of(at, item)];
    stretch part = stretch_of(at, item);
    if constexpr (Parser::searches) {
      if (at.round.pass == 1) {
        if (const std::uint64_t found = Parser::search(group, part, memory.parser); found != 0)
          raise_bound(own.anchor, found);
        return;
      }
      part.own_anchor = own.anchor;
      if (part.guesses) part.anchor = highest_anchor(group, at.slices, item, memory.anchor);
    }
    record(group, own, part, Parser::parse(group, part, memory.parser), memory);
  }

  CUDEC_DETAIL_INLINE static bool commit(const auto& at, std::uint32_t taken) noexcept {
    if (taken != 0) at.job.state.at = at.slices[taken - 1].exit;
    at.job.has_ended = at.job.state.at.mode == place::ended;
    at.round.pass = 0;
    return taken == at.round.ready && !at.round.is_broken && !at.job.has_ended;
  }

 protected:
  CUDEC_DETAIL_INLINE static std::uint64_t begin_of(const auto& at, const round& now,
                                                    std::uint32_t index) noexcept {
    return at.job.state.at.position + std::uint64_t{index} * now.slice_bytes * Parser::units;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t index_of(const auto& at, std::uint32_t item) noexcept {
    return at.round.pass > 2 ? at.slices[item].repaired : item;
  }

  /// Without its anchors.
  CUDEC_DETAIL_INLINE static stretch stretch_of(const auto& at, std::uint32_t item) noexcept {
    const bool repairs = at.round.pass > 2;
    const bool guesses = !repairs && item != 0;
    const std::uint32_t index = index_of(at, item);
    const std::uint32_t room = room_of(at);
    segment* const segments =
        reinterpret_cast<segment*>(at.pool.data()) + std::size_t{index} * room;
    return {{as_global(at.job.input.data()), at.job.input.size()},
            at.job.state.at.position,
            begin_of(at, at.round, index),
            begin_of(at, at.round, index + 1),
            repairs ? at.slices[item].told : at.job.state.at,
            0,
            0,
            guesses,
            at.job.output != nullptr ? segments : nullptr,
            room};
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void record(Group group, slice& own, const stretch& part,
                                         const parsed& found, storage<Group>& memory) noexcept {
    const std::uint32_t reach = scan_highest(group, found.reach, memory.sums).total;
    if (group.rank() != 0) return;
    static_cast<slicing::slice&>(own) = {part.segments, found.literals, 0,
                                         found.count,   found.bytes,    reach};
    own.entry = found.entry;
    own.exit = found.exit;
    own.end =
        found.end == ending::whole && found.exit.mode == place::ended ? ending::early : found.end;
  }

 private:
  /// A smaller slice would spend most of its time on falling into step.
  static constexpr std::uint32_t least_bytes = 2048;

  /// After this many, a round takes what is confirmed. The next makes new guesses from there.
  static constexpr std::uint32_t most_passes = 14;

  /// With more slices than blocks, those that take longer matter less.
  CUDEC_DETAIL_INLINE static std::uint32_t most_slices(const auto& at) noexcept {
    const std::uint32_t ample = static_cast<std::uint32_t>(at.pool.size()) / Parser::ample_room;
    return at.blocks * min(max(ample / at.blocks, 1U), slices_per_block);
  }

  CUDEC_DETAIL_INLINE static std::uint32_t room_of(const auto& at) noexcept {
    return static_cast<std::uint32_t>(at.pool.size() / sizeof(segment)) / most_slices(at);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static round open_round(Group group, const auto& at) noexcept {
    const state from = at.job.state;
    std::uint32_t most = from.slice_bytes;
    if (most == 0) most = static_cast<std::uint32_t>(Parser::bytes_per_segment * room_of(at));
    if (most > Parser::most_bytes || at.job.output == nullptr) most = Parser::most_bytes;
    const auto left = static_cast<std::uint32_t>(
        min<std::uint64_t>(at.job.input.size() - from.at.position / Parser::units + 1,
                           std::uint64_t{most} * most_slices(at)));
    const std::uint32_t turns = (left - 1) / (most * at.blocks) + 1;
    const std::uint32_t bytes = min(max((left - 1) / (turns * at.blocks) + 1, least_bytes), most);
    const std::uint32_t count = (left - 1) / bytes + 1;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < count; i += Group::size) at.slices[i].anchor = 0;
    return {Parser::searches && count > 1 ? 1U : 2U, count, bytes, 0, false};
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint64_t highest_anchor(Group group, const slice* slices,
                                                          std::uint32_t count,
                                                          unsigned long long& shared) noexcept {
    if (group.rank() == 0) shared = 0;
    unsigned long long own = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < count; i += Group::size)
      own = max(own, slices[i].anchor);
    group.sync();
    // Nearly always, the lane with the highest high half has the highest of its warp.
    const auto high = static_cast<std::uint32_t>(own >> 32);
    if (group.this_warp().highest(high) == high && own != 0) raise_bound(shared, own);
    group.sync();
    return shared;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static next_step confirm(Group group, const auto& at, round& now,
                                               storage<Group>& memory) noexcept {
    const std::uint32_t room = at.job.output != nullptr ? room_of(at) : UINT32_MAX;
    const auto leads_on = [&](const slice& own) {
      const bool fits = own.count <= room;
      return own.end == ending::whole && fits;
    };
    const std::uint32_t last =
        count_while<4>(group, now.count - 1, memory.sums, [&](std::uint32_t i) {
          const place exit = at.slices[i].exit;
          const place entry = at.slices[i + 1].entry;
          const bool is_whole = leads_on(at.slices[i]);
          return is_whole && exit == entry;
        });
    if (last + 1 != now.count && leads_on(at.slices[last]) && now.pass <= most_passes)
      return {list_repairs(group, at, now, last, memory.repairs)};

    now.is_broken = at.slices[last].end == ending::broken;
    now.ready = last + (now.is_broken || at.slices[last].count > room ? 0 : 1);
    std::uint32_t most = 1;
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t i = group.rank(); i <= last; i += Group::size)
      most = max(most, at.slices[i].count);
    most = scan_highest(group, most, memory.sums).total;
    // The fullest slice is to fill three quarters of its room.
    const std::uint64_t bytes = std::uint64_t{now.slice_bytes} * (room / 4 * 3) / most;
    if (group.rank() == 0) {
      at.job.state.slice_bytes =
          static_cast<std::uint32_t>(min<std::uint64_t>(bytes + 1, Parser::most_bytes));
    }
    return {0, 0, now.ready};
  }

  /// The exit of the `last` that is confirmed may lie several slices on. A wrong guess may leave
  /// far off too, so a slice gives up its own for such an exit only if the one before stays as it
  /// is.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t list_repairs(Group group, const auto& at,
                                                        const round& now, std::uint32_t last,
                                                        std::uint32_t& count) noexcept {
    if (group.rank() == 0) count = 0;
    group.sync();
    const place known = at.slices[last].exit;
    const auto source_of = [&](std::uint32_t i) -> const slice& {
      return at.slices[known.position >= begin_of(at, now, i) ? last : i - 1];
    };
    const auto is_off = [&](std::uint32_t i) {
      const slice& before = source_of(i);
      const bool differs = before.exit != at.slices[i].entry;
      return before.end == ending::whole && differs;
    };
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = last + 1 + group.rank(); i < now.count; i += Group::size) {
      if (!is_off(i)) continue;
      const bool is_near = known.position >= begin_of(at, now, i) ||
                           at.slices[i - 1].exit.position < begin_of(at, now, i + 1);
      if (!is_near && is_off(i - 1)) continue;
      slice& item = at.slices[fetch_add<Group>(count, 1)];
      item.repaired = i;
      item.told = source_of(i).exit;
    }
    group.sync();
    return group.this_warp().shuffle(count, 0);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
