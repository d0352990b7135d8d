// Adapts any view or result iterator to the arrays that the heavy kernels take, with light kernels
// and a few words of scratch per chunk.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Inputs, class Results, class Outputs = any_outputs>
concept needs_plain_arrays =
    !(std::convertible_to<Inputs, any_inputs> && std::convertible_to<Outputs, any_outputs> &&
      std::convertible_to<Results, result*>);

template <class Void, class View>
struct list_chunk {
  View view;
  chunk_arrays<Void> arrays;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    arrays.set(index, chunk_at<Void>(view, index));
  }
};

template <class Results>
struct deliver_result {
  const result* from;
  Results to;

  CUDEC_DETAIL_CALLS_USER_CODE
  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    Results own = to;
    own[static_cast<std::ptrdiff_t>(index)] = from[index];
  }
};

/// The arrays that `view` needs, which are none if it is plain already.
template <class Void, class View>
constexpr chunk_arrays<Void> arrays_for(arena& memory, const View& view) noexcept {
  return chunk_arrays<Void>::in(memory,
                                std::convertible_to<View, any_chunks<Void>> ? 0 : view.size());
}

template <executor Executor, class Void, class View>
any_chunks<Void> as_plain([[maybe_unused]] Executor& gpu, const View& view,
                          [[maybe_unused]] chunk_arrays<Void> arrays) noexcept {
  if constexpr (std::convertible_to<View, any_chunks<Void>>) {
    return view;
  } else {
    detail::for_each_item(gpu, view.size(), list_chunk<Void, View>{view, arrays});
    return arrays.view();
  }
}

/// Runs `job` through `launch(inputs, outputs, result_array, options)`. Only a CUDA compiler has
/// it.
template <class Job, class Results, class Launch>
status through_plain_arrays(stream_ref stream, const Job& job, Results results,
                            batch_options options, Launch launch) noexcept;

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <class Job, class Results, class Launch>
status through_plain_arrays(stream_ref stream, const Job& job, Results results,
                            batch_options options, Launch launch) noexcept {
  if (!valid_arguments(job, results)) return status::invalid_argument;
  if (job.size() == 0) return status::ok;
  constexpr bool is_array = std::convertible_to<Results, result*>;
  stream_executor gpu{stream};
  scratch_scope scope{gpu, options.workspace};
  sub_batch plain = scope.carve([&](arena& memory) {
    return sub_batch{arrays_for<const void>(memory, job.inputs),
                     arrays_for<void>(memory, job.outputs),
                     memory.take<result>(is_array ? 0 : job.size())};
  });
  if constexpr (is_array) plain.results = results;
  const any_inputs inputs = as_plain(gpu, job.inputs, plain.inputs);
  const any_outputs outputs = as_plain(gpu, job.outputs, plain.outputs);
  options.workspace = scope.rest();
  if (gpu.outcome() == status::ok) gpu.report(launch(inputs, outputs, plain.results, options));
  if constexpr (!is_array)
    detail::for_each_item(gpu, job.size(), deliver_result<Results>{plain.results, results});
  return gpu.outcome();
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
