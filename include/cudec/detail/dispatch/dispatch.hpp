// Hands a job to the scheduler that its codec declares. `schedulers/all.hpp` has them all.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What a scheduler is told beside its job.
struct job_context {
  result* results; ///< They may serve as working memory until they are final.
  workspace_ref workspace;
  std::uint32_t group_size;
};

/// Which chunks of a batch get a team of blocks (`schedulers/sliced/`). A chunk is long if it has
/// `least_bytes`. Over `most_chunks` of them would be no faster than a group each, so then it must
/// also have its share of the batch's bytes among so many.
struct long_rule {
  std::size_t least_bytes;
  std::uint32_t most_chunks;
};

/// `run` launches a job that is valid and not empty. `workspace_bytes` is enough for it, and never
/// shrinks as the shape grows. Every scheduler fails an invalid chunk without running its codec.
template <class Scheduler, class Executor, class Job>
concept scheduler = requires(Executor& gpu, const Job& job, const job_context& context,
                             const typename Job::engine& engine, const batch_shape& shape) {
  Scheduler::run(gpu, job, context);
  { Scheduler::template workspace_bytes<Job::op>(engine, shape) } -> std::same_as<std::size_t>;
};

template <executor Executor, class Job>
void dispatch(Executor& gpu, const Job& job, const job_context& context) noexcept {
  using declared = typename scheduler_of<typename Job::engine, Job::op>::type;
  static_assert(scheduler<declared, Executor, Job>);
  if (gpu.outcome() == status::ok) declared::run(gpu, job, context);
}

template <operation Op, class Engine>
[[nodiscard]] constexpr std::size_t workspace_for(const Engine& engine,
                                                  const batch_shape& shape) noexcept {
  return scheduler_of<Engine, Op>::type::template workspace_bytes<Op>(engine, shape);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
