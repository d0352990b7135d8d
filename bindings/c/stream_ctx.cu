#include <atomic>
#include <cudec/detail/streaming/pipeline.hpp>
#include <new>

#include "errors.hpp"
#include "stream_ctx.hpp"

using namespace cudec;
using namespace cudec::detail;
using namespace cudec::detail::c_api;

namespace {

struct running_call : streamed_call {
  mutable std::atomic<bool> has_failed_to_read = false;
};

operation operation_of(const streamed_call& batch) {
  return batch.to == streaming::destination::nowhere ? operation::size : operation::decode;
}

std::size_t workspace_of(const void* erased, const batch_shape& shape) {
  const auto& batch = *static_cast<const running_call*>(erased);
  return batch.codec->workspace_bytes(operation_of(batch), shape, {});
}

status launch_wave(const void* erased, const any_inputs& inputs, const any_outputs* outputs,
                   result* results, const batch_options& options, stream_ref stream) {
  const auto& batch = *static_cast<const running_call*>(erased);
  if (batch.has_failed_to_read) return status::invalid_argument;
  return batch.codec->run({operation_of(batch), inputs, outputs != nullptr ? *outputs : no_outputs,
                           results, options, batch.settings, stream.get()});
}

void read_input(const void* erased, const void* input, std::size_t offset, void* to,
                std::size_t size) {
  const auto& batch = *static_cast<const running_call*>(erased);
  if (!batch.has_failed_to_read && batch.read(batch.read_context, input, offset, to, size) != 0)
    batch.has_failed_to_read = true;
}

} // namespace

streaming::destination c_api::destination_of(cudec_mem_space space) {
  if (space != CUDEC_MEM_HOST && space != CUDEC_MEM_DEVICE) throw refusal{"dst_space is unknown"};
  return space == CUDEC_MEM_HOST ? streaming::destination::host : streaming::destination::device;
}

cudec_stream_ctx::cudec_stream_ctx(std::size_t budget) noexcept : budget_{budget} {}
cudec_stream_ctx::~cudec_stream_ctx() = default;

void cudec_stream_ctx::run(const streamed_call& batch) {
  if (has_fault_) throw refusal{status::cuda_error, "the context has met a CUDA fault"};
  if (batch.count == 0) return;
  if (!pipeline_) pipeline_ = std::make_unique<decltype(pipeline_)::element_type>();
  const running_call running{batch};
  const streaming::request all{batch.inputs,
                               batch.outputs,
                               batch.results,
                               batch.count,
                               batch.to,
                               budget_,
                               batch.exact,
                               &running,
                               workspace_of,
                               launch_wave,
                               0,
                               batch.read != nullptr ? read_input : nullptr};
  const auto run_waves = [&](const streaming::request& round) { return pipeline_->run(round); };
  const status ran = operation_of(batch) == operation::size ? streaming::query_sizes(all, run_waves)
                                                            : run_waves(all);
  has_fault_ = ran == status::cuda_error;
  if (!has_fault_ && running.has_failed_to_read) throw refusal{"the reader has failed"};
  check(ran);
}

cudec_status cudec_stream_ctx_create(cudec_stream_ctx** ctx) {
  const cudec_status made = cudec_stream_ctx_create_with_budget(SIZE_MAX, ctx);
  return made == CUDEC_ERR_OUT_OF_MEMORY ? CUDEC_ERR_CUDA : made;
}

cudec_status cudec_stream_ctx_create_with_budget(size_t memory_budget, cudec_stream_ctx** ctx) {
  return guarded([&] {
    cudec_stream_ctx*& made = required(ctx, "ctx");
    made = nullptr;
    made = new cudec_stream_ctx{memory_budget};
  });
}

void cudec_stream_ctx_destroy(cudec_stream_ctx* ctx) { delete ctx; }
