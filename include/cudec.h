/* cudec's C interface, in C99. It needs no CUDA header. Link with -lcudec. */
#ifndef CUDEC_H
#define CUDEC_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(modernize-*,performance-*,readability-identifier-naming): it is C */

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

/* The calls for one format say CUDEC_ERR_CUDA instead. It is no enumerator, so that a switch over
 * their statuses stays complete. */
#define CUDEC_ERR_OUT_OF_MEMORY ((cudec_status)7)

/* A cudaStream_t, or with AMD's HIP a hipStream_t. */
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
typedef struct ihipStream_t* cudec_stream_t;
#else
typedef struct CUstream_st* cudec_stream_t;
#endif

/* In place of the stream of a call with a codec or a schema: it then runs on the calling thread,
 * over host memory, and needs no GPU. */
#define CUDEC_ON_HOST ((cudec_stream_t)UINTPTR_MAX)

/* The library's major version times 10,000, plus its minor times 100, plus its patch. */
int cudec_version(void);

/* The names of a status and of a cause, or "unknown". Never null, and never to be freed. */
const char* cudec_status_string(int32_t value);
const char* cudec_cause_string(int32_t value);

/* Why the calling thread's last call with a codec or a schema failed. It lasts until its next call.
 */
const char* cudec_last_error(void);

/* Batches in a format, in device memory */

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
/* An encoded LZ4 or Zstd frame ends with a checksum. */
#define CUDEC_WRITE_CHECKSUM 4U
/* A cudec_codec encodes with its dictionary, which decoding then needs. */
#define CUDEC_USE_DICTIONARY 8U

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

/* Encodes, in the form of cudec_decode_batch, at the default level. Any capacity is safe. */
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

/* Any codec or chain, through a handle
 *
 * A struct that begins with struct_size may grow. Fill it with zeros, which ask for the defaults,
 * and set that member to its sizeof. */

/* It is constant, so threads may share one. */
typedef struct cudec_codec cudec_codec;

#define CUDEC_MAX_LEVEL 9
/* The level that looks for no matches, in Zstd and the Deflate family. */
#define CUDEC_ENTROPY_ONLY (-2)

typedef struct cudec_codec_options {
  size_t struct_size;
  const void* dictionary; /* On the host. The codec keeps a copy. */
  size_t dictionary_size;
  uint64_t flags; /* CUDEC_SKIP_CHECKSUMS, CUDEC_WRITE_CHECKSUM and CUDEC_USE_DICTIONARY. */
  int64_t level;  /* Of encoding: from 1, the fastest, to CUDEC_MAX_LEVEL. 0 stands for 1. */
} cudec_codec_options;

/* A description lists up to 8 stages in the order of encoding, as in "delta:u32,shuffle:4,zstd".
 * options may be null. It needs no GPU. On failure, *codec is null. */
cudec_status cudec_codec_create(const char* description, const cudec_codec_options* options,
                                cudec_codec** codec);

/* The stages that a description may name, as text for a user. */
const char* cudec_codec_choices(void);

/* The description of the format that a stream's first 16 bytes show, "zip" for an archive, or null.
 * If it is from a file, the suffix of its name may tell instead. name may be null. */
const char* cudec_codec_recognize(const void* start, size_t size, const char* name);

/* Makes a codec that gives chunk i of a batch to codecs[choices[i]]. They need not outlive it. */
cudec_status cudec_codec_one_of(const cudec_codec* const* codecs, uint32_t count,
                                cudec_codec** codec);

/* codec may be null. If it has a dictionary, streams must have run its calls. */
void cudec_codec_destroy(cudec_codec* codec);

#define CUDEC_ENCODES 1U
#define CUDEC_TAKES_DICTIONARY 2U

/* Those of the two that hold for it. */
uint64_t cudec_codec_abilities(const cudec_codec* codec);

/* Copies size bytes, from offset on, of the input that src stands for. Several threads call it at
 * once. Any result but 0 ends the batch's call, as an invalid argument. */
