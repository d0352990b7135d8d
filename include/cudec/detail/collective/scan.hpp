// Votes and sums that work on every group, `thread` included. All of its threads call each
// together.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Group>
struct team_type {
  using type = Group;
};

template <class Group>
  requires(Group::size > 1)
struct team_type<Group> {
  using type = decltype(cuda::std::declval<Group>().this_warp());
};

/// Host code names it too, so it is not deduced: that would instantiate a call of device code.
template <class Group>
using team_t = typename team_type<Group>::type;

/// The calling thread's warp, or the thread itself if it is the whole group.
template <class Group>
CUDEC_DETAIL_INLINE team_t<Group> team_of(Group group) noexcept {
  if constexpr (Group::size == 1) {
    return group;
  } else {
    return group.this_warp();
  }
}

template <class Group>
inline constexpr std::uint32_t team_count = (Group::size - 1) / warp::size + 1;

template <class Group>
CUDEC_DETAIL_INLINE std::uint32_t team_index(Group group) noexcept {
  if constexpr (Group::size == 1) {
    return 0;
  } else {
    return group.warp_index();
  }
}

/// A barrier that also tells whether any thread's `vote` is true.
template <class Group>
CUDEC_DETAIL_INLINE bool any_of(Group group, bool vote) noexcept {
  if constexpr (Group::size == 1) {
    return vote;
  } else {
    return group.sync_any(vote);
  }
}

/// The largest `value` of any thread, where all are below 2^`Bits`. Takes a barrier per bit, and no
/// storage.
template <std::uint32_t Bits, class Group, std::unsigned_integral U>
CUDEC_DETAIL_INLINE U highest(Group group, U value) noexcept {
  U found = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t bit = Bits; bit-- > 0;) {
    const auto guess = static_cast<U>(found | U{1} << bit);
    if (any_of(group, value >= guess)) found = guess;
  }
  return found;
}

/// `warp::shuffle` for a thread or a warp.
template <class Team>
CUDEC_DETAIL_INLINE std::uint32_t shuffle_team(Team team, std::uint32_t value,
                                               std::uint32_t source) noexcept {
  if constexpr (Team::size == 1) {
    return value;
  } else {
    return team.shuffle(value, source);
  }
}

/// `shuffle_team` for 64 bits.
template <class Team>
CUDEC_DETAIL_INLINE std::uint64_t shuffle_wide(Team team, std::uint64_t value,
                                               std::uint32_t source) noexcept {
  const std::uint64_t high = shuffle_team(team, static_cast<std::uint32_t>(value >> 32), source);
  return high << 32 | shuffle_team(team, static_cast<std::uint32_t>(value), source);
}

struct both_values {
  std::uint64_t first;
  std::uint64_t second;
};

/// Gives every thread `value_of(0)` and `value_of(1)`, which two lanes work out at once.
template <class Group, class ValueOf>
CUDEC_DETAIL_INLINE both_values both(Group group, ValueOf value_of) noexcept {
  if constexpr (Group::size == 1) {
    return {value_of(0), value_of(1)};
  } else {
    const auto lanes = group.this_warp();
    const std::uint64_t own = value_of(lanes.rank() % 2);
    return {shuffle_wide(lanes, own, 0), shuffle_wide(lanes, own, 1)};
  }
}

template <class Group>
struct scan_storage {
  std::uint64_t totals[team_count<Group>];
};

template <class U>
struct sums {
  U before; ///< Over the threads of lower rank.
  U total;
};

template <class Warp>
CUDEC_DETAIL_INLINE sums<std::uint32_t> scan_warp(Warp lanes, std::uint32_t value) noexcept {
  const std::uint32_t through = lanes.inclusive_sum(value);
  return {through - value, lanes.shuffle(through, Warp::size - 1)};
}

template <class Warp>
CUDEC_DETAIL_INLINE sums<std::uint64_t> scan_warp(Warp lanes, std::uint64_t value) noexcept {
  constexpr std::uint32_t limb_bits = 22; // so that no sum of 32 limbs overflows
  sums<std::uint64_t> all{};
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t shift = 0; shift < 64; shift += limb_bits) {
    const auto limb = static_cast<std::uint32_t>(value >> shift) % (1U << limb_bits);
    const auto [before, total] = scan_warp(lanes, limb);
    all = {all.before + (std::uint64_t{before} << shift),
           all.total + (std::uint64_t{total} << shift)};
  }
  return all;
}

