// Every scheduler, and the calls that a batch class makes of them.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/schedulers/checked.hpp>
#include <cudec/detail/schedulers/flattened/scheduler.hpp>
#include <cudec/detail/schedulers/framed/scheduler.hpp>
#include <cudec/detail/schedulers/multi_block.hpp>
#include <cudec/detail/schedulers/multi_chunk/scheduler.hpp>
#include <cudec/detail/schedulers/ordered.hpp>
#include <cudec/detail/schedulers/single_group/scheduler.hpp>
#include <cudec/detail/schedulers/sliced/scheduler.hpp>
#include <cudec/detail/schedulers/split/scheduler.hpp>
#include <cudec/detail/schedulers/staged/scheduler.hpp>
#include <cudec/detail/schedulers/stored_first.hpp>
#include <cudec/detail/schedulers/switched.hpp>
#include <cudec/detail/schedulers/tiled.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Enough for any call of `Op`: on a stream, with any views, or on the host.
template <operation Op, class Codecs>
[[nodiscard]] constexpr std::size_t batch_workspace(const Codecs& codecs,
                                                    const batch_shape& shape) noexcept {
  const auto engine = detail::representative(codecs);
  return max(
      saturating_add(sub_batch::workspace_bytes(shape.chunks), workspace_for<Op>(engine, shape)),
      shape.chunks == 0 ? 0 : detail::scratch_for<Op>(engine, shape.max_chunk_bytes));
}

template <operation Op, class Executor, class Codecs>
  requires executor<std::remove_cvref_t<Executor>>
status run_batch(Executor&& gpu, const Codecs& codecs, any_inputs inputs, any_outputs outputs,
                 result* results, const batch_options& options) noexcept {
  const auto job = detail::make_job<Op>(codecs, inputs, outputs, options);
  if (!valid_arguments(job, results)) return status::invalid_argument;
  if (job.size() != 0) detail::dispatch(gpu, job, {results, options.workspace, options.group_size});
  return gpu.outcome();
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
