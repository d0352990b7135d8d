#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/formats/deflate.hpp>
#include <cudec/formats/gdeflate.hpp>
#include <cudec/formats/gzip.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/formats/zstd.hpp>
#include <memory>
#include <new>

#include "calls.hpp"

namespace cudec::nvcomp {
namespace {

using detail::stream_executor;

constexpr std::size_t temp_alignment = 16;

/// Of the temporary buffer, before the workspace: the results, and a compressor's capacities.
constexpr std::size_t array_bytes(std::size_t count) noexcept {
  return detail::saturating_multiply(count, sizeof(cudec_result) + sizeof(std::size_t));
}

status status_of(cudec_status ran) noexcept {
  switch (ran) {
    case CUDEC_OK: return status::success;
    case CUDEC_ERR_INVALID_ARGUMENT: return status::invalid_value;
    case CUDEC_ERR_UNSUPPORTED: return status::not_supported;
    default: return status::cuda_error;
  }
}

const char* description_of(cudec_format format) noexcept {
  switch (format) {
    case CUDEC_FORMAT_LZ4_BLOCK: return "lz4-block";
    case CUDEC_FORMAT_SNAPPY: return "snappy-raw";
    case CUDEC_FORMAT_ZSTD: return "zstd";
    case CUDEC_FORMAT_DEFLATE: return "deflate";
    case CUDEC_FORMAT_GZIP: return "gzip";
    default: return "gdeflate-page";
  }
}

CUDEC_HOST_DEVICE std::size_t bound_of(cudec_format format, std::size_t bytes) noexcept {
  switch (format) {
    case CUDEC_FORMAT_LZ4_BLOCK: return max_encoded_bytes(lz4_block{}, bytes);
    case CUDEC_FORMAT_SNAPPY: return max_encoded_bytes(snappy{}, bytes);
    case CUDEC_FORMAT_ZSTD: return max_encoded_bytes(zstd{}, bytes);
    case CUDEC_FORMAT_DEFLATE: return max_encoded_bytes(deflate{}, bytes);
    case CUDEC_FORMAT_GZIP: return max_encoded_bytes(gzip{}, bytes);
    default: return max_encoded_bytes(gdeflate{}, bytes);
  }
}

/// The status of `call(codec)`.
template <class Call>
status with_codec(method how, Call call) noexcept {
  const cudec_codec_options options{sizeof options, nullptr, 0, 0, how.level};
  cudec_codec* codec = nullptr;
  cudec_status ran = cudec_codec_create(description_of(how.format), &options, &codec);
  if (ran == CUDEC_OK) ran = call(codec);
  cudec_codec_destroy(codec);
  return status_of(ran);
}

template <class Step>
status for_each_chunk(std::size_t count, cudec_stream_t stream, const Step& step) noexcept {
  if (stream == CUDEC_ON_HOST) {
    for (std::size_t i = 0; i < count; ++i) step(i);
    return status::success;
  }
  stream_executor gpu{stream};
  detail::for_each_item(gpu, count, step);
  return gpu.ok() ? status::success : status::cuda_error;
}

/// A chunk above the stated size gets no more room than one of that size.
struct set_capacity {
  cudec_format format;
  const std::size_t* sizes;
  std::size_t max_chunk_bytes;
  std::size_t* capacities;

  CUDEC_HOST_DEVICE void operator()(std::size_t i) const noexcept {
    capacities[i] = bound_of(format, detail::min(sizes[i], max_chunk_bytes));
  }
};

struct split_result {
  batch chunks;
  cudec_result* results;
  status failure;

  CUDEC_HOST_DEVICE void operator()(std::size_t i) const noexcept {
    const cudec_result outcome = results[i];
    if (chunks.output_sizes != nullptr) chunks.output_sizes[i] = outcome.bytes;
    if (chunks.statuses == nullptr) return;
    const bool is_too_large = outcome.cause == static_cast<std::int32_t>(cause::size_limit) &&
                              failure == status::cannot_compress;
    const status broken = is_too_large ? status::chunk_too_large : failure;
    chunks.statuses[i] = outcome.status == CUDEC_OK ? status::success : broken;
  }
};

struct set_success {
  status* statuses;

