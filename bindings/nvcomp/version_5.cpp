// The batched C functions of nvCOMP 5, by their names and the order of their arguments.
#include <cuda_runtime_api.h>
#include <cudec.h>

#include <cstddef>
#include <cstdint>

#include "calls.hpp"
#include "options.hpp"

namespace cudec::nvcomp {

namespace {

template <class Call>
status compressing(cudec_format format, const options& given, Call call) noexcept {
  return with_options(format, compress_layout(format), given, call);
}

template <class Call>
status decompressing(cudec_format format, const options& given, Call call) noexcept {
  return with_options(format, decompress_layout(format), given, call);
}

status any_alignment(alignments* needed) noexcept {
  if (needed == nullptr) return status::invalid_value;
  *needed = {1, 1, 1};
  return status::success;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): they are nvCOMP's names
#pragma GCC visibility push(default)
extern "C" {

#define CUDEC_NVCOMP_FUNCTIONS(Name, format)                                                       \
  status nvcompBatched##Name##CompressGetRequiredAlignments(options given, alignments* needed) {   \
    return compressing(format, given, [&](method) { return any_alignment(needed); });              \
  }                                                                                                \
  status nvcompBatched##Name##CompressGetMaxOutputChunkSize(size_t bytes, options given,           \
                                                            size_t* bound) {                       \
    return compressing(format, given,                                                              \
                       [&](method how) { return max_compressed_bytes(how, bytes, bound); });       \
  }                                                                                                \
  status nvcompBatched##Name##CompressGetTempSizeAsync(                                            \
      size_t count, size_t largest, options given, size_t* bytes, size_t total) {                  \
    return compressing(format, given, [&](method how) {                                            \
      return compress_temp_bytes(how, {count, largest, total}, bytes);                             \
    });                                                                                            \
  }                                                                                                \
  status nvcompBatched##Name##CompressGetTempSizeSync(                                             \
      const void* const* /*inputs*/, const size_t* /*sizes*/, size_t count, size_t largest,        \
      options given, size_t* bytes, size_t total, cudec_stream_t /*stream*/) {                     \
    return nvcompBatched##Name##CompressGetTempSizeAsync(count, largest, given, bytes, total);     \
  }                                                                                                \
  status nvcompBatched##Name##CompressAsync(                                                       \
      const void* const* inputs, const size_t* sizes, size_t largest, size_t count, void* temp,    \
      size_t temp_bytes, void* const* outputs, size_t* written, options given, status* statuses,   \
      cudec_stream_t stream) {                                                                     \
    const batch chunks{                                                                            \
        count, inputs, sizes, outputs, written, statuses, temp, temp_bytes, stream};               \
    return compressing(format, given, [&](method how) { return compress(how, chunks, largest); }); \
  }                                                                                                \
  status nvcompBatched##Name##DecompressGetRequiredAlignments(options given, alignments* needed) { \
    return decompressing(format, given, [&](method) { return any_alignment(needed); });            \
  }                                                                                                \
  status nvcompBatched##Name##DecompressGetTempSizeAsync(                                          \
      size_t count, size_t largest, options given, size_t* bytes, size_t total) {                  \
    return decompressing(format, given, [&](method) {                                              \
      return decompress_temp_bytes(format, {count, largest, total}, bytes);                        \
    });                                                                                            \
  }                                                                                                \
  status nvcompBatched##Name##DecompressGetTempSizeSync(                                           \
      const void* const* /*inputs*/, const size_t* /*sizes*/, size_t count, size_t largest,        \
      size_t* bytes, size_t total, options given, status* statuses, cudec_stream_t stream) {       \
    const status asked =                                                                           \
        nvcompBatched##Name##DecompressGetTempSizeAsync(count, largest, given, bytes, total);      \
    return asked != status::success ? asked : report_success(statuses, count, stream);             \
  }                                                                                                \
  status nvcompBatched##Name##GetDecompressSizeAsync(const void* const* inputs,                    \
                                                     const size_t* sizes, size_t* decoded,         \
                                                     size_t count, cudec_stream_t stream) {        \
    return decompressed_sizes(                                                                     \
        format, {count, inputs, sizes, nullptr, decoded, nullptr, nullptr, 0, stream});            \
  }                                                                                                \
  status nvcompBatched##Name##DecompressAsync(                                                     \
      const void* const* inputs, const size_t* sizes, const size_t* capacities, size_t* written,   \
      size_t count, void* temp, size_t temp_bytes, void* const* outputs, options given,            \
      status* statuses, cudec_stream_t stream) {                                                   \
    const batch chunks{                                                                            \
        count, inputs, sizes, outputs, written, statuses, temp, temp_bytes, stream};               \
    return decompressing(format, given,                                                            \
                         [&](method) { return decompress(format, chunks, capacities); });          \
  }

CUDEC_NVCOMP_FUNCTIONS(LZ4, CUDEC_FORMAT_LZ4_BLOCK)
CUDEC_NVCOMP_FUNCTIONS(Snappy, CUDEC_FORMAT_SNAPPY)
CUDEC_NVCOMP_FUNCTIONS(Zstd, CUDEC_FORMAT_ZSTD)
CUDEC_NVCOMP_FUNCTIONS(Deflate, CUDEC_FORMAT_DEFLATE)
CUDEC_NVCOMP_FUNCTIONS(Gzip, CUDEC_FORMAT_GZIP)
CUDEC_NVCOMP_FUNCTIONS(Gdeflate, CUDEC_FORMAT_GDEFLATE)

/// It claims the newest release whose functions it has.
status nvcompGetProperties(properties* found) {
  if (found == nullptr) return status::invalid_value;
  *found = {5300, CUDART_VERSION};
  return status::success;
}

const char* nvcompGetStatusString(status value) {
  switch (value) {
    case status::success: return "success";
    case status::invalid_value: return "an argument is invalid, or the temporary buffer too small";
    case status::not_supported: return "cudec does not support that option";
    case status::cannot_decompress: return "the chunk is corrupt, or its output too small";
    case status::chunk_too_large: return "the chunk is too large";
    case status::cannot_compress: return "the chunk could not be compressed";
    case status::cuda_error: return "a CUDA call failed";
  }
  return "a status that cudec does not return";
}

} // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

} // namespace cudec::nvcomp
