// Runs the two stages of a `buffered` chain one after the other, each by its own scheduler.
//
// If the stage that decodes last preserves the size, the other decodes the whole batch straight to
// the outputs, just as it does alone. The last then works there, through scratch unless it can in
// place. Any other chain goes in `waves.hpp`.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/chains/buffered.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/formats/shuffle/engine.hpp>
#include <cudec/detail/schedulers/single_group/scheduler.hpp>
#include <cudec/detail/schedulers/staged/waves.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The first stage, from a copy of its input, so that it can write where that was.
struct first_through_copy {
  template <class Chain>
  CUDEC_DETAIL_INLINE static constexpr auto of(const Chain& chain) noexcept {
    return buffered<decltype(Chain::first), shuffle_engine<1>>{chain.first, {1}};
  }
};

/// Hands the first stage what the second wrote to the output, in at most `limit` bytes of it.
struct resume_in_output {
  any_outputs outputs;
  std::size_t limit;
  result* results;
  sub_batch stage;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    const chunk<void> output = outputs[index];
    result& own = results[index];
    if (own.status == status::ok) {
      own = stage.take(index, {output.data, own.bytes}, {output.data, own.bytes});
    } else {
      own = failure_in_room(limit, output.size, own);
      stage.skip(index);
    }
  }
};

struct staged {
  template <operation Op, class First, class Second>
  static constexpr std::size_t workspace_bytes(const buffered<First, Second>& chain,
                                               const batch_shape& shape) noexcept {
    if constexpr (Op == operation::size && preserves_size<First>) {
      return workspace_for<Op>(chain.second, shape);
    } else if constexpr (Op == operation::encode || !preserves_size<First>) {
      return in_waves<Op>(chain, shape);
    } else {
      std::size_t last = workspace_for<Op>(chain.first, shape);
      std::size_t direct = 0;
      if constexpr (!works_in_place<First>) {
        last = in_waves<Op>(first_through_copy::of(chain), shape);
        direct = waves_of<Op>(chain).workspace_bytes(shape);
      }
      return max(max(direct, workspace_for<Op>(chain.second, shape)),
                 saturating_add(sub_batch::workspace_bytes(shape.chunks), last));
    }
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    using first = decltype(Job::engine::first);
    if constexpr (Job::op == operation::size && preserves_size<first>) {
      run_second(gpu, job, SIZE_MAX, context);
    } else if constexpr (Job::op == operation::encode || !preserves_size<first>) {
      using rest = std::conditional_t<is_opaque<typename Job::engine>, more_waves, single_group<>>;
      waves_of<Job::op>(detail::representative(job.codecs)).template run<rest>(gpu, job, context);
    } else if constexpr (works_in_place<first>) {
      run_in_output(
          gpu, job, SIZE_MAX, context, [&](const sub_batch& stage, const job_context& inner) {
            detail::dispatch(
                gpu,
                stage.job<Job::op>(detail::select<first_stage>(job.codecs), job.max_chunk_bytes),
                inner);
          });
    } else {
      run_through_scratch(gpu, job, context);
    }
  }

 private:
  template <operation Op, class Chain>
  static constexpr staged_waves<Op, Chain> waves_of(const Chain& chain) noexcept {
    return staged_waves<Op, Chain>{chain};
  }

  template <operation Op, class Chain>
  static constexpr std::size_t in_waves(const Chain& chain, const batch_shape& shape) noexcept {
    const std::size_t rest =
        is_opaque<Chain> ? 0 : single_group<>::workspace_bytes<Op>(chain, shape);
    return max(waves_of<Op>(chain).workspace_bytes(shape),
               saturating_add(sub_batch::workspace_bytes(shape.chunks), rest));
  }

  template <class Executor, class Job>
  static void run_second(Executor& gpu, const Job& job, std::size_t limit,
                         const job_context& context) noexcept {
    const auto codecs = detail::select<second_stage>(job.codecs);
    detail::dispatch(
        gpu,
        batch_job<Job::op, std::remove_const_t<decltype(codecs)>>{
            codecs, job.inputs, job.outputs.at_most(limit), false, job.max_chunk_bytes},
        context);
  }

  /// The host finds the first stage's scratch while the GPU runs the second.
  template <class Executor, class Job, class RunFirst>
  static void run_in_output(Executor& gpu, const Job& job, std::size_t limit,
                            const job_context& context, RunFirst run_first) noexcept {
    run_second(gpu, job, limit, context);
    scratch_scope scope{gpu, context.workspace};
    const sub_batch stage =
        scope.carve([&](arena& memory) { return sub_batch::in(memory, job.size()); });
    detail::for_each_item(gpu, job.size(),
                          resume_in_output{job.outputs, limit, context.results, stage});
    if (gpu.outcome() == status::ok)
      run_first(stage, job_context{stage.results, scope.rest(), context.group_size});
    detail::collect(gpu, stage, job, context.results);
  }

  template <class Executor, class Job>
  static void run_through_scratch(Executor& gpu, const Job& job,
                                  const job_context& context) noexcept {
    const auto chain = detail::representative(job.codecs);
    if (const auto direct = waves_of<Job::op>(chain);
        direct.takes_at_once(job.shape(), context.workspace)) {
      return direct.template run<more_waves>(gpu, job, context); // which saves the copy
    }
    const std::size_t limit =
        chain.room_to_decode(SIZE_MAX, chain.scratch_bytes(job.max_chunk_bytes));
    run_in_output(gpu, job, limit, context, [&](const sub_batch& stage, const job_context& inner) {
      using by_group = single_group<bottleneck::memory>;
      const auto last = stage.job<Job::op>(detail::select<first_through_copy>(job.codecs), limit);
      // A group finds its copy in the cache, but few groups cannot fill the GPU.
      if (job.size() > few_staged_chunks) return by_group::run(gpu, last, inner);
      waves_of<Job::op>(detail::representative(last.codecs))
          .template run<by_group>(gpu, last, inner);
    });
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