typedef int (*cudec_reader)(void* context, const void* src, size_t offset, void* to, size_t size);

/* The struct is on the host. Its arrays, their chunks and the workspace are where the call runs. */
typedef struct cudec_batch {
  size_t struct_size;
  size_t count;
  const void* const* src_ptrs;
  const size_t* src_sizes;
  void* const* dst_ptrs; /* A size query ignores this and the next. */
  const size_t* dst_capacities;
  cudec_result* results;
  const uint32_t* choices; /* For a codec from cudec_codec_one_of, and else null. */
  size_t max_chunk_size;   /* The largest decoded chunk, or 0 for 16 MiB. It only sizes scratch. */
  void* workspace;         /* Of the size that a query gives. Then a stream allocates nothing. */
  size_t workspace_size;
  uint64_t flags;    /* CUDEC_EXACT, to decode. */
  cudec_reader read; /* Only with a cudec_stream_ctx. src_ptrs then hold any pointers but null. */
  void* read_context;
} cudec_batch;

/* As cudec_decode_batch, cudec_decoded_sizes and cudec_encode_batch, on a stream or CUDEC_ON_HOST.
 *
 * Two kinds of call wait for their stream: the first on a device that decodes with a dictionary,
 * which a graph cannot capture; and one of a chain that keeps data between stages, if
 * max_chunk_size allows for over 2 GiB of that. */
cudec_status cudec_codec_decode(const cudec_codec* codec, const cudec_batch* batch,
                                cudec_stream_t stream);
cudec_status cudec_codec_decoded_sizes(const cudec_codec* codec, const cudec_batch* batch,
                                       cudec_stream_t stream);
cudec_status cudec_codec_encode(const cudec_codec* codec, const cudec_batch* batch,
                                cudec_stream_t stream);

/* As the calls of these names that take a format. They need no GPU. */
cudec_status cudec_codec_max_encoded_size(const cudec_codec* codec, size_t size, size_t* capacity);
cudec_status cudec_codec_workspace_size(const cudec_codec* codec, size_t count,
                                        size_t max_chunk_size, size_t* workspace_size);
cudec_status cudec_codec_encode_workspace_size(const cudec_codec* codec, size_t count,
                                               size_t max_chunk_size, size_t* workspace_size);

/* Makes a context that holds at most so much device memory, and as much pinned memory. A chunk that
 * needs more by itself fails with the cause over_budget. */
cudec_status cudec_stream_ctx_create_with_budget(size_t memory_budget, cudec_stream_ctx** ctx);

/* Decode or measure a batch on the GPU, and wait for it. Its arrays and inputs are on the host, and
 * its outputs in dst_space. They ignore its workspace and max_chunk_size. */
cudec_status cudec_codec_stream_decode(const cudec_codec* codec, cudec_stream_ctx* ctx,
                                       const cudec_batch* batch, cudec_mem_space dst_space);
cudec_status cudec_codec_stream_decoded_sizes(const cudec_codec* codec, cudec_stream_ctx* ctx,
                                              const cudec_batch* batch);

/* A budget that is enough to decode one such chunk. It needs no GPU. */
cudec_status cudec_codec_stream_budget(const cudec_codec* codec, size_t src_size,
                                       size_t dst_capacity, size_t* memory_budget);

/* One stream of any length, a step at a time: deflate, zlib, gzip or zstd */

/* Copies up to size bytes of the input to `to`, and returns their number: 0 at its end, and -1
 * after a failure, which is then an invalid argument. */
typedef ptrdiff_t (*cudec_source)(void* context, void* to, size_t size);

/* It serves one thread at a time, on the device that was current when it was made. */
typedef struct cudec_stepwise cudec_stepwise;

/* Its memory lasts until the decoder's next call. */
typedef struct cudec_step {
  const void* data;
  size_t size;        /* 0 at the end, and after a failure. */
  int32_t cause;      /* The rule that was broken, or 0. */
  size_t needed_size; /* With over_budget: a budget that is enough for this frame. */
  uint64_t consumed;  /* Of the input, so far. */
  const void* unread; /* The input after that, as far as the source has given it. */
  size_t unread_size;
} cudec_step;

