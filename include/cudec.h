/* cudec's C interface, in C99. It needs no CUDA header. Link with -lcudec. */
#ifndef CUDEC_H
#define CUDEC_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): it is C */

#define CUDEC_VERSION_MAJOR 0
#define CUDEC_VERSION_MINOR 1
#define CUDEC_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef enum cudec_status {
  CUDEC_OK = 0,
  CUDEC_ERR_INVALID_ARGUMENT = 1,
  CUDEC_ERR_CORRUPT_INPUT = 2,
  CUDEC_ERR_OUTPUT_TOO_SMALL = 3,
  CUDEC_ERR_CUDA = 4,
  CUDEC_ERR_NOT_IMPLEMENTED = 5, /* Reserved. */
  CUDEC_ERR_UNSUPPORTED = 6
} cudec_status;

/* Only the calls that take a format return it; the others say CUDEC_ERR_CUDA. It is no
 * enumerator, so that a switch over their statuses stays complete. */
#define CUDEC_ERR_OUT_OF_MEMORY ((cudec_status)7)

/* A cudaStream_t. */
typedef struct CUstream_st* cudec_stream_t;

/* The library's major version times 10,000, plus its minor times 100, plus its patch. */
int cudec_version(void);

/* The names of a status and of a cause, or "unknown". Never null, and never to be freed. */
const char* cudec_status_string(int32_t value);
const char* cudec_cause_string(int32_t value);

/* Batches in any format, in device memory */

typedef enum cudec_format {
  CUDEC_FORMAT_LZ4_BLOCK = 0,
  CUDEC_FORMAT_LZ4_FRAME = 1,
  CUDEC_FORMAT_LZ4_HADOOP = 2,
  CUDEC_FORMAT_SNAPPY = 3,
  CUDEC_FORMAT_SNAPPY_FRAMED = 4,
  CUDEC_FORMAT_SNAPPY_XERIAL = 5,
  CUDEC_FORMAT_SNAPPY_HADOOP = 6,
  CUDEC_FORMAT_DEFLATE = 7,
  CUDEC_FORMAT_ZLIB = 8,
  CUDEC_FORMAT_GZIP = 9,
  CUDEC_FORMAT_GDEFLATE = 10,
  CUDEC_FORMAT_GDEFLATE_TILES = 11,
  CUDEC_FORMAT_ZSTD = 12,
  CUDEC_FORMAT_MAX_ENUM = 0x7fffffff /* No format: it keeps the type at 32 bits. */
} cudec_format;

typedef struct cudec_result {
  int32_t status; /* A cudec_status. */
  int32_t cause;  /* The rule that was broken, or 0. */
  uint64_t bytes; /* The size of the output, or 0 on failure. */
} cudec_result;

/* A chunk that does not fill its output is corrupt. */
#define CUDEC_EXACT 1U
/* Decoded data is not held to its checksums. */
#define CUDEC_SKIP_CHECKSUMS 2U
/* An encoded LZ4 or Zstd frame ends with a checksum. It is the only flag for encoding. */
#define CUDEC_WRITE_CHECKSUM 4U

/* All zeros, like a null pointer to it, asks for the defaults. */
typedef struct cudec_options {
  const void* dictionary; /* On the device. To decode LZ4, Deflate, zlib and Zstd. */
  size_t dictionary_size;
  void* workspace; /* On the device, of the size that a query gives. Then nothing is allocated. */
  size_t workspace_size;
  size_t max_chunk_size; /* The largest decoded chunk, or 0 for 16 MiB. It only sizes scratch. */
  uint64_t flags;
} cudec_options;

/* Decodes src_sizes[i] bytes at src_ptrs[i] to at most dst_capacities[i] at dst_ptrs[i], and
 * reports in results[i]. It is asynchronous, and all arrays are on the device. The status covers
 * the launch only. An empty batch succeeds. */
cudec_status cudec_decode_batch(cudec_format format, const void* const* src_ptrs,
                                const size_t* src_sizes, void* const* dst_ptrs,
                                const size_t* dst_capacities, size_t count, cudec_result* results,
                                const cudec_options* options, cudec_stream_t stream);

/* Reports the size that each chunk decodes to. It is exact whenever decoding would succeed. */
cudec_status cudec_decoded_sizes(cudec_format format, const void* const* src_ptrs,
                                 const size_t* src_sizes, size_t count, cudec_result* results,
                                 const cudec_options* options, cudec_stream_t stream);

/* A workspace that is enough for either call on such a batch, given in decoded bytes. It needs no
 * GPU. */
cudec_status cudec_workspace_size(cudec_format format, size_t count, size_t max_chunk_size,
                                  size_t total_size, size_t* workspace_size);

/* Encodes, in the form of cudec_decode_batch. The formats are LZ4_BLOCK, LZ4_FRAME, SNAPPY and
 * ZSTD; for the rest, this and the next two calls say CUDEC_ERR_UNSUPPORTED. Any capacity is safe.
 */
cudec_status cudec_encode_batch(cudec_format format, const void* const* src_ptrs,
                                const size_t* src_sizes, void* const* dst_ptrs,
                                const size_t* dst_capacities, size_t count, cudec_result* results,
                                const cudec_options* options, cudec_stream_t stream);

/* A capacity that is enough for any input of that size. It needs no GPU. */
cudec_status cudec_max_encoded_size(cudec_format format, size_t size, size_t* capacity);

/* As cudec_workspace_size, for encoding. */
cudec_status cudec_encode_workspace_size(cudec_format format, size_t count, size_t max_chunk_size,
                                         size_t total_size, size_t* workspace_size);

/* Gathers the results[i].bytes bytes that a batch wrote to each of ptrs into packed, and writes the
 * count + 1 offsets. Bytes past the capacity are left out, and offsets[count] is then above it. It
 * is asynchronous, and all arrays are on the device. */
cudec_status cudec_pack(const void* const* ptrs, const size_t* capacities, size_t count,
                        const cudec_result* results, void* packed, size_t packed_capacity,
                        size_t* offsets, cudec_stream_t stream);

/* Calls for one format each, with the names and types of the library iderex/cudec */

typedef struct cudec_chunk_result {
  int32_t status;    /* A cudec_status. */
  uint32_t reserved; /* Zero. */
  uint64_t bytes_written;
} cudec_chunk_result;

typedef enum cudec_mem_space { CUDEC_MEM_HOST = 0, CUDEC_MEM_DEVICE = 1 } cudec_mem_space;

/* As cudec_decode_batch on LZ4 blocks, raw Snappy, GDeflate pages and Zstd frames. But results must
 * be aligned to 16 bytes, an empty batch is an invalid argument, and a frame that needs a
 * dictionary is CUDEC_ERR_UNSUPPORTED. */
cudec_status cudec_lz4_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                        void* const* dst_ptrs, const size_t* dst_capacities,
                                        size_t count, cudec_chunk_result* results,
                                        cudec_stream_t stream);
cudec_status cudec_snappy_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                           void* const* dst_ptrs, const size_t* dst_capacities,
                                           size_t count, cudec_chunk_result* results,
                                           cudec_stream_t stream);
cudec_status cudec_gdeflate_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                             void* const* dst_ptrs, const size_t* dst_capacities,
                                             size_t count, cudec_chunk_result* results,
                                             cudec_stream_t stream);
cudec_status cudec_zstd_decompress_batch(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_chunk_result* results,
                                         cudec_stream_t stream);

/* Decodes an LZ4 frame from host memory to host memory, on the GPU, and waits for it. On failure,
 * *bytes_written is 0. */
cudec_status cudec_lz4f_decompress(const void* frame, size_t frame_size, void* dst,
                                   size_t dst_capacity, size_t* bytes_written);

/* Keeps its buffers between calls, and serves one thread at a time. After a CUDA fault it only
 * fails. Running out of memory is no fault. */
typedef struct cudec_stream_ctx cudec_stream_ctx;

cudec_status cudec_stream_ctx_create(cudec_stream_ctx** ctx);

/* ctx may be null. */
void cudec_stream_ctx_destroy(cudec_stream_ctx* ctx);

/* Decodes LZ4 blocks from host memory to dst_space, and waits for them. The arrays and the results
 * are on the host. Returns CUDEC_ERR_CUDA if a CUDA call failed, and then all results say so too.
 * Otherwise it returns the status of the first chunk that failed, if any. */
cudec_status cudec_lz4_decompress_stream_ctx(cudec_stream_ctx* ctx, const void* const* src_ptrs,
                                             const size_t* src_sizes, void* const* dst_ptrs,
                                             const size_t* dst_capacities, size_t count,
                                             cudec_mem_space dst_space,
                                             cudec_chunk_result* results);

/* The same, with a context of its own. */
cudec_status cudec_lz4_decompress_stream(const void* const* src_ptrs, const size_t* src_sizes,
                                         void* const* dst_ptrs, const size_t* dst_capacities,
                                         size_t count, cudec_mem_space dst_space,
                                         cudec_chunk_result* results);

/* Reads the header and the table of a GDeflate tile stream in host memory. It needs no GPU. On
 * failure, both numbers are 0. */
cudec_status cudec_gdeflate_tilestream_info(const void* stream, size_t stream_size,
                                            size_t* tile_count, size_t* uncompressed_size);

/* Decodes such a stream to dst_space, and waits for it. tile_results is on the host, and needs room
 * for every tile. The status is as for LZ4 blocks, and on failure *bytes_written is 0. A bad table
 * or too small a capacity is refused first, and leaves tile_results as it was. */
cudec_status cudec_gdeflate_tilestream_decompress_ctx(
    cudec_stream_ctx* ctx, const void* stream, size_t stream_size, void* dst, size_t dst_capacity,
    cudec_mem_space dst_space, cudec_chunk_result* tile_results, size_t tile_results_capacity,
    size_t* bytes_written);

/* The same, with a context of its own. */
cudec_status cudec_gdeflate_tilestream_decompress(const void* stream, size_t stream_size, void* dst,
                                                  size_t dst_capacity, cudec_mem_space dst_space,
                                                  cudec_chunk_result* tile_results,
                                                  size_t tile_results_capacity,
                                                  size_t* bytes_written);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
