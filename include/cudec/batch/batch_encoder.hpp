// Encodes many independent chunks in one call.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/base/diagnostics.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/host.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/plain_arrays.hpp>
#include <cudec/detail/schedulers/all.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// The mirror of `batch_decoder`, with the same contract. `Codec` is an encoder, or `per_chunk` of
/// one.
template <class Codec>
class batch_encoder {
  static_assert(encoder<detail::codec_t<Codec>>,
                "an encoder needs `storage`, `encode` and `max_encoded_bytes`, in every stage");

 public:
  constexpr batch_encoder() = default;
  constexpr explicit batch_encoder(const Codec& codec) noexcept : codec_{codec} {}

  /// A capacity that is enough for any input of `bytes` bytes. It never shrinks as `bytes` grows,
  /// and needs no GPU.
  [[nodiscard]] constexpr std::size_t max_encoded_bytes(std::size_t bytes) const noexcept {
    return cudec::max_encoded_bytes(detail::representative(codec_), bytes);
  }

  /// As for `batch_decoder`. The shape is that of the inputs.
  [[nodiscard]] CUDEC_DETAIL_HOST constexpr std::size_t workspace_bytes(
      const batch_shape& shape) const noexcept {
    return detail::batch_workspace<detail::operation::encode>(codec_, shape);
  }

  /// Encodes `inputs[i]` to `outputs[i]`, whose size is its capacity, and reports in `results[i]`.
  [[nodiscard]] status encode(detail::any_inputs inputs, detail::any_outputs outputs,
                              result* results, const batch_options& options,
                              stream_ref stream) const noexcept;

  template <input_chunks Inputs, output_chunks Outputs, random_access_results Results>
    requires detail::needs_plain_arrays<Inputs, Results, Outputs>
  [[nodiscard]] status encode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, stream_ref stream) const noexcept {
    return detail::through_plain_arrays(
        stream, detail::make_job<detail::operation::encode>(codec_, inputs, outputs, options),
        results, options, [&](auto from, auto to, result* array, const batch_options& rest) {
          return encode(from, to, array, rest, stream);
        });
  }

  template <input_chunks Inputs, output_chunks Outputs, result_iterator Results>
  [[nodiscard]] status encode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, on_host_t /*where*/) const noexcept {
    return detail::run_on_host(
        detail::make_job<detail::operation::encode>(codec_, inputs, outputs, options), results,
        options.workspace);
  }

  /// The same, with default options.
  template <input_chunks Inputs, output_chunks Outputs, class Results>
  [[nodiscard]] status encode(const Inputs& inputs, const Outputs& outputs, Results results,
                              stream_ref stream) const noexcept {
    return encode(inputs, outputs, results, batch_options{}, stream);
  }

  template <input_chunks Inputs, output_chunks Outputs, class Results>
  [[nodiscard]] status encode(const Inputs& inputs, const Outputs& outputs, Results results,
                              on_host_t where) const noexcept {
    return encode(inputs, outputs, results, batch_options{}, where);
  }

  template <input_chunks Inputs, input_chunks Outputs>
    requires(!output_chunks<Outputs>)
  status encode(const Inputs& /*inputs*/, const Outputs& /*outputs*/,
                const auto&... /*rest*/) const noexcept {
    return detail::refuse_const_output<Outputs, status>();
  }

 private:
  Codec codec_{};
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <class Codec>
status batch_encoder<Codec>::encode(detail::any_inputs inputs, detail::any_outputs outputs,
                                    result* results, const batch_options& options,
                                    stream_ref stream) const noexcept {
  return detail::run_batch<detail::operation::encode>(detail::stream_executor{stream}, codec_,
                                                      inputs, outputs, results, options);
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI
