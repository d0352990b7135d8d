// Decodes many independent chunks in one call.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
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
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Decodes a batch, on a stream or `on_host`. `Codec` is a decoder, or `per_chunk` of one.
///
/// A call on a stream is asynchronous: it never synchronises or reads back, and a CUDA graph can
/// capture it. On a GPU with no memory pools, that takes a workspace. The status that a call
/// returns covers the launch only, and unless it is `ok` the results are unspecified. Each chunk's
/// own outcome goes to `results`.
///
/// The members that take a stream are defined only under a CUDA compiler. Views over plain arrays
/// reach the two that are not templates, so `template class cudec::batch_decoder<Codec>;` in one
/// .cu file serves callers in .cpp files.
template <class Codec>
class batch_decoder {
  using codec_type = detail::codec_t<Codec>;
  static_assert(std::is_trivially_copyable_v<codec_type>, "a codec must be trivially copyable");
  static_assert(detail::has_trivial_storage<codec_type, thread>,
                "a codec needs a trivial member type `template <class Group> storage`");
  static_assert(!detail::has_trivial_storage<codec_type, thread> ||
                    detail::has_decode<codec_type, thread>,
                "a codec needs `result decode(group, input, output, storage&) const`");
  static_assert(!detail::has_trivial_storage<codec_type, thread> ||
                    detail::has_decoded_size<codec_type, thread>,
                "a codec needs `result decoded_size(group, input, storage&) const`");

 public:
  constexpr batch_decoder() = default;
  constexpr explicit batch_decoder(const Codec& codec) noexcept : codec_{codec} {}

  /// A workspace size that is enough for any call on such a batch. It never shrinks as the shape
  /// grows, reads no data and needs no GPU.
  [[nodiscard]] CUDEC_DETAIL_HOST constexpr std::size_t workspace_bytes(
      const batch_shape& shape) const noexcept {
    return detail::max(detail::batch_workspace<detail::operation::decode>(codec_, shape),
                       size_workspace(shape));
  }

  /// Decodes `inputs[i]` to `outputs[i]`, whose size is its capacity, and reports in `results[i]`.
  [[nodiscard]] status decode(detail::any_inputs inputs, detail::any_outputs outputs,
                              result* results, const batch_options& options,
                              stream_ref stream) const noexcept;

  template <input_chunks Inputs, output_chunks Outputs, random_access_results Results>
    requires detail::needs_plain_arrays<Inputs, Results, Outputs>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, stream_ref stream) const noexcept {
    return detail::through_plain_arrays(
        stream, detail::make_job<detail::operation::decode>(codec_, inputs, outputs, options),
        results, options, [&](auto from, auto to, result* array, const batch_options& rest) {
          return decode(from, to, array, rest, stream);
        });
  }

  template <input_chunks Inputs, output_chunks Outputs, result_iterator Results>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, on_host_t /*where*/) const noexcept {
    return detail::run_on_host(
        detail::make_job<detail::operation::decode>(codec_, inputs, outputs, options), results,
        options.workspace);
  }

  /// Reports the size that each input decodes to. It is exact whenever `decode` would succeed.
  [[nodiscard]] status decoded_sizes(detail::any_inputs inputs, result* results,
                                     const batch_options& options,
                                     stream_ref stream) const noexcept;

  template <input_chunks Inputs, random_access_results Results>
    requires detail::needs_plain_arrays<Inputs, Results>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, Results results,
                                     const batch_options& options,
                                     stream_ref stream) const noexcept {
    return detail::through_plain_arrays(
        stream,
        detail::make_job<detail::operation::size>(codec_, inputs, detail::no_outputs, options),
        results, options, [&](auto from, auto /*to*/, result* array, const batch_options& rest) {
          return decoded_sizes(from, array, rest, stream);
        });
  }

  template <input_chunks Inputs, result_iterator Results>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, Results results,
                                     const batch_options& options,
                                     on_host_t /*where*/) const noexcept {
    return detail::run_on_host(
        detail::make_job<detail::operation::size>(codec_, inputs, detail::no_outputs, options),
        results, options.workspace);
  }

  // The same, with default options.

  template <input_chunks Inputs, output_chunks Outputs, class Results>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, Results results,
                              stream_ref stream) const noexcept {
    return decode(inputs, outputs, results, batch_options{}, stream);
  }

  template <input_chunks Inputs, output_chunks Outputs, class Results>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, Results results,
                              on_host_t where) const noexcept {
    return decode(inputs, outputs, results, batch_options{}, where);
  }

  template <input_chunks Inputs, class Results>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, Results results,
                                     stream_ref stream) const noexcept {
    return decoded_sizes(inputs, results, batch_options{}, stream);
  }

  template <input_chunks Inputs, class Results>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, Results results,
                                     on_host_t where) const noexcept {
    return decoded_sizes(inputs, results, batch_options{}, where);
  }

  template <input_chunks Inputs, input_chunks Outputs>
    requires(!output_chunks<Outputs>)
  status decode(const Inputs& /*inputs*/, const Outputs& /*outputs*/,
                const auto&... /*rest*/) const noexcept {
    return detail::refuse_const_output<Outputs, status>();
  }

 private:
  /// Most often far less than decoding needs.
  [[nodiscard]] CUDEC_DETAIL_HOST constexpr std::size_t size_workspace(
      const batch_shape& shape) const noexcept {
    return detail::batch_workspace<detail::operation::size>(codec_, shape);
  }

  friend CUDEC_DETAIL_HOST constexpr std::size_t size_workspace_bytes(
      const batch_decoder& decoder, const batch_shape& shape) noexcept {
    return decoder.size_workspace(shape);
  }

  Codec codec_{};
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <class Codec>
status batch_decoder<Codec>::decode(detail::any_inputs inputs, detail::any_outputs outputs,
                                    result* results, const batch_options& options,
                                    stream_ref stream) const noexcept {
  return detail::run_batch<detail::operation::decode>(detail::stream_executor{stream}, codec_,
                                                      inputs, outputs, results, options);
}

template <class Codec>
status batch_decoder<Codec>::decoded_sizes(detail::any_inputs inputs, result* results,
                                           const batch_options& options,
                                           stream_ref stream) const noexcept {
  return detail::run_batch<detail::operation::size>(detail::stream_executor{stream}, codec_, inputs,
                                                    detail::no_outputs, results, options);
}

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI
