// The C library's calls on device memory, and its names.
#include <cudec.h>

#include "byte_formats.hpp"
#include "statuses.hpp"

namespace cudec::detail::c_api {
namespace {

struct translate_result {
  result* results;
  dialect calls;

  CUDEC_HOST_DEVICE void operator()(std::size_t index) const { translate(results[index], calls); }
};

/// Runs `launch(chosen, results, options)`, and then translates the results.
template <class Launch>
cudec_status run_call(std::size_t count, void* results, const cudec_options* given,
                      std::uint64_t known_flags, cudec_stream_t stream, dialect calls,
                      Launch launch) {
  const cudec_options chosen = given != nullptr ? *given : cudec_options{};
  if (misalignment(results, alignof(result)) != 0 || (chosen.flags & ~known_flags) != 0 ||
      !chunk<const void>{chosen.dictionary, chosen.dictionary_size}.valid()) {
    return CUDEC_ERR_INVALID_ARGUMENT;
  }
  batch_options options{.workspace = {chosen.workspace, chosen.workspace_size},
                        .exact = (chosen.flags & CUDEC_EXACT) != 0};
  if (chosen.max_chunk_size != 0) options.max_chunk_bytes = chosen.max_chunk_size;

  auto* const array = static_cast<result*>(results);
  stream_executor gpu{stream};
  gpu.report(launch(chosen, array, options));
  for_each_item(gpu, count, translate_result{array, calls});
  return translate(gpu.outcome(), calls);
}

/// The same, with `launch(decoder, results, options)`.
template <class Launch>
cudec_status run_decoder(cudec_format format, std::size_t count, void* results,
                         const cudec_options* given, cudec_stream_t stream, dialect calls,
                         Launch launch) {
  return run_call(
      count, results, given, CUDEC_EXACT | CUDEC_SKIP_CHECKSUMS, stream, calls,
      [&](const cudec_options& chosen, result* array, const batch_options& options) {
        const format_settings settings{
            {static_cast<const std::uint8_t*>(chosen.dictionary), chosen.dictionary_size},
            (chosen.flags & CUDEC_SKIP_CHECKSUMS) == 0};
        return with_format(format, settings, [&](auto codec) {
          return launch(batch_decoder{codec}, array, options);
        });
      });
}

/// Sets `*size` to `of(encoder)`.
template <class SizeOf>
cudec_status ask_encoder(cudec_format format, std::size_t* size, SizeOf of) {
  if (size == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  const status found = with_encoder(format, true, [&](auto codec) {
    *size = of(batch_encoder{codec});
    return status::ok;
  });
  return translate(found, dialect::any_format);
}

batch_shape shape_of(std::size_t count, std::size_t max_chunk_size, std::size_t total_size) {
  return {count, max_chunk_size != 0 ? max_chunk_size : batch_options{}.max_chunk_bytes,
          total_size};
}

cudec_status decode(cudec_format format, any_inputs inputs, any_outputs outputs, void* results,
                    const cudec_options* given, cudec_stream_t stream, dialect calls) {
  return run_decoder(format, inputs.size(), results, given, stream, calls,
                     [&](const auto& decoder, result* array, const batch_options& options) {
                       return decoder.decode(inputs, outputs, array, options, stream);
                     });
}

/// A call for one format.
cudec_status decompress(cudec_format format, any_inputs inputs, any_outputs outputs,
                        cudec_chunk_result* results, cudec_stream_t stream) {
  if (inputs.size() == 0 || misalignment(results, 16) != 0) return CUDEC_ERR_INVALID_ARGUMENT;
  return decode(format, inputs, outputs, results, nullptr, stream, dialect::one_format);
}

} // namespace
} // namespace cudec::detail::c_api

using namespace cudec;
using namespace cudec::detail::c_api;

int cudec_version() {
  return CUDEC_VERSION_MAJOR * 10'000 + CUDEC_VERSION_MINOR * 100 + CUDEC_VERSION_PATCH;
}

const char* cudec_status_string(int32_t value) {
  if (value == CUDEC_ERR_NOT_IMPLEMENTED) return "not_implemented";
  if (value == CUDEC_ERR_UNSUPPORTED) return to_string(status::unsupported);
  if (value == CUDEC_ERR_OUT_OF_MEMORY) return to_string(status::out_of_memory);
  return to_string(static_cast<status>(value));
}

const char* cudec_cause_string(int32_t value) { return to_string(static_cast<cause>(value)); }

cudec_status cudec_decode_batch(cudec_format format, const void* const* src_ptrs,
                                const size_t* src_sizes, void* const* dst_ptrs,
                                const size_t* dst_capacities, size_t count, cudec_result* results,
                                const cudec_options* options, cudec_stream_t stream) {
  return decode(format, chunks(src_ptrs, src_sizes, count), chunks(dst_ptrs, dst_capacities, count),
                results, options, stream, dialect::any_format);
}

cudec_status cudec_decoded_sizes(cudec_format format, const void* const* src_ptrs,
                                 const size_t* src_sizes, size_t count, cudec_result* results,
                                 const cudec_options* options, cudec_stream_t stream) {
  return run_decoder(format, count, results, options, stream, dialect::any_format,
                     [&](const auto& decoder, result* array, const batch_options& rest) {
                       return decoder.decoded_sizes(chunks(src_ptrs, src_sizes, count), array, rest,
                                                    stream);
                     });
}

cudec_status cudec_workspace_size(cudec_format format, size_t count, size_t max_chunk_size,
                                  size_t total_size, size_t* workspace_size) {
  if (workspace_size == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  const status found = detail::with_format(format, {}, [&](auto codec) {
    *workspace_size =
        batch_decoder{codec}.workspace_bytes(shape_of(count, max_chunk_size, total_size));
    return status::ok;
  });
  return translate(found, dialect::any_format);
}

cudec_status cudec_encode_batch(cudec_format format, const void* const* src_ptrs,
                                const size_t* src_sizes, void* const* dst_ptrs,
                                const size_t* dst_capacities, size_t count, cudec_result* results,
                                const cudec_options* options, cudec_stream_t stream) {
  const auto launch = [&](const cudec_options& chosen, result* array, const batch_options& rest) {
    if (chosen.dictionary_size != 0) return status::invalid_argument;
    return detail::with_encoder(format, chosen.flags == CUDEC_WRITE_CHECKSUM, [&](auto codec) {
      return batch_encoder{codec}.encode(chunks(src_ptrs, src_sizes, count),
                                         chunks(dst_ptrs, dst_capacities, count), array, rest,
                                         stream);
    });
  };
  return run_call(count, results, options, CUDEC_WRITE_CHECKSUM, stream, dialect::any_format,
                  launch);
}

cudec_status cudec_max_encoded_size(cudec_format format, size_t size, size_t* capacity) {
  return ask_encoder(format, capacity,
                     [&](auto encoder) { return encoder.max_encoded_bytes(size); });
}

cudec_status cudec_encode_workspace_size(cudec_format format, size_t count, size_t max_chunk_size,
                                         size_t total_size, size_t* workspace_size) {
  return ask_encoder(format, workspace_size, [&](auto encoder) {
    return encoder.workspace_bytes(shape_of(count, max_chunk_size, total_size));
  });
}

cudec_status cudec_pack(const void* const* ptrs, const size_t* capacities, size_t count,
                        const cudec_result* results, void* packed, size_t packed_capacity,
                        size_t* offsets, cudec_stream_t stream) {
  if (detail::misalignment(results, alignof(result)) != 0) return CUDEC_ERR_INVALID_ARGUMENT;
  return translate(pack(chunks(ptrs, capacities, count), reinterpret_cast<const result*>(results),
                        {packed, packed_capacity}, offsets, stream),
                   dialect::any_format);
}

cudec_status cudec_lz4_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                        void* const* dst_ptrs, const size_t* dst_capacities,
                                        size_t count, cudec_chunk_result* results,
                                        cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_LZ4_BLOCK, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}

cudec_status cudec_snappy_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                           void* const* dst_ptrs, const size_t* dst_capacities,
                                           size_t count, cudec_chunk_result* results,
                                           cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_SNAPPY, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}

cudec_status cudec_gdeflate_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                             void* const* dst_ptrs, const size_t* dst_capacities,
                                             size_t count, cudec_chunk_result* results,
                                             cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_GDEFLATE, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}

cudec_status cudec_zstd_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_chunk_result* results,
                                         cudec_stream_t stream) {
  return decompress(CUDEC_FORMAT_ZSTD, chunks(src_ptrs, src_sizes, count),
                    chunks(dst_ptrs, dst_capacities, count), results, stream);
}
