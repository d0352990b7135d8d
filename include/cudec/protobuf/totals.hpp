// The sums over whole columns, and over all rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/std/bit>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/protobuf/plan.hpp>

namespace cudec::detail::pb {

/// A group per member of a level: counts its valid slots, and finds where each tile's data begins.
struct total_step {
  plan all;
  std::uint32_t first_member;

  template <class Group>
  using storage = scan_storage<Group>;

  template <class Group>
  CUDEC_DETAIL_INLINE void operator()(Group group, std::size_t item,
                                      scan_storage<Group>& memory) const noexcept {
    const member& own = all.members[first_member + item];
    findings& found = all.found[first_member + item];
    const std::size_t count = all.count_of(all.tables[own.table]);
    if (own.validity != nullptr) {
      std::uint64_t valid = 0;
      CUDEC_DETAIL_UNROLL_4
      for (std::size_t i = group.rank(); i < parts_of(count, 32); i += Group::size) {
        valid += static_cast<std::uint32_t>(cuda::std::popcount(own.validity[i]));
      }
      valid = scan(group, valid, memory).total;
      if (group.rank() == 0) found.valid = valid;
    }
    if (has_offsets(own.kind)) {
      const std::uint64_t total =
          accumulate(group, own.sums, parts_of(count, decltype(team_of(group))::size), memory);
      if (group.rank() != 0) return;
      found.total = total;
      store_number(own.values, own.wide, count, total);
      if (!own.wide && total > INT32_MAX)
        lower_to(all.faults->overflow_depth, all.tables[own.table].depth);
    }
  }

 private:
  /// Replaces each value by the sum of those before it, and returns the sum of all.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint64_t accumulate(Group group, std::uint64_t* values,
                                                      std::size_t count,
                                                      scan_storage<Group>& memory) noexcept {
    constexpr std::uint32_t each = 8;
    std::uint64_t total = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t first = 0; first < count; first += each * Group::size) {
      const std::size_t at = first + each * group.rank();
      std::uint64_t before[each + 1] = {};
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < each; ++i) {
        before[i + 1] = before[i] + (at + i < count ? values[at + i] : 0);
      }
      const sums<std::uint64_t> place = scan(group, before[each], memory);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < each; ++i) {
        if (at + i < count) values[at + i] = total + place.before + before[i];
      }
      total += place.total;
    }
    return total;
  }
};

/// A lane per row.
struct report_step {
  row_set rows;
  result* results;
  damage* found;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    const std::size_t row = tile * Team::size + team.rank();
    const bool exists = row < rows.messages.size();
    const cause fault = exists ? rows.fault_of(row) : cause::none;
    if (exists && results != nullptr)
      results[row] = fault == cause::none ? success(0) : failure(fault);
    const sums<std::uint32_t> bad = count_votes(team, fault != cause::none);
    const std::uint32_t incomplete = count_votes(team, fault == cause::missing_required).total;
    if (fault == cause::none || bad.before != 0) return;
    add_to_counter(found->bad_rows, bad.total);
    add_to_counter(found->incomplete_rows, incomplete);
    lower_to(found->first, row << 8 | static_cast<std::uint32_t>(fault));
  }
};

} // namespace cudec::detail::pb
