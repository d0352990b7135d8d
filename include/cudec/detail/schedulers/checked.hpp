// Runs a `sealed` chain: its codec by its own scheduler, and its checksum over the streams where
// they lie.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/chains/sealed.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Hands on what the stage before has left of each chunk.
template <operation Op>
struct pass_sealed {
  any_inputs inputs;
  any_outputs outputs;
  result* results;
  sub_batch stage;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    result& own = results[index];
    const chunk<void> output = outputs[index];
    if (own.status != status::ok) {
      stage.skip(index);
      return;
    }
    own = stage.take(index, {Op == operation::encode ? output.data : inputs[index].data, own.bytes},
                     output);
  }
};

struct checked {
  template <operation Op, class First, class Sum>
  static constexpr std::size_t workspace_bytes(const sealed<First, Sum>& chain,
                                               const batch_shape& shape) noexcept {
    return saturating_add(
        sub_batch::workspace_bytes(shape.chunks),
        max(workspace_for<Op>(chain.first, shape), workspace_for<Op>(chain.second, shape)));
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    const auto codec = detail::select<first_stage>(job.codecs);
    const auto sum = detail::select<second_stage>(job.codecs);
    if constexpr (Job::op == operation::encode) {
      run_in_turn(gpu, job, codec, sum, context);
    } else {
      run_in_turn(gpu, job, sum, codec, context);
    }
  }

 private:
  /// The host finds the later stage's scratch while the GPU runs the earlier.
  template <class Executor, class Job, class Earlier, class Later>
  static void run_in_turn(Executor& gpu, const Job& job, const Earlier& earlier, const Later& later,
                          const job_context& context) noexcept {
    detail::dispatch(
        gpu,
        batch_job<Job::op, Earlier>{earlier, job.inputs, job.outputs, false, job.max_chunk_bytes},
        context);
    scratch_scope scope{gpu, context.workspace};
    const sub_batch stage =
        scope.carve([&](arena& memory) { return sub_batch::in(memory, job.size()); });
    detail::for_each_item(gpu, job.size(),
                          pass_sealed<Job::op>{job.inputs, job.outputs, context.results, stage});
    detail::dispatch(gpu, stage.job<Job::op>(later, job.max_chunk_bytes),
                     {stage.results, scope.rest(), context.group_size});
    detail::collect(gpu, stage, job, context.results);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
