// Adapts any view or result iterator to the arrays that the heavy kernels take, with light kernels
// and a few words of scratch per chunk.
#pragma once

#include <concepts>
#include <cstddef>
#include <cudec/batch/any_chunks.hpp>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/result.hpp>

namespace cudec::detail {

template <class Inputs, class Results, class Outputs = any_outputs>
concept needs_staging =
    !(std::convertible_to<Inputs, any_inputs> && std::convertible_to<Outputs, any_outputs> &&
      std::convertible_to<Results, result*>);

#ifdef __CUDACC__

template <class Void, class View>
__global__ void list_chunks(std::size_t count, View view, Void** pointers, std::size_t* sizes) {
  if (this_item() >= count) return;
  const chunk<Void> element = chunk_at<Void>(view, this_item());
  pointers[this_item()] = element.data;
  sizes[this_item()] = element.size;
}

template <class Results>
__global__ void deliver_results(std::size_t count, const result* staged, Results results) {
  if (this_item() < count) results[static_cast<std::ptrdiff_t>(this_item())] = staged[this_item()];
}

template <class Void, class View>
any_chunks<Void> stage_view(call& context, const View& view) noexcept {
  if constexpr (std::convertible_to<View, any_chunks<Void>>) {
    return view;
  } else {
    auto* const pointers = context.allocate<Void*>(view.size());
    auto* const sizes = context.allocate<std::size_t>(view.size());
    context.launch_per_item(list_chunks<Void, View>, view.size(), view, pointers, sizes);
    return chunks(pointers, sizes, view.size());
  }
}

template <direction Way, class Inputs, class Outputs>
auto stage_job(call& context, const convert_job<Way, Inputs, Outputs>& job) noexcept {
  return convert_job<Way, any_inputs, any_outputs>{stage_view<const void>(context, job.inputs),
                                                   stage_view<void>(context, job.outputs),
                                                   job.exact};
}

template <class Inputs>
auto stage_job(call& context, const size_job<Inputs>& job) noexcept {
  return size_job<any_inputs>{stage_view<const void>(context, job.inputs)};
}

/// Runs `job` through `launch(plain_job, result_array, options)`.
template <class Codecs, class Job, class Results, class Launch>
status launch_staged(const Codecs& codecs, const Job& job, Results results, batch_options options,
                     stream_ref stream, Launch launch) noexcept {
  if (!valid_arguments(codecs, job, results)) return status::invalid_argument;
  const std::size_t count = job.inputs.size();
  if (count == 0) return status::ok;

  call context{options.workspace, stream};
  const auto plain_job = stage_job(context, job);
  const auto launch_into = [&](result* array) {
    options.workspace = context.workspace();
    if (context.ok()) context.report(launch(plain_job, array, options));
  };
  if constexpr (std::convertible_to<Results, result*>) {
    launch_into(results);
  } else {
    auto* const staged = context.allocate<result>(count);
    launch_into(staged);
    context.launch_per_item(deliver_results<Results>, count, staged, results);
  }
  return context.outcome();
}

#endif

} // namespace cudec::detail
