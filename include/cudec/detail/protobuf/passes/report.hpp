// The last pass: gives each row's result, and counts the bad ones.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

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
    if (exists && results != nullptr) {
      results[row] = fault == cause::none ? success(0) : failure(fault);
    }
    const sums<std::uint32_t> bad = count_votes(team, fault != cause::none);
    const std::uint32_t incomplete = count_votes(team, fault == cause::missing_required).total;
    if (fault == cause::none || bad.before != 0) return;
    add_to_counter(found->bad_rows, bad.total);
    add_to_counter(found->incomplete_rows, incomplete);
    lower_to(found->first, row << 8 | static_cast<std::uint32_t>(fault));
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
