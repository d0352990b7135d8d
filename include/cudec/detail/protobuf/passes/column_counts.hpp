// Counts what is sent for each column.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/passes/input_rows.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// For each column, how many bytes or elements were sent for it, overwritten ones included. The
/// elements of a list of varints have the number of `run_part`s instead.
struct column_counts {
  std::uint8_t* seen = nullptr; ///< Whether the column's field occurs at all.
  counter* amounts = nullptr; ///< Each column's in `shards` parts, so that few threads add to one.
  std::uint32_t shards = 0;
};

/// One lane's additions to the counts. A run of one field costs one atomic.
class tally {
 public:
  CUDEC_DETAIL_INLINE tally(const column_counts& all, std::size_t lane) noexcept
      : all_{all}, shard_{static_cast<std::uint32_t>(lane) & (all.shards - 1)} {}

  CUDEC_DETAIL_INLINE void see(std::uint32_t column) const noexcept {
    if (all_.seen[column] == 0) all_.seen[column] = 1;
  }

  CUDEC_DETAIL_INLINE void add(std::uint32_t column, std::uint32_t amount) noexcept {
    if (column != column_) flush();
    column_ = column;
    amount_ += amount;
  }

  CUDEC_DETAIL_INLINE void flush() noexcept {
    if (amount_ != 0) add_to_counter(all_.amounts[column_ * all_.shards + shard_], amount_);
    amount_ = 0;
  }

 private:
  const column_counts& all_;
  std::uint32_t shard_;
  std::uint32_t column_ = 0;
  std::uint32_t amount_ = 0; // at most a row's size
};

/// A team per column: adds up its shards. The result is 0 if it was not seen, and else one more
/// than its amount.
struct fold_step {
  column_counts counts;
  counter* folded;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t column) const noexcept {
    std::uint64_t own = 0;
    for (std::uint32_t i = team.rank(); i < counts.shards; i += Team::size) {
      own += counts.amounts[column * counts.shards + i];
    }
    const std::uint64_t total = scan_team<std::uint64_t>(team, own).total;
    if (team.rank() == 0) folded[column] = total + (total != 0 || counts.seen[column] != 0 ? 1 : 0);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
