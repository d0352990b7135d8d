// Decodes batches that lie in host memory.
#pragma once

#include <cudec/batch/batch_decoder.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/streaming/pipeline.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <cudec/detail/streaming/waves.hpp>
#include <memory>
#include <new>

namespace cudec::inline CUDEC_DETAIL_ABI {

struct stream_options {
  /// The most device memory that the decoder holds, scratch included, and also the most pinned
  /// memory. A chunk that needs more by itself gets `cause::over_budget`.
  std::size_t memory_budget = std::size_t{2} << 30;

  /// Whether a decoded chunk that does not fill its output is `corrupt_input`.
  bool exact = false;

  /// The most threads that copy pageable memory during a call, the caller's among them. With 0 it
  /// is one for each core, up to 12.
  std::uint32_t host_threads = 0;
};

/// Decodes a batch from pageable or pinned host memory, on the current device. It goes in waves, so
/// that upload, decode and download overlap, and the batch may be larger than the GPU.
///
/// Calls are synchronous. Views and results are in host memory, but the codec's own buffers, such
/// as a dictionary, are where the GPU can reach them. Unless a call returns `ok`, its results are
/// unspecified. After `out_of_memory` the decoder is still usable.
///
/// It keeps its buffers between calls, so it serves one thread at a time. As with `batch_decoder`,
/// `template class cudec::stream_decoder<Codec>;` in one .cu file serves callers in .cpp files.
template <decoder Codec>
class stream_decoder {
 public:
  stream_decoder() = default;
  explicit stream_decoder(const Codec& codec, const stream_options& options = {}) noexcept
      : decoder_{codec}, options_{options} {}

  /// Decodes `inputs[i]` to `outputs[i]`, which lie in `space`, and reports in `results[i]`.
  template <input_chunks Inputs, output_chunks Outputs>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, result* results,
                              memory_space space) noexcept {
    using enum detail::streaming::destination;
    if (!inputs.valid() || !outputs.valid() || inputs.size() != outputs.size() ||
        (space != memory_space::host && space != memory_space::device)) {
      return status::invalid_argument;
    }
    return run(input_view{&inputs}, output_view{&outputs}, results, inputs.size(),
               space == memory_space::host ? host : device);
  }

  /// Reports the size that each input decodes to, as `batch_decoder` does.
  template <input_chunks Inputs>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, result* results) noexcept {
    if (!inputs.valid()) return status::invalid_argument;
    return run(input_view{&inputs}, {}, results, inputs.size(),
               detail::streaming::destination::nowhere);
  }

  /// The device memory that it holds now. It holds no more pinned memory than that.
  [[nodiscard]] std::size_t held_bytes() const noexcept { return pipeline_ ? held_bytes_ : 0; }

 private:
  using input_view = detail::streaming::host_view<const void>;
  using output_view = detail::streaming::host_view<void>;
  using pipeline = detail::streaming::pipeline<detail::tuning::transfer_team>;

  status run(input_view inputs, output_view outputs, result* results, std::size_t count,
             detail::streaming::destination to) noexcept;

  batch_decoder<Codec> decoder_;
  stream_options options_;
  std::size_t held_bytes_ = 0;
  // The deleter is a value, so that plain C++ can destroy it.
  std::unique_ptr<pipeline, void (*)(pipeline*)> pipeline_{nullptr, nullptr};
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <decoder Codec>
status stream_decoder<Codec>::run(input_view inputs, output_view outputs, result* results,
                                  std::size_t count, detail::streaming::destination to) noexcept {
  if (count == 0) return status::ok;
  if (results == nullptr) return status::invalid_argument;
  if (!pipeline_) pipeline_ = {new (std::nothrow) pipeline, [](pipeline* old) { delete old; }};
  if (!pipeline_) return status::out_of_memory;

  const auto launch = [](const void* erased, const detail::any_inputs& from,
                         const detail::any_outputs* into, result* array,
                         const batch_options& options, stream_ref stream) {
    const auto& batch = *static_cast<const batch_decoder<Codec>*>(erased);
    return into != nullptr ? batch.decode(from, *into, array, options, stream)
                           : batch.decoded_sizes(from, array, options, stream);
  };
  const auto to_decode = [](const void* erased, const batch_shape& shape) {
    return static_cast<const batch_decoder<Codec>*>(erased)->workspace_bytes(shape);
  };
  const auto to_measure = [](const void* erased, const batch_shape& shape) {
    return size_workspace_bytes(*static_cast<const batch_decoder<Codec>*>(erased), shape);
  };
  const bool measures = to == detail::streaming::destination::nowhere;
  const detail::streaming::request call{inputs,
                                        outputs,
                                        results,
                                        count,
                                        to,
                                        options_.memory_budget,
                                        options_.exact,
                                        &decoder_,
                                        measures ? +to_measure : +to_decode,
                                        launch,
                                        options_.host_threads};
  const auto run_waves = [&](const auto& round) { return pipeline_->run(round); };
  const status outcome =
      measures ? detail::streaming::query_sizes(call, run_waves) : run_waves(call);
  held_bytes_ = pipeline_->device_bytes();
  return outcome;
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI
