// Encodes many independent chunks in one call.
#pragma once

#include <cstddef>
#include <cudec/batch/any_chunks.hpp>
#include <cudec/batch/host.hpp>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/launch.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/relay.hpp>
#include <cudec/batch/scratch.hpp>
#include <cudec/batch/staging.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/thread.hpp>

namespace cudec {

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
  [[nodiscard]] constexpr std::size_t workspace_bytes(const batch_shape& shape) const noexcept {
    using codec = detail::codec_t<Codec>;
    const std::size_t each =
        detail::encode_scratch(detail::representative(codec_), shape.max_chunk_bytes);
    if constexpr (detail::writes_pieces<codec>) {
      const std::size_t on_gpu = detail::relay_bytes<detail::writer_t<codec>>(shape);
      return detail::workspace_for(shape.chunks, detail::max(each, on_gpu));
    } else {
      return detail::workspace_for(shape.chunks, detail::pool_bytes(shape.chunks, each));
    }
  }

  /// Encodes `inputs[i]` to `outputs[i]`, whose size is its capacity, and reports in `results[i]`.
  [[nodiscard]] status encode(detail::any_inputs inputs, detail::any_outputs outputs,
                              result* results, const batch_options& options,
                              stream_ref stream) const noexcept;

  template <input_chunks Inputs, output_chunks Outputs, random_access_results Results>
    requires detail::needs_staging<Inputs, Results, Outputs>
  [[nodiscard]] status encode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, stream_ref stream) const noexcept;

  template <input_chunks Inputs, output_chunks Outputs, result_iterator Results>
  [[nodiscard]] status encode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, on_host_t /*where*/) const noexcept {
    return detail::run_on_host(codec_, detail::encode_job<Inputs, Outputs>{inputs, outputs, false},
                               results, options);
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

 private:
  Codec codec_{};
};

#ifdef __CUDACC__

template <class Codec>
status batch_encoder<Codec>::encode(detail::any_inputs inputs, detail::any_outputs outputs,
                                    result* results, const batch_options& options,
                                    stream_ref stream) const noexcept {
  using job = detail::encode_job<detail::any_inputs, detail::any_outputs>;
  return detail::launch_job(codec_, job{inputs, outputs, false}, results, options, stream);
}

template <class Codec>
template <input_chunks Inputs, output_chunks Outputs, random_access_results Results>
  requires detail::needs_staging<Inputs, Results, Outputs>
status batch_encoder<Codec>::encode(const Inputs& inputs, const Outputs& outputs, Results results,
                                    const batch_options& options,
                                    stream_ref stream) const noexcept {
  return detail::launch_staged(codec_, detail::encode_job<Inputs, Outputs>{inputs, outputs, false},
                               results, options, stream,
                               [&](const auto& plain, result* array, const batch_options& rest) {
                                 return encode(plain.inputs, plain.outputs, array, rest, stream);
                               });
}

#endif

} // namespace cudec
