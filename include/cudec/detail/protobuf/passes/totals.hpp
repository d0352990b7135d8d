// Finds where each tile's data begins, in two steps: within its band of tiles, and then the band's.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Replaces each value by the sum of those before it, and returns the sum of all.
template <class Team>
CUDEC_DETAIL_INLINE std::uint64_t accumulate(Team team, std::uint64_t* values,
                                             std::size_t count) noexcept {
  scan_storage<Team> unused;
  return prefix_sum<4>(
      team, count, unused, [=](std::size_t i) { return values[i]; },
      [=](std::size_t i, std::uint64_t before) { values[i] = before; });
}

/// A team per band of each member of a level. It also counts the valid slots.
struct band_step {
  plan all;
  std::uint32_t first_member;
  std::size_t bands; ///< Of the level's largest table.

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t item) const noexcept {
    constexpr std::size_t band_slots = band_tiles * Team::size;
    const std::size_t index = first_member + item / bands;
    const std::size_t band = item % bands;
    const member& own = all.members[index];
    const std::size_t count = all.count_of(all.tables[own.table]);
    if (band * band_slots >= count) return;
    const auto slots = static_cast<std::uint32_t>(min(count - band * band_slots, band_slots));
    if (own.validity != nullptr) {
      const std::uint32_t* const words = own.validity + band * band_slots / 32;
      std::uint32_t valid = 0;
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t i = team.rank(); 32 * i < slots; i += Team::size) {
        valid += static_cast<std::uint32_t>(bit::popcount(words[i]));
      }
      valid = sum_team(team, valid);
      if (team.rank() == 0) add_to_counter(all.found[index].valid, valid);
    }
    if (has_offsets(own.kind)) {
      const std::uint64_t total =
          accumulate(team, own.sums + band * band_tiles, parts_of(slots, Team::size));
      if (team.rank() == 0) own.band_sums[band] = total;
    }
  }
};

/// A team per member of a level. It also writes the last offset.
struct total_step {
  plan all;
  std::uint32_t first_member;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t item) const noexcept {
    const member& own = all.members[first_member + item];
    if (!has_offsets(own.kind)) return;
    const table& within = all.tables[own.table];
    const std::size_t count = all.count_of(within);
    const std::uint64_t total =
        accumulate(team, own.band_sums, parts_of(count, band_tiles * Team::size));
    if (team.rank() != 0) return;
    all.found[first_member + item].total = total;
    store_number(own.values, own.wide, count, total);
    if (!own.wide && total > INT32_MAX) lower_to(all.faults->overflow_depth, within.depth);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
