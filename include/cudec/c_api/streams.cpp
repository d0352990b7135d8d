// The C library's calls on host memory.
#include <cudec.h>

#include <algorithm>
#include <cstdint>
#include <cudec/c_api/byte_formats.hpp>
#include <cudec/c_api/statuses.hpp>
#include <new>

using namespace cudec;
using namespace cudec::detail::c_api;

namespace {

/// These calls state no budget, so they take a chunk of any size. Waves are bounded all the same.
constexpr stream_options any_size{.memory_budget = SIZE_MAX};

} // namespace

struct cudec_stream_ctx {
  stream_decoder<lz4_block> decoder{{}, any_size};
  bool has_fault = false;
};

cudec_status cudec_lz4f_decompress(const void* frame, size_t frame_size, void* dst,
                                   size_t dst_capacity, size_t* bytes_written) {
  if (bytes_written == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  *bytes_written = 0;
  if (frame == nullptr || (dst == nullptr && dst_capacity != 0)) return CUDEC_ERR_INVALID_ARGUMENT;
  if (frame_size == 0) return CUDEC_ERR_CORRUPT_INPUT; // this call takes a frame, and that is none

  result outcome{};
  const status ran = stream_decoder<lz4_frame>{{}, any_size}.decode(
      chunks(&frame, &frame_size, 1), chunks(&dst, &dst_capacity, 1), &outcome, memory_space::host);
  if (ran == status::ok) *bytes_written = outcome.bytes;
  return translate(ran == status::ok ? outcome.status : ran, dialect::lz4_only);
}

cudec_status cudec_stream_ctx_create(cudec_stream_ctx** ctx) {
  if (ctx == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  *ctx = new (std::nothrow) cudec_stream_ctx;
  return translate(*ctx != nullptr ? status::ok : status::out_of_memory, dialect::lz4_only);
}

void cudec_stream_ctx_destroy(cudec_stream_ctx* ctx) { delete ctx; }

cudec_status cudec_lz4_decompress_stream_ctx(cudec_stream_ctx* ctx, const void* const* src_ptrs,
                                             const size_t* src_sizes, void* const* dst_ptrs,
                                             const size_t* dst_capacities, size_t count,
                                             cudec_mem_space dst_space,
                                             cudec_chunk_result* results) {
  if (ctx == nullptr || (count != 0 && results == nullptr)) return CUDEC_ERR_INVALID_ARGUMENT;
  auto* const array = reinterpret_cast<result*>(results);
  const status ran = ctx->has_fault
                         ? status::cuda_error
                         : ctx->decoder.decode(chunks(src_ptrs, src_sizes, count),
                                               chunks(dst_ptrs, dst_capacities, count), array,
                                               static_cast<memory_space>(dst_space));
  if (ran == status::invalid_argument) return CUDEC_ERR_INVALID_ARGUMENT;
  if (ran != status::ok) {
    ctx->has_fault = ran == status::cuda_error;
    std::fill_n(array, count, result{status::cuda_error, cause::none, 0});
    return CUDEC_ERR_CUDA;
  }
  status first = status::ok;
  std::for_each_n(array, count, [&](result& outcome) {
    if (first == status::ok) first = outcome.status;
    translate(outcome, dialect::lz4_only);
  });
  return translate(first, dialect::lz4_only);
}

cudec_status cudec_lz4_decompress_stream(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_mem_space dst_space,
                                         cudec_chunk_result* results) {
  cudec_stream_ctx ctx;
  return cudec_lz4_decompress_stream_ctx(&ctx, src_ptrs, src_sizes, dst_ptrs, dst_capacities, count,
                                         dst_space, results);
}
