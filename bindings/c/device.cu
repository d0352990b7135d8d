#include <cudec/batch/pack.hpp>
#include <cudec/detail/arch/resources.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <utility>

#include "device.hpp"
#include "errors.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {
namespace {

struct translate_result {
  result* results;
  dialect calls;

  CUDEC_HOST_DEVICE void operator()(std::size_t index) const { translate(results[index], calls); }
};

struct take_choice {
  call batch;
  const std::uint32_t* choices;
  std::uint32_t chosen;
  sub_batch part;

  CUDEC_HOST_DEVICE void operator()(std::size_t index) const {
    if (choices[index] == chosen) {
      batch.results[index] = part.take(index, batch.inputs[index], batch.outputs[index]);
      return;
    }
    part.skip(index);
    if (chosen == 0)
      batch.results[index] = failure(cause::invalid_parameter); // unless a later one takes it
  }
};

} // namespace

const char* take_cuda_error() noexcept {
  const char* const text = take_last_error();
  return text != nullptr ? text : "a call of the GPU's runtime failed";
}

status translate_all(result* results, std::size_t count, dialect calls,
                     cudec_stream_t stream) noexcept {
  const translate_result step{results, calls};
  if (stream == CUDEC_ON_HOST) {
    for (std::size_t i = 0; i < count; ++i) step(i);
    return status::ok;
  }
  stream_executor gpu{stream};
  for_each_item(gpu, count, step);
  return gpu.outcome();
}

status run_choices(const call& batch, const std::uint32_t* choices, std::uint32_t count,
                   const std::function<status(std::uint32_t, const call&)>& run) {
  const std::size_t size = batch.inputs.size();
  stream_executor gpu{batch.stream};
  scratch_scope scope{gpu, batch.options.workspace};
  const sub_batch part = scope.carve([&](arena& memory) { return sub_batch::in(memory, size); });
  call inner = batch;
  inner.inputs = part.inputs.view().sparse();
  inner.outputs = part.outputs.view();
  inner.results = part.results;
  inner.options.workspace = scope.rest();
  for (std::uint32_t chosen = 0; chosen < count && gpu.ok(); ++chosen) {
    for_each_item(gpu, size, take_choice{batch, choices, chosen, part});
    if (gpu.ok()) gpu.report(run(chosen, inner));
    for_each_item(gpu, size, collect_result{part.results, batch.results, batch.outputs, false});
  }
  return gpu.outcome();
}

const_byte_span shared_dictionary::where(cudec_stream_t stream) const {
  if (bytes_.empty() || stream == CUDEC_ON_HOST) return {bytes_.data(), bytes_.size()};
  int device = 0;
  check(current_device(device));
  const std::scoped_lock held{lock_};
  std::shared_ptr<std::uint8_t>& copy = copies_[device];
  if (!copy) {
    device_memory made;
    check(allocate(made, bytes_.size()));
    stream_executor gpu{stream};
    gpu.copy(made.get(), bytes_.data(), bytes_.size());
    gpu.wait();
    check(gpu.outcome());
    copy = std::move(made);
  }
  return {copy.get(), bytes_.size()};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api

using namespace cudec;
using namespace cudec::detail::c_api;

cudec_status cudec_pack(const void* const* ptrs, const size_t* capacities, size_t count,
                        const cudec_result* results, void* packed, size_t packed_capacity,
                        size_t* offsets, cudec_stream_t stream) {
  if (detail::misalignment(results, alignof(result)) != 0) return CUDEC_ERR_INVALID_ARGUMENT;
  return translate(pack(chunks(ptrs, capacities, count), reinterpret_cast<const result*>(results),
                        {packed, packed_capacity}, offsets, stream),
                   dialect::any_format);
}