/* For another codec, or a chain, it says CUDEC_ERR_UNSUPPORTED. The codec need not outlive the
 * decoder. It runs on a stream, and leaves its steps in dst_space, or else runs CUDEC_ON_HOST. It
 * holds at most memory_budget there, or 4 GiB for 0. On failure, *decoder is null. */
cudec_status cudec_stepwise_create(const cudec_codec* codec, cudec_source read, void* context,
                                   size_t memory_budget, cudec_mem_space dst_space,
                                   cudec_stream_t stream, cudec_stepwise** decoder);

/* Waits for the next step. The output is only known to be right once a step is CUDEC_OK and empty.
 * After a failure, each call gives the same. */
cudec_status cudec_stepwise_next(cudec_stepwise* decoder, cudec_step* step);

/* decoder may be null. */
void cudec_stepwise_destroy(cudec_stepwise* decoder);

/* Protobuf messages, to Arrow columns */

struct ArrowSchema;
struct ArrowDeviceArray;

/* A message type, compiled. It is constant, so threads may share one. */
typedef struct cudec_protobuf_schema cudec_protobuf_schema;

#define CUDEC_PROTOBUF_ENUMS_AS_NAMES 1U
#define CUDEC_PROTOBUF_FILL_DEFAULTS 2U
#define CUDEC_PROTOBUF_CHECK_ALL_STRINGS 4U
#define CUDEC_PROTOBUF_LARGE_OFFSETS 8U
#define CUDEC_PROTOBUF_BYTES_AND_MAPS_AS_LISTS 16U

/* As cudec::protobuf::schema_options. */
typedef struct cudec_protobuf_options {
  size_t struct_size;
  const char* const* fields; /* The paths to keep, or none to keep all. */
  size_t field_count;
  uint32_t max_recursion;
  uint64_t flags; /* The five above. */
} cudec_protobuf_options;

/* From a binary FileDescriptorSet and a type's full name. options may be null. It needs no GPU. On
 * failure, *schema is null. */
cudec_status cudec_protobuf_schema_create(const void* descriptor_set, size_t size, const char* root,
                                          const cudec_protobuf_options* options,
                                          cudec_protobuf_schema** schema);

/* schema may be null. Its arrays and types may outlive it. */
void cudec_protobuf_schema_destroy(cudec_protobuf_schema* schema);

/* The struct type of its arrays, which the caller releases. */
cudec_status cudec_protobuf_schema_to_arrow(const cudec_protobuf_schema* schema,
                                            struct ArrowSchema* type);

/* A bad row becomes null, and the call succeeds. */
#define CUDEC_PROTOBUF_NULL_BAD_ROWS 32U
/* Each row begins with a zero, a schema's ID, and the message indexes of the root type. */
#define CUDEC_PROTOBUF_CONFLUENT_HEADER 64U

/* As cudec::protobuf::decode_options. The rows are in data, if there are count + 1 offsets of
 * either width, and else at src_ptrs. The arrays are where the call runs. */
typedef struct cudec_protobuf_batch {
  size_t struct_size;
  size_t count;
  const void* const* src_ptrs;
  const size_t* src_sizes;
  const void* data;
  const int32_t* offsets;
  const int64_t* large_offsets;
  const uint8_t* validity; /* May be null, as may results and schema_ids. */
  size_t validity_offset;
  cudec_result* results;
  int32_t* schema_ids;
  size_t memory_budget; /* Or 0 for none. */
  uint64_t flags;       /* The two above. */
} cudec_protobuf_batch;

typedef struct cudec_protobuf_outcome {
  int32_t cause; /* The first bad row's, size_limit for a column, or over_budget. */
  size_t bad_rows;
  size_t first_bad_row;
  size_t needed_size; /* With over_budget: the budget that would take it further. */
} cudec_protobuf_outcome;

