// The C library's calls on LZ4 in host memory.
#include <cudec.h>

#include <cstdint>

#include "description.hpp"
#include "errors.hpp"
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

  const auto input = chunks(&frame, &frame_size, 1);
  const auto output = chunks(&dst, &dst_capacity, 1);
  result outcome{};
  const cudec_status ran = guarded([&] {
    cudec_stream_ctx{}.run({stage_of(CUDEC_FORMAT_LZ4_FRAME),
                            {},
                            input_view{&input},
                            output_view{&output},
                            &outcome,
                            1,
                            destination_of(CUDEC_MEM_HOST)});
  });
  const cudec_status first = first_status(ran, &outcome, 1);
  *bytes_written = outcome.bytes;
  return first;
}

cudec_status cudec_lz4_decompress_stream_ctx(cudec_stream_ctx* ctx, const void* const* src_ptrs,
                                             const size_t* src_sizes, void* const* dst_ptrs,
                                             const size_t* dst_capacities, size_t count,
                                             cudec_mem_space dst_space,
                                             cudec_chunk_result* results) {
  const auto inputs = chunks(src_ptrs, src_sizes, count);
  const auto outputs = chunks(dst_ptrs, dst_capacities, count);
  if (ctx == nullptr || !inputs.valid() || !outputs.valid() || (count != 0 && results == nullptr))
    return CUDEC_ERR_INVALID_ARGUMENT;
  auto* const array = reinterpret_cast<result*>(results);
  const cudec_status ran = guarded([&] {
    ctx->run({stage_of(CUDEC_FORMAT_LZ4_BLOCK),
              {},
              input_view{&inputs},
              output_view{&outputs},
              array,
              count,
              destination_of(dst_space)});
  });
  return first_status(ran, array, count);
}

cudec_status cudec_lz4_decompress_stream(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_mem_space dst_space,
                                         cudec_chunk_result* results) {
  cudec_stream_ctx ctx;
  return cudec_lz4_decompress_stream_ctx(&ctx, src_ptrs, src_sizes, dst_ptrs, dst_capacities, count,
                                         dst_space, results);
}
