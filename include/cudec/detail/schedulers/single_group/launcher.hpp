// Finds the sizes of group that a job can have on a GPU, and launches their kernels.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/selection.hpp>
#include <cudec/detail/dispatch/work_list.hpp>
#include <cudec/detail/schedulers/single_group/group_plan.hpp>
#include <cudec/detail/schedulers/single_group/kernels.hpp>
#include <cudec/detail/schedulers/single_group/tuning.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A chain that finds matches takes the same large storage in any group, so only one size suits it.
template <class Job, class Group>
constexpr bool suits() noexcept {
  using large = block<tuning::large_storage_threads>;
  if constexpr (Job::op == operation::encode && Job::template runs_on<Group> &&
                Job::template runs_on<warp> && Job::template runs_on<large>) {
    return sizeof(typename Job::template storage<warp>) < tuning::large_storage_bytes ||
           Group::size == large::size;
  } else {
    return Job::template runs_on<Group>;
  }
}

template <bottleneck Limit, executor Executor, class Job>
class group_launcher {
 public:
  group_launcher(Executor& gpu, const Job& job, const job_context& context) noexcept
      : gpu_{gpu}, work_{job, context.results}, planner_{gpu.limits().multiprocessors, 0, Limit} {
    planner_.shared_per_sm = gpu.limits().shared_per_sm;
    for_each_kernel([&]<class Kernel>(std::type_identity<Kernel>, std::uint32_t index) {
      planner_.shared_bytes[index] = shared_bytes_of<Kernel>;
      if (shared_bytes_of<Kernel> <= gpu.limits().shared_per_block)
        planner_.usable_groups |= 1U << index;
    });
    if (has_groups() && context.group_size != 0)
      planner_ = force_group(planner_, context.group_size);
  }

  /// Whether `has_groups` on every GPU.
  static constexpr bool always_has_groups() noexcept {
    bool fits = false;
    for_each_kernel([&]<class Kernel>(std::type_identity<Kernel>, std::uint32_t /*index*/) {
      fits = fits || shared_bytes_of<Kernel> <= least_shared_bytes;
    });
    return fits;
  }

  [[nodiscard]] bool has_groups() const noexcept { return planner_.usable_groups != 0; }
  [[nodiscard]] const group_planner& planner() const noexcept { return planner_; }

  /// Gives each chunk that is `chosen` a group of row `index` at once.
  void run_unsorted(std::uint32_t index, selection chosen = {},
                    start when = start::in_turn) noexcept {
    group_work<Job> work = work_;
    work.chosen = chosen;
    launch(work, 1U << index, when);
  }

  /// The host cannot know which groups the plan uses, so it launches them all.
  template <item_weights Weights>
  void run_sorted(const Weights& weights, work_list<group_plan> list,
                  byte_span pool = {}) noexcept {
    planner_.pool_bytes = pool.size();
    sort_and_plan(gpu_, work_.job.size(), weights, planner_, list);
    launch({work_.job, work_.results, list, pool}, planner_.usable_groups);
  }

  /// The same for a job that needs no pool, and only for the chunks that `earlier` leaves.
  void run_sorted(workspace_ref workspace, const result* earlier) noexcept {
    scratch_scope scope{gpu_, workspace};
    const auto list = scope.carve(
        [&](arena& memory) { return work_list<group_plan>::in(memory, work_.job.size()); });
    run_sorted(chunk_weights{work_.job.inputs, work_.job.outputs, earlier}, list);
  }

 private:
  /// Largest first.
  template <std::uint32_t Index = 0, class Visit>
  static constexpr void for_each_kernel([[maybe_unused]] Visit visit) noexcept {
    if constexpr (Index < tuning::group_count) {
      constexpr std::uint32_t threads = tuning::group_at(Limit, Index).threads;
      if constexpr (suits<Job, std::conditional_t<threads == warp::size, warp, block<threads>>>()) {
        visit(std::type_identity<group_kernel<Limit, Index, Job>>{}, Index);
      }
      for_each_kernel<Index + 1>(visit);
    }
  }

  void launch(const group_work<Job>& work, std::uint32_t groups,
              start when = start::in_turn) noexcept {
    for_each_kernel([&]<class Kernel>(std::type_identity<Kernel>, std::uint32_t index) {
      const Kernel body{work};
      if ((groups >> index & 1) != 0) gpu_.launch(body, body.blocks(gpu_.limits()), when);
    });
  }

  Executor& gpu_;
  group_work<Job> work_;
  group_planner planner_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
