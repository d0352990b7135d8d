/* Uses every entry point of the C library. With an argument, it expects to find no GPU. */
#include <cudec.h>
#ifdef CUDART_VERSION
#error cudec.h must need no CUDA header
#endif
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { skipped = 4, chunks = 3, room = 32 };

static const unsigned char block[] = {0x20, 'o', 'k'};
static const unsigned char frame[] = {0x04, 0x22, 0x4d, 0x18, 0x60, 0x40, 0x82, 3, 0,
                                      0,    0,    0x20, 'o',  'k',  0,    0,    0, 0};

/* One good block, one that is cut short, and one with too little room. */
static const void* const sources[chunks] = {block, block, block};
static const size_t sizes[chunks] = {3, 2, 3};
static const size_t capacities[chunks] = {room, room, 1};

/* It must compile, as a program written for iderex/cudec does, with no default. */
static int is_failure(cudec_status status) {
  switch (status) {
    case CUDEC_OK: return 0;
    case CUDEC_ERR_INVALID_ARGUMENT:
    case CUDEC_ERR_CORRUPT_INPUT:
    case CUDEC_ERR_OUTPUT_TOO_SMALL:
    case CUDEC_ERR_CUDA:
    case CUDEC_ERR_NOT_IMPLEMENTED:
    case CUDEC_ERR_UNSUPPORTED: break;
  }
  return 1;
}

static void test_names(void) {
  static const char* const names[] = {
      "ok",         "invalid_argument", "corrupt_input", "output_too_small",
      "cuda_error", "not_implemented",  "unsupported",   "out_of_memory",
      "unknown"};
  CHECK(cudec_version() == PACKAGE_VERSION);
  for (int32_t i = 0; i < 9; ++i) CHECK(strcmp(cudec_status_string(i), names[i]) == 0);
  CHECK(strcmp(cudec_cause_string(4), "truncated") == 0);
  CHECK(strcmp(cudec_cause_string(-1), "unknown") == 0);
}

static void test_arguments(void) {
  const cudec_status invalid = CUDEC_ERR_INVALID_ARGUMENT;
  char text[room];
  void* const outputs[chunks] = {text, text, text};
  cudec_result* const results = malloc(4 * sizeof(cudec_result));
  cudec_chunk_result* const old = (cudec_chunk_result*)results;
  cudec_options options = {0};
  size_t size = 0;

  for (int format = CUDEC_FORMAT_LZ4_BLOCK; format <= CUDEC_FORMAT_ZSTD; ++format) {
    CHECK(!is_failure(cudec_workspace_size((cudec_format)format, 10, 100, 1000, &size)) &&
          size > 0);
    CHECK(cudec_decode_batch((cudec_format)format, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL) ==
          CUDEC_OK);
  }
  CHECK(cudec_workspace_size(CUDEC_FORMAT_MAX_ENUM, 1, 1, 1, &size) == invalid);
  CHECK(cudec_workspace_size(CUDEC_FORMAT_GZIP, 1, 1, 1, NULL) == invalid);
  CHECK(cudec_decoded_sizes(CUDEC_FORMAT_GZIP, sources, NULL, 1, results, NULL, NULL) == invalid);
  options.flags = 4;
  CHECK(cudec_decoded_sizes(CUDEC_FORMAT_GZIP, sources, sizes, 1, results, &options, NULL) ==
        invalid);
  options = (cudec_options){.dictionary = block, .dictionary_size = 3};
  CHECK(cudec_decoded_sizes(CUDEC_FORMAT_GZIP, sources, sizes, 1, results, &options, NULL) ==
        invalid);

  CHECK(cudec_lz4_decompress_batch(sources, sizes, outputs, capacities, 0, old, NULL) == invalid);
  CHECK(cudec_lz4_decompress_batch(NULL, sizes, outputs, capacities, 1, old, NULL) == invalid);
  CHECK(cudec_lz4_decompress_batch(sources, sizes, outputs, capacities, 1, NULL, NULL) == invalid);
  CHECK(cudec_lz4_decompress_batch(sources, sizes, outputs, capacities, 1,
                                   (cudec_chunk_result*)&old->bytes_written, NULL) == invalid);
  CHECK(cudec_lz4f_decompress(frame, sizeof(frame), text, room, NULL) == invalid);
  CHECK(cudec_lz4f_decompress(NULL, 1, text, room, &size) == invalid && size == 0);
  CHECK(cudec_lz4_decompress_stream(NULL, NULL, NULL, NULL, 0, CUDEC_MEM_HOST, NULL) == CUDEC_OK);
  CHECK(cudec_lz4_decompress_stream(sources, sizes, outputs, capacities, 1, (cudec_mem_space)2,
                                    old) == invalid);
  CHECK(cudec_lz4_decompress_stream_ctx(NULL, sources, sizes, outputs, capacities, 1,
                                        CUDEC_MEM_HOST, old) == invalid);
  CHECK(cudec_stream_ctx_create(NULL) == invalid);
  cudec_stream_ctx_destroy(NULL);
  free(results);
}

