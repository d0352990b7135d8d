// Decodes many independent chunks in one call.
#pragma once

#include <cstddef>
#include <cudec/batch/any_chunks.hpp>
#include <cudec/batch/bundles.hpp>
#include <cudec/batch/containers.hpp>
#include <cudec/batch/host.hpp>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/launch.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/scratch.hpp>
#include <cudec/batch/staging.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/thread.hpp>
#include <type_traits>

namespace cudec {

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
  [[nodiscard]] constexpr std::size_t workspace_bytes(const batch_shape& shape) const noexcept {
    if constexpr (detail::runs_bundles<codec_type>) {
      return detail::workspace_for(
          shape.chunks, detail::bundle_pool_bytes<codec_type>(shape.chunks, shape.max_chunk_bytes));
    } else if constexpr (detail::is_container<codec_type>) {
      return detail::container_workspace(shape.chunks, detail::link_window_bytes<codec_type>);
    } else {
      const std::size_t each =
          detail::decode_scratch(detail::representative(codec_), shape.max_chunk_bytes);
      return detail::workspace_for(shape.chunks, detail::pool_bytes(shape.chunks, each));
    }
  }

  /// Decodes `inputs[i]` to `outputs[i]`, whose size is its capacity, and reports in `results[i]`.
  [[nodiscard]] status decode(detail::any_inputs inputs, detail::any_outputs outputs,
                              result* results, const batch_options& options,
                              stream_ref stream) const noexcept;

  template <input_chunks Inputs, output_chunks Outputs, random_access_results Results>
    requires detail::needs_staging<Inputs, Results, Outputs>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, stream_ref stream) const noexcept;

  template <input_chunks Inputs, output_chunks Outputs, result_iterator Results>
  [[nodiscard]] status decode(const Inputs& inputs, const Outputs& outputs, Results results,
                              const batch_options& options, on_host_t /*where*/) const noexcept {
    const detail::decode_job<Inputs, Outputs> job{inputs, outputs, options.exact};
    return detail::run_on_host(codec_, job, results, options);
  }

  /// Reports the size that each input decodes to. It is exact whenever `decode` would succeed.
  [[nodiscard]] status decoded_sizes(detail::any_inputs inputs, result* results,
                                     const batch_options& options,
                                     stream_ref stream) const noexcept;

  template <input_chunks Inputs, random_access_results Results>
    requires detail::needs_staging<Inputs, Results>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, Results results,
                                     const batch_options& options,
                                     stream_ref stream) const noexcept;

  template <input_chunks Inputs, result_iterator Results>
  [[nodiscard]] status decoded_sizes(const Inputs& inputs, Results results,
                                     const batch_options& options,
                                     on_host_t /*where*/) const noexcept {
    return detail::run_on_host(codec_, detail::size_job<Inputs>{inputs}, results, options);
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

 private:
  Codec codec_{};
};

namespace detail {

/// As `workspace_bytes`, but enough only for `decoded_sizes`, which most often needs far less.
template <class Codec>
[[nodiscard]] constexpr std::size_t size_workspace_bytes(const batch_decoder<Codec>& decoder,
                                                         const batch_shape& shape) noexcept {
  using codec = codec_t<Codec>;
  if constexpr (is_container<codec>) {
    return container_workspace(shape.chunks, 0);
  } else {
    return sizes_in_scratch<codec> ? decoder.workspace_bytes(shape)
                                   : workspace_for(shape.chunks, 0);
  }
}

} // namespace detail

#ifdef __CUDACC__

template <class Codec>
status batch_decoder<Codec>::decode(detail::any_inputs inputs, detail::any_outputs outputs,
                                    result* results, const batch_options& options,
                                    stream_ref stream) const noexcept {
  const detail::decode_job<detail::any_inputs, detail::any_outputs> job{inputs, outputs,
                                                                        options.exact};
  return detail::launch_job(codec_, job, results, options, stream);
}

template <class Codec>
template <input_chunks Inputs, output_chunks Outputs, random_access_results Results>
  requires detail::needs_staging<Inputs, Results, Outputs>
status batch_decoder<Codec>::decode(const Inputs& inputs, const Outputs& outputs, Results results,
                                    const batch_options& options,
                                    stream_ref stream) const noexcept {
  const detail::decode_job<Inputs, Outputs> job{inputs, outputs, options.exact};
  return detail::launch_staged(codec_, job, results, options, stream,
                               [&](const auto& plain, result* array, const batch_options& rest) {
                                 return decode(plain.inputs, plain.outputs, array, rest, stream);
                               });
}

template <class Codec>
status batch_decoder<Codec>::decoded_sizes(detail::any_inputs inputs, result* results,
                                           const batch_options& options,
                                           stream_ref stream) const noexcept {
  return detail::launch_job(codec_, detail::size_job<detail::any_inputs>{inputs}, results, options,
                            stream);
}

template <class Codec>
template <input_chunks Inputs, random_access_results Results>
  requires detail::needs_staging<Inputs, Results>
status batch_decoder<Codec>::decoded_sizes(const Inputs& inputs, Results results,
                                           const batch_options& options,
                                           stream_ref stream) const noexcept {
  return detail::launch_staged(codec_, detail::size_job<Inputs>{inputs}, results, options, stream,
                               [&](const auto& plain, result* array, const batch_options& rest) {
                                 return decoded_sizes(plain.inputs, array, rest, stream);
                               });
}

#endif

} // namespace cudec