  CUDEC_HOST_DEVICE void operator()(std::size_t i) const noexcept { statuses[i] = status::success; }
};

/// The C library's batch, with no capacities.
cudec_batch batch_of(const batch& chunks) noexcept {
  cudec_batch made{};
  made.struct_size = sizeof made;
  made.count = chunks.count;
  made.src_ptrs = chunks.inputs;
  made.src_sizes = chunks.input_sizes;
  made.dst_ptrs = chunks.outputs;
  made.results = results_in(chunks.temp);
  return made;
}

/// Gives `made` the rest of the temporary buffer. Returns false if that is too small for anything.
bool lend_workspace(const batch& chunks, cudec_batch& made) noexcept {
  const std::size_t used = detail::saturating_add(temp_alignment, array_bytes(chunks.count));
  if (chunks.temp == nullptr || chunks.temp_bytes <= used) return false;
  made.workspace = static_cast<char*>(chunks.temp) + used;
  made.workspace_size = chunks.temp_bytes - used;
  return true;
}

/// Never 0 for the workspace, which would let the call allocate.
std::size_t temp_bytes_for(std::size_t count, std::size_t workspace) noexcept {
  return detail::saturating_add(detail::saturating_add(temp_alignment + 1, array_bytes(count)),
                                workspace);
}

template <class Call>
status run(method how, const batch& chunks, const cudec_batch& made, status failure,
           Call call) noexcept {
  const status ran =
      with_codec(how, [&](const cudec_codec* codec) { return call(codec, &made, chunks.stream); });
  if (ran != status::success) return ran;
  return for_each_chunk(chunks.count, chunks.stream, split_result{chunks, made.results, failure});
}

} // namespace

cudec_result* results_in(void* temp) noexcept {
  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(temp)) % temp_alignment;
  return reinterpret_cast<cudec_result*>(static_cast<char*>(temp) + skipped);
}

status max_compressed_bytes(method how, std::size_t bytes, std::size_t* bound) noexcept {
  if (bound == nullptr) return status::invalid_value;
  *bound = bound_of(how.format, bytes);
  return *bound == SIZE_MAX ? status::chunk_too_large : status::success;
}

status compress_temp_bytes(method how, shape largest, std::size_t* bytes) noexcept {
  if (bytes == nullptr) return status::invalid_value;
  std::size_t workspace = 0;
  const status asked = with_codec(how, [&](const cudec_codec* codec) {
    return cudec_codec_encode_workspace_size(codec, largest.count, largest.max_chunk_bytes,
                                             &workspace);
  });
  *bytes = temp_bytes_for(largest.count, workspace);
  return asked;
}

status decompress_temp_bytes(cudec_format format, shape largest, std::size_t* bytes) noexcept {
  if (bytes == nullptr) return status::invalid_value;
  std::size_t workspace = 0;
  const cudec_status asked =
      cudec_workspace_size(format, largest.count, largest.max_chunk_bytes,
                           largest.total_bytes != 0 ? largest.total_bytes : SIZE_MAX, &workspace);
  *bytes = temp_bytes_for(largest.count, workspace);
  return status_of(asked);
}

status compress(method how, const batch& chunks, std::size_t max_chunk_bytes) noexcept {
  if (chunks.count == 0) return status::success;
  cudec_batch made = batch_of(chunks);
  if (!lend_workspace(chunks, made) || chunks.input_sizes == nullptr ||
      chunks.output_sizes == nullptr)
    return status::invalid_value;
  auto* const capacities = reinterpret_cast<std::size_t*>(made.results + chunks.count);
  made.dst_capacities = capacities;
  made.max_chunk_size = max_chunk_bytes;
  const status set =
      for_each_chunk(chunks.count, chunks.stream,
                     set_capacity{how.format, chunks.input_sizes, max_chunk_bytes, capacities});
  if (set != status::success) return set;
  return run(how, chunks, made, status::cannot_compress, cudec_codec_encode);
}

status decompress(cudec_format format, const batch& chunks,
                  const std::size_t* capacities) noexcept {
  if (chunks.count == 0) return status::success;
  cudec_batch made = batch_of(chunks);
  if (!lend_workspace(chunks, made)) return status::invalid_value;
  made.dst_capacities = capacities;
  return run({format}, chunks, made, status::cannot_decompress, cudec_codec_decode);
}

status decompressed_sizes(cudec_format format, batch chunks) noexcept {
  if (chunks.count == 0) return status::success;
  if (chunks.output_sizes == nullptr) return status::invalid_value;
  const auto measure = [&](void* temp) {
    chunks.temp = temp;
    if (temp == nullptr) return status::cuda_error;
    return run({format}, chunks, batch_of(chunks), status::cannot_decompress,
               cudec_codec_decoded_sizes);
  };
  const std::size_t bytes = temp_bytes_for(chunks.count, 0);
  if (chunks.stream == CUDEC_ON_HOST)
    return measure(std::unique_ptr<char[]>{new (std::nothrow) char[bytes]}.get());
  stream_executor gpu{chunks.stream};
  const status ran = measure(gpu.allocate(bytes));
  if (chunks.temp != nullptr) gpu.release(chunks.temp);
  return ran;
}

status report_success(status* statuses, std::size_t count, cudec_stream_t stream) noexcept {
  if (statuses == nullptr || count == 0) return status::success;
  const status set = for_each_chunk(count, stream, set_success{statuses});
  if (set != status::success || stream == CUDEC_ON_HOST) return set;
  stream_executor gpu{stream};
  gpu.wait();
  return gpu.ok() ? status::success : status::cuda_error;
}

} // namespace cudec::nvcomp
