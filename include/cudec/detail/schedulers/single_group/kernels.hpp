// The kernels that give each chunk one group: one for each job and size of group.
//
// They ask of a job only its `size()`, `storage`, `run` and `needs_scratch`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/dispatch/selection.hpp>
#include <cudec/detail/dispatch/work_list.hpp>
#include <cudec/detail/schedulers/single_group/group_plan.hpp>
#include <cudec/detail/schedulers/single_group/tuning.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What each of a job's kernels takes.
template <class Job>
struct group_work {
  Job job;
  result* results;
  work_list<group_plan> list = {};
  byte_span pool = {};
  selection chosen = {};
};

/// Runs row `Index` of the tuning table. Each group starts on the chunk of its own number, then
/// pulls the next that nobody has.
template <bottleneck Limit, std::uint32_t Index, class Job>
struct group_kernel : group_work<Job> {
  static constexpr tuning::group row = tuning::group_at(Limit, Index);
  static constexpr std::uint32_t per_block = row.groups_per_block;
  static constexpr std::uint32_t threads = row.threads * per_block;

  template <class Block>
  using group_in = std::conditional_t<per_block == 1, Block, team_t<Block>>;

  template <class Block>
  struct shared {
    struct {
      typename Job::template storage<group_in<Block>> storage;
      unsigned long long next_turn;
    } groups[per_block];
  };

  static constexpr std::uint32_t blocks_per_sm =
      tuning::resident_blocks(row, sizeof(shared<block<threads>>), tuning::most_shared_per_sm);

  [[nodiscard]] std::size_t blocks(device_limits gpu) const noexcept {
    const std::size_t enough = parts_of(this->job.size(), per_block);
    // A block that starts late would end long after the rest.
    const std::size_t resident =
        std::size_t{gpu.multiprocessors} *
        tuning::resident_blocks(row, shared_bytes_of<group_kernel>, gpu.shared_per_sm);
    return this->list.is_sorted() ? min(enough, resident) : enough;
  }

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block whole, grid_position at,
                                      shared<Block>& memory) const noexcept {
    if constexpr (per_block == 1) {
      run(whole, at.block, at.blocks, memory.groups[0]);
    } else {
      const std::uint32_t own = whole.warp_index();
      run(whole.this_warp(), at.block * per_block + own, at.blocks * per_block, memory.groups[own]);
    }
  }

 private:
  template <class Group, class Memory>
  CUDEC_DETAIL_INLINE void run(Group group, std::uint32_t number, std::size_t groups,
                               Memory& memory) const noexcept {
    const work_list<group_plan>& sorted = this->list;
    if (!takes(group, number)) return;
    byte_span slot;
    if constexpr (Job::needs_scratch) {
      const std::size_t needed = sorted.plan->scratch[Index];
      groups = min(groups, slot_count(this->pool.size(), needed));
      if (number >= groups) return;
      slot = slot_at(this->pool, number, needed);
    }

    for (std::size_t turn = number;; turn = memory.next_turn) {
      std::size_t index = turn;
      if (sorted.is_sorted()) {
        const std::size_t place = sorted.plan->bounds[Index] + turn;
        if (place >= sorted.plan->bounds[Index + 1]) return;
        index = sorted.order[place];
      }
      if (index >= this->job.size()) return;
      const result outcome = this->job.run(group, index, memory.storage, slot);
      if (group.rank() == 0) this->results[index] = outcome;
      if (!sorted.is_sorted()) return;

      group.sync();
      if (group.rank() == 0) memory.next_turn = sorted.pull(Index, number, groups);
      group.sync();
    }
  }

  /// Only `multi_block` selects chunks, and only from two of its kernels.
  template <class Group>
  [[nodiscard]] CUDEC_DETAIL_INLINE bool takes(
      [[maybe_unused]] Group group, [[maybe_unused]] std::uint32_t index) const noexcept {
    if constexpr (Limit == bottleneck::tokens) {
      if constexpr (Group::size == warp::size) {
        return this->chosen.takes != selection::similar ||
               starts_ahead(group, this->job, this->job.size(), index);
      } else if constexpr (Group::size >= tuning::ample_threads) {
        if (this->chosen.takes == selection::ordinary) admit_next_kernel();
        if (this->chosen.leaves(group.this_warp(), this->job, this->job.size(), index)) {
          if (group.rank() == 0) this->results[index] = {}; // as its blocks will need
          return false;
        }
      }
    }
    return true;
  }
};

/// Each of `count` threads takes chunks that far apart, and has a slot of `each` bytes.
template <class Job>
struct run_alone {
  Job job;
  result* results;
  std::size_t count;
  byte_span pool;
  std::size_t each;

  CUDEC_DETAIL_INLINE void operator()(std::size_t number) const noexcept {
    typename Job::template storage<thread> storage;
    for (std::size_t i = number; i < job.size(); i += count) {
      results[i] = job.run(thread{}, i, storage, slot_at(pool, number, each));
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
