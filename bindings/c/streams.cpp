// The C library's calls on LZ4 in host memory.
#include <cudec.h>

#include <cstdint>
#include <new>

#include "byte_formats.hpp"
#include "statuses.hpp"
#include "stream_ctx.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;

cudec_status cudec_lz4f_decompress(const void* frame, size_t frame_size, void* dst,
                                   size_t dst_capacity, size_t* bytes_written) {
  if (bytes_written == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  *bytes_written = 0;
  if (frame == nullptr || (dst == nullptr && dst_capacity != 0)) return CUDEC_ERR_INVALID_ARGUMENT;
  if (frame_size == 0) return CUDEC_ERR_CORRUPT_INPUT; // this call takes a frame, and that is none

  result outcome{};
  const status ran = stream_decoder<lz4_frame>{{}, {.memory_budget = SIZE_MAX}}.decode(
      chunks(&frame, &frame_size, 1), chunks(&dst, &dst_capacity, 1), &outcome, memory_space::host);
  if (ran != status::ok) return translate(ran, dialect::one_format);
  translate(outcome, dialect::one_format);
  *bytes_written = outcome.bytes;
  return static_cast<cudec_status>(outcome.status);
}

cudec_status cudec_stream_ctx_create(cudec_stream_ctx** ctx) {
  if (ctx == nullptr) return CUDEC_ERR_INVALID_ARGUMENT;
  *ctx = new (std::nothrow) cudec_stream_ctx;
  return translate(*ctx != nullptr ? status::ok : status::out_of_memory, dialect::one_format);
}

void cudec_stream_ctx_destroy(cudec_stream_ctx* ctx) { delete ctx; }

cudec_status cudec_lz4_decompress_stream_ctx(cudec_stream_ctx* ctx, const void* const* src_ptrs,
                                             const size_t* src_sizes, void* const* dst_ptrs,
                                             const size_t* dst_capacities, size_t count,
                                             cudec_mem_space dst_space,
                                             cudec_chunk_result* results) {
  if (ctx == nullptr || (count != 0 && results == nullptr)) return CUDEC_ERR_INVALID_ARGUMENT;
  return ctx->run(results, count, [&](result* array) {
    return ctx->blocks.decode(chunks(src_ptrs, src_sizes, count),
                              chunks(dst_ptrs, dst_capacities, count), array,
                              static_cast<memory_space>(dst_space));
  });
}

cudec_status cudec_lz4_decompress_stream(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_mem_space dst_space,
                                         cudec_chunk_result* results) {
  cudec_stream_ctx ctx;
  return cudec_lz4_decompress_stream_ctx(&ctx, src_ptrs, src_sizes, dst_ptrs, dst_capacities, count,
                                         dst_space, results);
}