static void test_encoding_arguments(void) {
  const cudec_format zstd = CUDEC_FORMAT_ZSTD;
  const cudec_options exact = {.flags = CUDEC_EXACT};
  const cudec_options primed = {.dictionary = block, .dictionary_size = 3};
  size_t size = 0;
  CHECK(cudec_max_encoded_size(CUDEC_FORMAT_LZ4_BLOCK, 255, &size) == CUDEC_OK && size == 272);
  CHECK(cudec_max_encoded_size(zstd, 1, NULL) == CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(cudec_max_encoded_size(CUDEC_FORMAT_GDEFLATE, 1, &size) == CUDEC_OK && size >= 132);
  CHECK(cudec_encode_workspace_size(zstd, 1, 1, 1, &size) == CUDEC_OK && size > 0);
  CHECK(cudec_encode_batch(zstd, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL) == CUDEC_OK);
  CHECK(cudec_encode_batch(zstd, NULL, NULL, NULL, NULL, 0, NULL, &exact, NULL) ==
        CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(cudec_encode_batch(zstd, NULL, NULL, NULL, NULL, 0, NULL, &primed, NULL) ==
        CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(cudec_encode_batch(CUDEC_FORMAT_GDEFLATE, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL) ==
        CUDEC_OK);
  CHECK(cudec_pack(NULL, NULL, 0, NULL, NULL, 0, NULL, NULL) == CUDEC_ERR_INVALID_ARGUMENT);
}

/* Two tiles that each hold "ok" in a stored block. The stream says that the first holds 64 KiB. */
enum { page_size = 136, table_size = 16 };
static unsigned char tiles[table_size + 2 * page_size] = {4, 0xfb,      2, 0, 9, 0,        0,
                                                          0, page_size, 0, 0, 0, page_size};

static void write_pages(void) {
  for (unsigned char* page = tiles + table_size; page != tiles + sizeof(tiles); page += page_size) {
    /* Lane 0 has the block's header, its length and a byte, and lane 1 the other byte. */
    const uint32_t first = 1U | 2U << 3 | (uint32_t)'o' << 19;
    memcpy(page, &first, sizeof(first));
    page[4] = 'k';
  }
}

static void test_tile_arguments(void) {
  char text[room];
  cudec_chunk_result results[2] = {{-1, 0, 0}};
  size_t count = 0;
  size_t size = 0;
  CHECK(cudec_gdeflate_tilestream_info(tiles, sizeof(tiles), &count, &size) == CUDEC_OK);
  CHECK(count == 2 && size == 65538);
  CHECK(cudec_gdeflate_tilestream_info(tiles, sizeof(tiles) - 1, &count, &size) ==
        CUDEC_ERR_CORRUPT_INPUT);
  CHECK(count == 0 && size == 0);
  CHECK(cudec_gdeflate_tilestream_info(NULL, 0, &count, &size) == CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(cudec_gdeflate_tilestream_decompress(tiles, sizeof(tiles), text, room, CUDEC_MEM_HOST,
                                             results, 2, &size) == CUDEC_ERR_OUTPUT_TOO_SMALL);
  CHECK(cudec_gdeflate_tilestream_decompress(tiles, sizeof(tiles), text, 65538, CUDEC_MEM_HOST,
                                             results, 1, &size) == CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(results[0].status == -1);
}

static void test_tiles(void) {
  static char text[65538];
  unsigned char one[12 + page_size] = {4, 0xfb, 1, 0, 9, 0, 0, 0, page_size};
  cudec_chunk_result results[2];
  size_t size = 1;
  CHECK(cudec_gdeflate_tilestream_decompress(tiles, sizeof(tiles), text, sizeof(text),
                                             CUDEC_MEM_HOST, results, 2,
                                             &size) == CUDEC_ERR_CORRUPT_INPUT);
  CHECK(size == 0 && results[0].status == CUDEC_ERR_CORRUPT_INPUT);
  CHECK(results[1].status == CUDEC_OK && memcmp(text + 65536, "ok", 2) == 0);
  memcpy(one + 12, tiles + table_size, page_size);
  CHECK(cudec_gdeflate_tilestream_decompress(one, sizeof(one), text + 9, room, CUDEC_MEM_HOST,
                                             results, 1, &size) == CUDEC_OK);
  CHECK(size == 2 && memcmp(text + 9, "ok", 2) == 0);
}

static void test_without_gpu(void) {
  char text[room];
  void* const output = text;
  size_t size = 1;
  cudec_chunk_result result = {0};
  cudec_stream_ctx* ctx = NULL;
  CHECK(cudec_lz4f_decompress(frame, sizeof(frame), text, room, &size) == CUDEC_ERR_CUDA &&
        size == 0);
  CHECK(cudec_stream_ctx_create(&ctx) == CUDEC_OK);
  CHECK(cudec_lz4_decompress_stream_ctx(ctx, sources, sizes, &output, capacities, 1, CUDEC_MEM_HOST,
                                        &result) == CUDEC_ERR_CUDA);
  CHECK(result.status == CUDEC_ERR_CUDA);
  /* After a fault, even an empty batch fails. */
  CHECK(cudec_lz4_decompress_stream_ctx(ctx, NULL, NULL, NULL, NULL, 0, CUDEC_MEM_HOST, NULL) ==
        CUDEC_ERR_CUDA);
  cudec_stream_ctx_destroy(ctx);
}

static void check_blocks(const cudec_chunk_result* results, const void* output) {
  const cudec_chunk_result expected[chunks] = {
      {CUDEC_OK, 0, 2}, {CUDEC_ERR_CORRUPT_INPUT, 0, 0}, {CUDEC_ERR_OUTPUT_TOO_SMALL, 0, 0}};
  cudec_chunk_result actual[chunks];
  char text[3];
  download(actual, results, sizeof(actual));
  download(text, output, sizeof(text));
  CHECK(memcmp(actual, expected, sizeof(actual)) == 0 && memcmp(text, "ok", 3) == 0);
}

static void test_host_memory(void) {
  char text[chunks][room] = {{0}};
  char* const on_device = upload(text, sizeof(text));
  void* const host_outputs[chunks] = {text[0], text[1], text[2]};
  void* const device_outputs[chunks] = {on_device, on_device + room, on_device + 2 * room};
  const size_t too_much = (size_t)1 << 46;
  cudec_chunk_result results[chunks];
  cudec_stream_ctx* ctx = NULL;
  size_t size = 0;

  CHECK(cudec_lz4_decompress_stream(sources, sizes, host_outputs, capacities, chunks,
                                    CUDEC_MEM_HOST, results) == CUDEC_ERR_CORRUPT_INPUT);
  check_blocks(results, text);
  CHECK(cudec_stream_ctx_create(&ctx) == CUDEC_OK);
  CHECK(cudec_lz4_decompress_stream_ctx(ctx, sources, sizes, host_outputs, &too_much, 1,
                                        CUDEC_MEM_HOST, results) == CUDEC_ERR_CUDA);
  CHECK(cudec_lz4_decompress_stream_ctx(ctx, sources, sizes, device_outputs, capacities, chunks,
                                        CUDEC_MEM_DEVICE, results) == CUDEC_ERR_CORRUPT_INPUT);
  check_blocks(results, on_device);
  cudec_stream_ctx_destroy(ctx);

  CHECK(cudec_lz4f_decompress(frame, sizeof(frame), text[2], room, &size) == CUDEC_OK);
  CHECK(size == 2 && memcmp(text[2], "ok", 2) == 0);
  CHECK(cudec_lz4f_decompress(frame, sizeof(frame), text, 1, &size) == CUDEC_ERR_OUTPUT_TOO_SMALL);
  CHECK(cudec_lz4f_decompress(frame, 9, text, room, &size) == CUDEC_ERR_CORRUPT_INPUT && size == 0);
}

static void test_blocks_on_device(void) {
  const char zeros[chunks * room] = {0};
  const void* const input = upload(block, sizeof(block));
  char* const output = upload(zeros, sizeof(zeros));
  const void* const inputs[chunks] = {input, input, input};
  void* const outputs[chunks] = {output, output + room, output + 2 * room};
  cudec_chunk_result* const results = upload(zeros, chunks * sizeof(cudec_chunk_result));
  cudaStream_t stream = NULL;
  CHECK(cudaStreamCreate(&stream) == cudaSuccess);
  CHECK(cudec_lz4_decompress_batch(upload(inputs, sizeof(inputs)), upload(sizes, sizeof(sizes)),
                                   upload(outputs, sizeof(outputs)),
                                   upload(capacities, sizeof(capacities)), chunks, results,
                                   stream) == CUDEC_OK);
  check_blocks(results, output);
}

typedef cudec_status batch_call(const void* const*, const size_t*, void* const*, const size_t*,
                                size_t, cudec_chunk_result*, cudec_stream_t);

/* Returns one chunk's status. If that is CUDEC_OK, the chunk must have decoded to "ok". */
static int32_t decompress(batch_call* call, const void* data, size_t size) {
  char text[room] = {0};
  const void* const input = upload(data, size);
  void* const output = upload(text, room);
  cudec_chunk_result outcome = {0};
  cudec_chunk_result* const result = upload(&outcome, sizeof(outcome));
  CHECK(call(upload(&input, sizeof(input)), upload(&size, sizeof(size)),
             upload(&output, sizeof(output)), upload(capacities, sizeof(size_t)), 1, result,
             NULL) == CUDEC_OK);
  download(&outcome, result, sizeof(outcome));
  download(text, output, room);
  CHECK(outcome.status != CUDEC_OK || (outcome.bytes_written == 2 && strcmp(text, "ok") == 0));
  return outcome.status;
}

static void test_calls_for_one_format(void) {
  CHECK(decompress(cudec_snappy_decompress_batch, "\2\4ok", 4) == CUDEC_OK);
  CHECK(decompress(cudec_gdeflate_decompress_batch, tiles + table_size, page_size) == CUDEC_OK);
  CHECK(decompress(cudec_zstd_decompress_batch, "\x28\xb5\x2f\xfd\x20\2\x11\0\0ok", 11) ==
        CUDEC_OK);
  CHECK(decompress(cudec_zstd_decompress_batch, "\x28\xb5\x2f\xfd\x21\7\2\x11\0\0ok", 12) ==
        CUDEC_ERR_UNSUPPORTED);
}

/* Decodes one chunk in a workspace. If that succeeds, it and the size query must match `text`. */
static cudec_result decode(cudec_format format, const char* data, size_t size,
                           cudec_options options, const char* text) {
  char bytes[room] = {0};
  const void* const input = upload(data, size);
  void* const output = upload(bytes, room);
  const void* const* const inputs = upload(&input, sizeof(input));
  const size_t* const input_sizes = upload(&size, sizeof(size));
  cudec_result outcomes[2] = {{0}};
  cudec_result* const results = upload(outcomes, sizeof(outcomes));
  CHECK(cudec_workspace_size(format, 1, 0, room, &options.workspace_size) == CUDEC_OK);
  CHECK(cudaMalloc(&options.workspace, options.workspace_size) == cudaSuccess);
  CHECK(cudec_decode_batch(format, inputs, input_sizes, upload(&output, sizeof(output)),
                           upload(capacities, sizeof(size_t)), 1, results, &options,
                           NULL) == CUDEC_OK);
  CHECK(cudec_decoded_sizes(format, inputs, input_sizes, 1, results + 1, &options, NULL) ==
        CUDEC_OK);
  download(outcomes, results, sizeof(outcomes));
  download(bytes, output, room);
  CHECK(cudaFree(options.workspace) == cudaSuccess);
  if (outcomes[0].status == CUDEC_OK) {
    CHECK(strcmp(bytes, text) == 0 && outcomes[0].bytes == strlen(text));
    CHECK(outcomes[1].status == CUDEC_OK && outcomes[1].bytes == outcomes[0].bytes);
  }
  return outcomes[0];
}

#define GIVES(format, data, options, text, name)                                                \
  CHECK(strcmp(cudec_cause_string(decode(format, data, sizeof(data) - 1, options, text).cause), \
               name) == 0)

static void test_formats_on_device(void) {
  const cudec_options usual = {0};
  const cudec_options exact = {.flags = CUDEC_EXACT};
  const cudec_options trusting = {.flags = CUDEC_SKIP_CHECKSUMS};
  const cudec_options primed = {.dictionary = upload("dict", 4), .dictionary_size = 4};
  GIVES(CUDEC_FORMAT_LZ4_BLOCK, "\x20ok", exact, "", "size_mismatch");
  GIVES(CUDEC_FORMAT_LZ4_BLOCK, "\0\4\0\x80ionaries", primed, "dictionaries", "none");
  GIVES(CUDEC_FORMAT_LZ4_FRAME, "\2\x21\x4c\x18\3\0\0\0\x20ok", usual, "ok", "none");
  GIVES(CUDEC_FORMAT_LZ4_HADOOP, "\0\0\0\2\0\0\0\3\x20ok", usual, "ok", "none");
  GIVES(CUDEC_FORMAT_SNAPPY, "\2\4ok", usual, "ok", "none");
  GIVES(CUDEC_FORMAT_SNAPPY_FRAMED, "\xff\6\0\0sNaPpY\1\6\0\0XXXXok", trusting, "ok", "none");
  GIVES(CUDEC_FORMAT_SNAPPY_FRAMED, "\xff\6\0\0sNaPpY\1\6\0\0XXXXok", usual, "",
        "checksum_mismatch");
  GIVES(CUDEC_FORMAT_SNAPPY_XERIAL, "\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\4\2\4ok", usual, "ok",
        "none");
  GIVES(CUDEC_FORMAT_SNAPPY_HADOOP, "\0\0\0\2\0\0\0\4\2\4ok", usual, "ok", "none");
  GIVES(CUDEC_FORMAT_DEFLATE, "\1\2\0\xfd\xffok", usual, "ok", "none");
  GIVES(CUDEC_FORMAT_ZLIB, "\x78\1\1\2\0\xfd\xffok\1\x4b\0\xdb", usual, "ok", "none");
  GIVES(CUDEC_FORMAT_GZIP, "\x1f\x8b\x08\0\0\0\0\0\0\3\1\2\0\xfd\xffokXXXX\2\0\0\0", trusting, "ok",
        "none");
  GIVES(CUDEC_FORMAT_GDEFLATE, "\1", usual, "", "truncated");
  GIVES(CUDEC_FORMAT_GDEFLATE_TILES, "\4\xfb\0\0\1\0\0\0", usual, "", "none");
  GIVES(CUDEC_FORMAT_ZSTD, "\x28\xb5\x2f\xfd\x20\2\x11\0\0ok", usual, "ok", "none");
  CHECK(decode(CUDEC_FORMAT_SNAPPY, "\x80\x80\x80\x80\x08", 5, usual, "").status ==
        CUDEC_ERR_UNSUPPORTED);
}

/* Encodes a text into enough room and into too little, packs both, and returns the packed size. */
static size_t round_trip(cudec_format format, uint64_t flags) {
  enum { ample = 100 };
  static const char text[] = "hohohohohohohohohohohohohohoho";
  const char zeros[2 * ample] = {0};
  const void* const input = upload(text, sizeof(text));
  char* const output = upload(zeros, sizeof(zeros));
  const void* const inputs[] = {input, input};
  void* const outputs[] = {output, output + ample};
  const size_t lengths[] = {sizeof(text) - 1, sizeof(text) - 1};
  const size_t rooms[] = {ample, 5};
  void* const* const output_array = upload(outputs, sizeof(outputs));
  const size_t* const room_array = upload(rooms, sizeof(rooms));
  cudec_result* const results = upload(zeros, 2 * sizeof(cudec_result));
  size_t* const offsets = upload(zeros, 3 * sizeof(size_t));
  void* const packed = upload(zeros, ample);
  const cudec_options usual = {0};
  cudec_options options = {.flags = flags};
  cudec_result outcomes[2];
  size_t ends[3];
  char stream[ample];

  CHECK(cudec_encode_workspace_size(format, 2, room, 2 * room, &options.workspace_size) ==
        CUDEC_OK);
  CHECK(cudaMalloc(&options.workspace, options.workspace_size) == cudaSuccess);
  CHECK(cudec_encode_batch(format, upload(inputs, sizeof(inputs)), upload(lengths, sizeof(lengths)),
                           output_array, room_array, 2, results, &options, NULL) == CUDEC_OK);
  CHECK(cudec_pack((const void* const*)output_array, room_array, 2, results, packed, ample, offsets,
                   NULL) == CUDEC_OK);
  download(outcomes, results, sizeof(outcomes));
  download(ends, offsets, sizeof(ends));
  download(stream, packed, ample);
  CHECK(outcomes[0].status == CUDEC_OK && outcomes[1].status == CUDEC_ERR_OUTPUT_TOO_SMALL);
  CHECK(ends[0] == 0 && ends[1] == outcomes[0].bytes && ends[2] == ends[1]);
  CHECK(decode(format, stream, ends[1], usual, text).status == CUDEC_OK);
  return ends[2];
}

static void test_encoding_on_device(void) {
  const uint64_t summed = CUDEC_WRITE_CHECKSUM;
  CHECK(round_trip(CUDEC_FORMAT_LZ4_BLOCK, summed) == round_trip(CUDEC_FORMAT_LZ4_BLOCK, 0));
  CHECK(round_trip(CUDEC_FORMAT_SNAPPY, summed) == round_trip(CUDEC_FORMAT_SNAPPY, 0));
  CHECK(round_trip(CUDEC_FORMAT_LZ4_FRAME, summed) == round_trip(CUDEC_FORMAT_LZ4_FRAME, 0) + 4);
  CHECK(round_trip(CUDEC_FORMAT_ZSTD, summed) == round_trip(CUDEC_FORMAT_ZSTD, 0) + 4);
}

int main(int argc, char** argv) {
  int devices = 0;
  (void)argv;
  test_names();
  test_arguments();
  test_encoding_arguments();
  write_pages();
  test_tile_arguments();
  test_handles(CUDEC_ON_HOST);
  test_columns(CUDEC_ON_HOST);
  if (argc > 1) {
    test_without_gpu();
    return 0;
  }
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return skipped;
  test_host_memory();
  test_blocks_on_device();
  test_calls_for_one_format();
  test_tiles();
  test_formats_on_device();
  test_encoding_on_device();
  test_handles(NULL);
  test_columns(NULL);
  return 0;
}
