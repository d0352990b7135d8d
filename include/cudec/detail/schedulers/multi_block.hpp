// As `single_group`, but each of a few large chunks gets several blocks (`lz/partitions.hpp`).
//
// There are more blocks than multiprocessors. Those that start late join the chunks that are still
// at work, so the GPU goes to the largest. The state that a chunk's blocks share is its `result`,
// until the last to leave writes that.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/multi_block_group.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/selection.hpp>
#include <cudec/detail/schedulers/single_group/group_plan.hpp>
#include <cudec/detail/schedulers/single_group/kernels.hpp>
#include <cudec/detail/schedulers/single_group/launcher.hpp>
#include <cudec/detail/schedulers/single_group/scheduler.hpp>
#include <cudec/detail/schedulers/single_group/tuning.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The results of chunks that get more than one block must be zeros.
template <class Job>
struct group_kernel<bottleneck::tokens, 0, Job> : group_work<Job> {
  static constexpr std::uint32_t threads = tuning::group_at(bottleneck::tokens, 0).threads;
  static constexpr std::uint32_t blocks_per_sm = 1;

  template <class Block>
  union shared {
    typename Job::template storage<multi_block_group<Block>> together;
    typename Job::template storage<Block> alone;
  };

  [[nodiscard]] std::size_t blocks(device_limits gpu) const noexcept {
    // There are seldom any outliers, and a second round of blocks would take time to find that too.
    if (this->chosen.takes == selection::outlying) return gpu.multiprocessors;
    return min<std::size_t>(this->job.size() * tuning::most_members,
                            tuning::member_blocks(gpu.multiprocessors));
  }

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    std::size_t count = this->list.is_sorted() ? this->list.plan->bounds[1] : this->job.size();
    outliers large;
    if (this->chosen.takes == selection::outlying) {
      large = this->chosen.outliers_in(group, this->job, count);
      count = large.count;
      if (count != 0 || at.block == 0) await_earlier_kernel();
    }
    if (count == 0) return;
    // A 64-bit division is a call, whose result the compiler takes for divergent.
    const auto at_once = static_cast<std::uint32_t>(min<std::size_t>(count, at.blocks));
    const std::uint32_t share = min(at.blocks / at_once, tuning::most_members);
    const std::uint32_t most = share < tuning::least_members ? 1 : share;
    const std::uint32_t member = at.block / at_once;
    if (member >= most) return;
    std::size_t place = at.block % at_once;
    if (large.count != 0) {
      place = large.find(group.this_warp(), this->job, this->job.size(), at.block % at_once);
      count = place + 1;
    } else if (this->chosen.leaves(group.this_warp(), this->job, count, place)) {
      if (group.rank() == 0) this->results[place] = {};
      return;
    }
    const auto members = static_cast<std::uint32_t>(min<std::size_t>(
        most, this->job.input(index_at(place)).size / tuning::bytes_per_member + 1));
    if (member >= members) return;
    if (members > 1) return join(group, index_at(place), members, memory);
    for (; place < count; place += at_once) {
      const result outcome = this->job.run(group, index_at(place), memory.alone, {});
      if (group.rank() == 0) this->results[index_at(place)] = outcome;
      group.sync();
    }
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t index_at(std::size_t place) const noexcept {
    return this->list.is_sorted() ? this->list.order[place] : place;
  }

  template <class Block>
  CUDEC_DETAIL_INLINE void join(Block group, std::size_t index, std::uint32_t members,
                                shared<Block>& memory) const noexcept {
    static_assert(sizeof(multi_block_state) == sizeof(result) &&
                  alignof(multi_block_state) == alignof(result));
    result& reported = this->results[index];
    const multi_block_group<Block> all{group, reinterpret_cast<multi_block_state*>(&reported)};
    const result outcome = this->job.run(all, index, memory.together, {});
    if (group.rank() == 0 && all.state->leave() == members) reported = outcome;
  }
};

struct multi_block {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& engine,
                                               const batch_shape& shape) noexcept {
    return single_group<>::workspace_bytes<Op>(engine, shape);
  }

  /// Where a GPU has the shared memory for its several blocks, they are as fast as a team on all
  /// but the fewest and largest chunks.
  template <class Job>
  static constexpr long_rule narrowed(long_rule wanted, const device_limits& gpu) noexcept {
    if (shared_bytes_of<group_kernel<bottleneck::tokens, 0, Job>> > gpu.shared_per_block)
      return wanted;
    return {max<std::size_t>(wanted.least_bytes, 1 << 20), min(wanted.most_chunks, 12U)};
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    group_launcher<bottleneck::tokens, Executor, Job> groups{gpu, job, context};
    static_assert(!Job::needs_scratch && decltype(groups)::always_has_groups());
    const group_planner& planner = groups.planner();
    const std::size_t count = job.size();
    const std::uint32_t obvious = obvious_group(planner, count);
    const std::uint32_t most = planner.multiprocessors / tuning::least_members;
    const bool is_crowded =
        count > tuning::member_blocks(planner.multiprocessors) / tuning::least_members;
    if (obvious != no_group && planner.has(0) && is_crowded) {
      groups.run_unsorted(obvious, {selection::ordinary, most});
      return groups.run_unsorted(0, {selection::outlying, most}, start::early);
    }
    if (obvious == 0 || obvious == no_group) gpu.clear(context.results, count * sizeof(result));
    if (obvious != no_group) return groups.run_unsorted(obvious);

    // A head start: warps take similar chunks, which sorting would gain little, while the host maps
    // the scratch to sort the rest. A chunk that decodes to nothing looks untaken, and runs twice.
    constexpr std::uint32_t warps = tuning::group_count - 1;
    const std::size_t wave = planner.resident(warps);
    if (context.workspace.data == nullptr && !job.inputs.is_sparse() && planner.has(warps) &&
        count >= wave && count <= tuning::most_head_start_waves * wave) {
      groups.run_unsorted(warps, {selection::similar});
    }
    groups.run_sorted(context.workspace, context.results);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