template <class Warp, class U>
CUDEC_DETAIL_INLINE U sum_warp(Warp lanes, U value) noexcept {
  if constexpr (sizeof(U) == 4) {
    return lanes.sum(value);
  } else {
    return scan_warp(lanes, value).total;
  }
}

/// Sums a 32- or 64-bit `value` over the group, with wrap-around. It need not order memory.
template <class Group, class U>
CUDEC_DETAIL_INLINE sums<U> scan(Group group, U value, scan_storage<Group>& memory) noexcept {
  if constexpr (Group::size == 1) {
    return {0, value};
  } else if constexpr (Group::size == warp::size) {
    return scan_warp(group.this_warp(), value);
  } else {
    const auto lanes = group.this_warp();
    const std::uint32_t index = group.warp_index();
    const sums<U> in_warp = scan_warp(lanes, value);
    if (lanes.rank() == 0) memory.totals[index] = in_warp.total;
    group.sync();
    const U total =
        lanes.rank() < team_count<Group> ? static_cast<U>(memory.totals[lanes.rank()]) : 0;
    group.sync();
    return {in_warp.before + sum_warp(lanes, lanes.rank() < index ? total : 0),
            sum_warp(lanes, total)};
  }
}

/// `scan` with the larger of two values in place of their sum.
template <class Group>
CUDEC_DETAIL_INLINE sums<std::uint32_t> scan_highest(Group group, std::uint32_t value,
                                                     scan_storage<Group>& memory) noexcept {
  if constexpr (Group::size == 1) {
    return {0, value};
  } else {
    const auto lanes = group.this_warp();
    const std::uint32_t rank = lanes.rank();
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t step = 1; step < warp::size; step *= 2) {
      value = max(value, lanes.shuffle(value, max(rank, step) - step));
    }
    const std::uint32_t below = lanes.shuffle(value, rank - 1);
    sums<std::uint32_t> all{rank == 0 ? 0 : below, lanes.shuffle(value, warp::size - 1)};
    if constexpr (Group::size > warp::size) {
      const std::uint32_t index = group.warp_index();
      if (rank == 0) memory.totals[index] = all.total;
      group.sync();
      const auto total =
          static_cast<std::uint32_t>(rank < team_count<Group> ? memory.totals[rank] : 0);
      group.sync();
      all = {max(all.before, lanes.highest(rank < index ? total : 0)), lanes.highest(total)};
    }
    return all;
  }
}

/// `scan` for a thread or a warp, which need no storage.
template <class U = std::uint32_t, class Team>
CUDEC_DETAIL_INLINE sums<U> scan_team(Team team, std::type_identity_t<U> value) noexcept {
  scan_storage<Team> unused;
  return scan(team, value, unused);
}

/// `warp::ballot` for a thread or a warp.
template <class Team>
CUDEC_DETAIL_INLINE std::uint32_t ballot_team(Team team, bool vote) noexcept {
  if constexpr (Team::size == 1) {
    return vote ? 1 : 0;
  } else {
    return team.ballot(vote);
  }
}

/// `warp::sum` for a thread or a warp.
template <class Team>
CUDEC_DETAIL_INLINE std::uint32_t sum_team(Team team, std::uint32_t value) noexcept {
  if constexpr (Team::size == 1) {
    return value;
  } else {
    return team.sum(value);
  }
}

/// Has only the group's first team call `work(team)`, which gives all its lanes one result. Returns
/// that to every thread, through `slot`. Begins and ends with a barrier.
template <class Group, class Result, class Work>
CUDEC_DETAIL_INLINE Result from_first_team(Group group, Result& slot, Work work) noexcept {
  group.sync();
  Result found{};
  if constexpr (team_count<Group> == 1) {
    found = work(team_of(group));
    group.sync();
  } else {
    if (team_index(group) == 0) {
      found = work(team_of(group));
      if (group.rank() == 0) slot = found;
    }
    group.sync();
    found = slot;
  }
  return found;
}

/// `scan_team` for values of 0 or 1, which is faster.
template <class Team>
CUDEC_DETAIL_INLINE sums<std::uint32_t> count_votes(Team team, bool vote) noexcept {
  const std::uint32_t votes = ballot_team(team, vote);
  return {static_cast<std::uint32_t>(bit::popcount(votes & ((1U << team.rank()) - 1))),
          static_cast<std::uint32_t>(bit::popcount(votes))};
}