/* Decodes to one struct array, on a stream or CUDEC_ON_HOST, and waits for it. The caller releases
 * the array, which the stream must outlive. On failure it is left released. outcome may be null. */
cudec_status cudec_protobuf_decode(const cudec_protobuf_schema* schema,
                                   const cudec_protobuf_batch* batch,
                                   struct ArrowDeviceArray* array, cudec_protobuf_outcome* outcome,
                                   cudec_stream_t stream);

/* Parquet's column chunks, to Arrow columns */

#define CUDEC_PARQUET_ENCRYPTED 1
#define CUDEC_PARQUET_IN_OTHER_FILE 2

/* What a file's footer says of a column chunk. */
typedef struct cudec_parquet_location {
  int64_t offset;
  int64_t size;
  int64_t uncompressed_size;
  int64_t num_values;
  int32_t codec;
  int32_t storage; /* 0, or one of the two above. The rest is then 0. */
} cudec_parquet_location;

/* Reads the FileMetaData before a file's last 8 bytes, on the host. It fills in the rows of each
 * group, and a location for each leaf of each group. Other counts than the footer's are corrupt. */
cudec_status cudec_parquet_locate_chunks(const void* footer, size_t size, size_t row_group_count,
                                         size_t leaf_count, int64_t* rows,
                                         cudec_parquet_location* locations);

/* Which leaves of a file become which columns. It is constant, so threads may share one. */
typedef struct cudec_parquet_schema cudec_parquet_schema;

/* A column of the file's schema that holds values. */
typedef struct cudec_parquet_leaf {
  int32_t type; /* As Type in parquet.thrift. */
  int32_t type_length;
  int32_t max_definition_level;
  int32_t max_repetition_level;
} cudec_parquet_leaf;

/* type is the struct of the columns to read, and stays the caller's. There is a leaf for each of
 * its fields with no children, depth first. It needs no GPU. For a column that cannot be read it
 * says CUDEC_ERR_UNSUPPORTED. On failure, *schema is null. */
cudec_status cudec_parquet_schema_create(const struct ArrowSchema* type,
                                         const cudec_parquet_leaf* leaves, size_t leaf_count,
                                         cudec_parquet_schema** schema);

/* schema may be null. Its arrays may outlive it. */
void cudec_parquet_schema_destroy(cudec_parquet_schema* schema);

/* One leaf's pages in one row group. */
typedef struct cudec_parquet_chunk {
  const void* data; /* Where the call runs. */
  size_t size;
  int64_t num_values;
  int32_t codec; /* As CompressionCodec in parquet.thrift. */
} cudec_parquet_chunk;

/* Both arrays are on the host. */
typedef struct cudec_parquet_batch {
  size_t struct_size;
  size_t row_group_count;
  const int64_t* rows;               /* Of each group. */
  const cudec_parquet_chunk* chunks; /* One for each leaf, for one group after another. */
  size_t memory_budget;              /* Or 0 for 16 GiB. */
  uint64_t flags;                    /* CUDEC_SKIP_CHECKSUMS. */
} cudec_parquet_batch;

/* As cudec::parquet::outcome. Its strings last until the thread's next such call. */
typedef struct cudec_parquet_outcome {
  int32_t cause;
  const char* column;  /* Empty if the fault has none, as the next is. */
  const char* refused; /* What is not supported. */
  size_t row_group;    /* SIZE_MAX if the fault has none, as the next is. */
  size_t page;
  size_t needed_size; /* With over_budget: the budget that would take it further. */
} cudec_parquet_outcome;

/* Reads to one array of the schema's type, on a stream or CUDEC_ON_HOST, and waits for it. The
 * caller releases the array, which the stream must outlive. On failure it is left released. outcome
 * may be null. */
cudec_status cudec_parquet_read(const cudec_parquet_schema* schema,
                                const cudec_parquet_batch* batch, struct ArrowDeviceArray* array,
                                cudec_parquet_outcome* outcome, cudec_stream_t stream);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,performance-*,readability-identifier-naming) */

#endif
