// Gives each chunk a thread, a warp or a block. It runs any codec.
//
// A batch that is short enough for every chunk to have a large group at once gets just that. Any
// other is sorted, and a plan divides it among the sizes of group.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/dispatch/work_list.hpp>
#include <cudec/detail/schedulers/single_group/group_plan.hpp>
#include <cudec/detail/schedulers/single_group/kernels.hpp>
#include <cudec/detail/schedulers/single_group/launcher.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Job>
struct weights_with_scratch : chunk_weights {
  Job job;
  std::size_t pool_bytes;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t scratch(std::size_t index) const noexcept {
    return min(pool_bytes, job.scratch_bytes(index));
  }
};

template <bottleneck Limit>
struct single_group {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& engine,
                                               const batch_shape& shape) noexcept {
    const std::size_t each = detail::scratch_for<Op>(engine, shape.max_chunk_bytes);
    return measure([&](arena& memory) { return describe(memory, shape.chunks, each); });
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    run(gpu, job, context, [] { return nullptr; });
  }

  /// Calls `start()` before a job that needs no pool is sorted. That may finish some chunks, and
  /// returns the `earlier` results of `chunk_weights`.
  template <executor Executor, class Job, class Start>
  static void run(Executor& gpu, const Job& job, const job_context& context,
                  [[maybe_unused]] Start start) noexcept {
    if constexpr (Job::op == operation::size && declares_size<typename Job::engine>) {
      run_threads(gpu, job, context);
    } else {
      group_launcher<Limit, Executor, Job> groups{gpu, job, context};
      // nvcc would warn of a user's members for `thread` if nothing called them.
      if constexpr (!declares_scheduler<typename Job::engine, Job::op> ||
                    !decltype(groups)::always_has_groups()) {
        if (!groups.has_groups()) return run_threads(gpu, job, context);
      }
      if constexpr (Job::needs_scratch) {
        scratch_scope scope{gpu, context.workspace};
        const auto [list, pool] = scope.carve(
            [&](arena& memory) { return describe(memory, job.size(), most_scratch(job)); });
        groups.run_sorted(weights_with_scratch<Job>{{job.inputs, job.outputs}, job, pool.size()},
                          list, pool);
      } else if (const std::uint32_t obvious = obvious_group(groups.planner(), job.size());
                 obvious != no_group) {
        groups.run_unsorted(obvious);
      } else {
        groups.run_sorted(context.workspace, start());
      }
    }
  }

 private:
  struct arrays {
    work_list<group_plan> list;
    byte_span pool;
  };

  static constexpr byte_span describe_pool(arena& memory, std::size_t chunks,
                                           std::size_t each) noexcept {
    return memory.take_pool(pool_bytes(min(chunks, most_slots), each));
  }

  static constexpr arrays describe(arena& memory, std::size_t chunks, std::size_t each) noexcept {
    return {work_list<group_plan>::in(memory, chunks), describe_pool(memory, chunks, each)};
  }

  template <class Job>
  static std::size_t most_scratch([[maybe_unused]] const Job& job) noexcept {
    if constexpr (Job::needs_scratch) {
      return detail::scratch_for<Job::op>(detail::representative(job.codecs), job.max_chunk_bytes);
    } else {
      return 0;
    }
  }

  template <class Executor, class Job>
  static void run_threads(Executor& gpu, const Job& job, const job_context& context) noexcept {
    const std::size_t each = most_scratch(job);
    scratch_scope scope{gpu, context.workspace};
    const byte_span pool =
        scope.carve([&](arena& memory) { return describe_pool(memory, job.size(), each); });
    const std::size_t threads = min(job.size(), slot_count(pool.size(), each));
    detail::for_each_item(gpu, threads, run_alone<Job>{job, context.results, threads, pool, each});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