/// Each thread of a thread or a warp that `takes` part gets `counters[key]++`, in order of rank.
/// Keys have `KeyBits` bits. Ends with a barrier.
template <std::uint32_t KeyBits, class Team>
CUDEC_DETAIL_INLINE std::uint32_t take_number(Team team, bool takes, std::uint32_t key,
                                              std::int16_t* counters) noexcept {
  std::uint32_t peers = 1;
  if constexpr (Team::size > 1) {
    peers = team.ballot(takes);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t bit = 1; bit < 1U << KeyBits; bit *= 2) {
      const bool is_set = (key & bit) != 0;
      peers &= team.ballot(is_set) ^ (is_set ? 0 : 0xffff'ffff);
    }
  }
  const int through = bit::popcount(peers << (31 - team.rank()));
  const int next = takes ? counters[key] + through : 0;
  team.sync();
  if (takes && peers >> team.rank() == 1) counters[key] = static_cast<std::int16_t>(next);
  team.sync();
  return static_cast<std::uint32_t>(next - 1);
}

/// The number of set bits below the first clear one.
CUDEC_DETAIL_INLINE std::uint32_t leading_lanes(std::uint32_t ballot) noexcept {
  return static_cast<std::uint32_t>(bit::popcount(ballot & ~(ballot + 1)));
}

/// The rank of the first thread of a warp or a block whose `vote` is false, or else its size.
template <class Group>
CUDEC_DETAIL_INLINE std::uint32_t count_leading(Group group, bool vote,
                                                scan_storage<Group>& memory) noexcept {
  const auto lanes = group.this_warp();
  if constexpr (Group::size == warp::size) {
    return leading_lanes(lanes.ballot(vote));
  } else {
    if (!group.sync_any(!vote)) return Group::size;
    const std::uint32_t index = group.warp_index();
    const std::uint32_t in_warp = leading_lanes(lanes.ballot(vote));
    if (lanes.rank() == 0) memory.totals[index] = in_warp;
    group.sync();
    const auto of_warp = static_cast<std::uint32_t>(
        lanes.rank() < team_count<Group> ? memory.totals[lanes.rank()] : 0);
    group.sync();
    const std::uint32_t whole = leading_lanes(lanes.ballot(of_warp == warp::size));
    return whole * warp::size + lanes.shuffle(of_warp, whole);
  }
}

/// The length of the front of [0, `size`) that `holds` is true for. It asks up to a group's worth
/// of indices past that.
template <class Group, class Holds>
CUDEC_DETAIL_INLINE std::uint32_t count_while(Group group, std::uint32_t size,
                                              scan_storage<Group>& memory, Holds holds) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = 0;; first += Group::size) {
    const std::uint32_t own = first + group.rank();
    const std::uint32_t count = count_leading(group, own < size && holds(own), memory);
    if (count != Group::size) return first + count;
  }
}

/// The same with `Rows` of them at a time, whose loads overlap.
template <std::uint32_t Rows, class Group, class Holds>
CUDEC_DETAIL_INLINE std::uint32_t count_while(Group group, std::uint32_t size,
                                              scan_storage<Group>& memory, Holds holds) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = 0; first < size; first += Rows * Group::size) {
    std::uint32_t from_end = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < Rows; ++row) {
      const std::uint32_t own = min(first + row * Group::size + group.rank(), size - 1);
      from_end = max(from_end, holds(own) ? 0 : size - own);
    }
    from_end = scan_highest(group, from_end, memory).total;
    if (from_end != 0) return size - from_end;
  }
  return size;
}

/// The same in fewer steps, if `holds` is false for all the rest.
template <class Group, class Holds>
CUDEC_DETAIL_INLINE std::uint32_t partition_point(Group group, std::uint32_t size,
                                                  scan_storage<Group>& memory,
                                                  Holds holds) noexcept {
  std::uint32_t first = 0;
  CUDEC_DETAIL_NO_UNROLL
  while (size != 0) {
    const std::uint32_t step = (size - 1) / Group::size + 1;
    const std::uint32_t own = (group.rank() + 1) * step - 1;
    const std::uint32_t passed =
        step * count_leading(group, own < size && holds(first + own), memory);
    first += passed;
    size = min(step - 1, size - passed);
  }
  return first;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
