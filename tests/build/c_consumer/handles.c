/* The calls that take a codec. */
#include <string.h>

#include "support.h"

enum { count = 4, values = 500, plain_size = 4 * values, room = 3000 };

static cudec_stream_t where;

static cudec_codec* create(const char* description, const cudec_codec_options* options) {
  cudec_codec* codec = NULL;
  CHECK(cudec_codec_create(description, options, &codec) == CUDEC_OK);
  return codec;
}

static void test_refusals(void) {
  const cudec_status invalid = CUDEC_ERR_INVALID_ARGUMENT;
  cudec_codec* const pages = create("shuffle:4,lz4-parquet", NULL);
  cudec_codec* made = pages;
  struct {
    cudec_batch batch;
    size_t newer;
  } grown = {{0}, 0};
  size_t size = 0;

  CHECK(cudec_codec_create("shuffle:4,gzipp", NULL, &made) == invalid && made == NULL);
  CHECK(strstr(cudec_last_error(), "\"gzipp\"") &&
        strstr(cudec_last_error(), cudec_codec_choices()));
  CHECK(cudec_codec_create("orc-lzo", NULL, &made) == CUDEC_ERR_UNSUPPORTED);
  CHECK(cudec_codec_create(NULL, NULL, &made) == invalid);
  CHECK(cudec_codec_one_of(NULL, 0, &made) == invalid);
  CHECK(cudec_codec_abilities(pages) == 0);
  CHECK(strcmp(cudec_codec_recognize("\x1f\x8b", 2, NULL), "gzip") == 0);
  CHECK(strcmp(cudec_codec_recognize("text", 4, "a.snappy"), "snappy-raw") == 0);
  CHECK(cudec_codec_recognize("text", 4, "a.gz") == NULL &&
        cudec_codec_recognize(NULL, 0, NULL) == NULL);
  CHECK(cudec_codec_max_encoded_size(pages, 1, &size) == CUDEC_ERR_UNSUPPORTED);

  CHECK(cudec_codec_decode(pages, &grown.batch, where) == invalid);
  grown.batch.struct_size = sizeof(grown);
  CHECK(cudec_codec_decode(pages, &grown.batch, where) == CUDEC_OK);
  CHECK(cudec_codec_encode(pages, &grown.batch, where) == CUDEC_ERR_UNSUPPORTED);
  grown.newer = 1;
  CHECK(cudec_codec_decode(pages, &grown.batch, where) == CUDEC_ERR_UNSUPPORTED);
  grown.batch = (cudec_batch){.struct_size = sizeof(cudec_batch), .count = 1};
  CHECK(cudec_codec_decode(pages, &grown.batch, where) == invalid);
  cudec_codec_destroy(pages);
  cudec_codec_destroy(NULL);
}

/* An input is named by a pointer to its pointer. It fails while the context says so. */
static int read_input(void* context, const void* input, size_t offset, void* to, size_t size) {
  memcpy(to, *(const char* const*)input + offset, size);
  return *(const int*)context;
}

/* Decodes the same batch from host memory. */
static void test_streaming(const cudec_codec* codec, cudec_batch batch, const uint32_t* choices,
                           const uint32_t* plain) {
  static char streams[count][room];
  static char outputs[count][plain_size];
  const void* sources[count];
  void* targets[count];
  size_t sizes[count];
  size_t capacities[count];
  cudec_result results[count];
  cudec_stream_ctx* ctx = NULL;
  size_t budget = 0;

  fetch(where, sources, batch.src_ptrs, sizeof(sources));
  fetch(where, sizes, batch.src_sizes, sizeof(sizes));
  for (int i = 0; i < count; ++i) {
    fetch(where, streams[i], sources[i], sizes[i]);
    sources[i] = streams[i];
    targets[i] = outputs[i];
    capacities[i] = plain_size;
  }
  batch = (cudec_batch){.struct_size = sizeof(batch),
                        .count = count,
                        .src_ptrs = sources,
                        .src_sizes = sizes,
                        .dst_ptrs = targets,
                        .dst_capacities = capacities,
                        .results = results,
                        .choices = choices,
                        .flags = CUDEC_EXACT};
  CHECK(cudec_codec_stream_budget(codec, room, plain_size, &budget) == CUDEC_OK);
  CHECK(cudec_stream_ctx_create_with_budget(budget, &ctx) == CUDEC_OK);
  CHECK(cudec_codec_stream_decoded_sizes(codec, ctx, &batch) == CUDEC_OK);
  CHECK(results[0].bytes == plain_size && results[2].bytes == plain_size);
  CHECK(cudec_codec_stream_decode(codec, ctx, &batch, CUDEC_MEM_HOST) == CUDEC_OK);
  for (int i = 0; i < count - 1; ++i)
    CHECK(results[i].status == CUDEC_OK && memcmp(outputs[i], plain, plain_size) == 0);
  CHECK(results[count - 1].status == CUDEC_ERR_INVALID_ARGUMENT);

  const void* names[count];
  int fails = 1;
  for (int i = 0; i < count; ++i) names[i] = &sources[i];
  memset(outputs, 0, sizeof(outputs));
  batch.src_ptrs = names;
  batch.read = read_input;
  batch.read_context = &fails;
  CHECK(cudec_codec_decode(codec, &batch, CUDEC_ON_HOST) == CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(cudec_codec_stream_decode(codec, ctx, &batch, CUDEC_MEM_HOST) ==
        CUDEC_ERR_INVALID_ARGUMENT);
  fails = 0;
  CHECK(cudec_codec_stream_decode(codec, ctx, &batch, CUDEC_MEM_HOST) == CUDEC_OK);
  for (int i = 0; i < count - 1; ++i) CHECK(memcmp(outputs[i], plain, plain_size) == 0);
  cudec_stream_ctx_destroy(ctx);

  CHECK(cudec_stream_ctx_create_with_budget(1000, &ctx) == CUDEC_OK);
  CHECK(cudec_codec_stream_decode(codec, ctx, &batch, CUDEC_MEM_HOST) == CUDEC_OK);
  CHECK(results[0].status == CUDEC_ERR_OUT_OF_MEMORY);
  cudec_stream_ctx_destroy(ctx);
}

/* Each chunk has another codec, and the last a choice that there is not. */
static void test_round_trip(int lends) {
  static const char* const descriptions[] = {"delta:u32,shuffle:4,zstd", "copy",
                                             "vbyte,lz4-sized,crc32c"};
  static const uint32_t choices[count] = {2, 0, 1, 3};
  static uint32_t plain[values];
  static char scrap[room];
  cudec_codec* alternatives[count - 1];
  cudec_codec* codec = NULL;
  void* inputs[count];
  void* streams[count];
  void* outputs[count];
  size_t sizes[count];
  size_t rooms[count];
  size_t to_encode = 0;
  cudec_result results[count] = {{0}};

  for (int i = 0; i < count - 1; ++i) alternatives[i] = create(descriptions[i], NULL);
  CHECK(cudec_codec_one_of((const cudec_codec* const*)alternatives, count - 1, &codec) == CUDEC_OK);
  for (int i = 0; i < count - 1; ++i) cudec_codec_destroy(alternatives[i]);
  CHECK(cudec_codec_abilities(codec) == (CUDEC_ENCODES | CUDEC_TAKES_DICTIONARY));
  for (uint32_t i = 0; i < values; ++i) plain[i] = i / 9 * 7;
  for (int i = 0; i < count; ++i) {
    inputs[i] = place(where, plain, plain_size);
    streams[i] = place(where, scrap, room);
    outputs[i] = place(where, scrap, plain_size);
    sizes[i] = plain_size;
    CHECK(cudec_codec_max_encoded_size(codec, plain_size, &rooms[i]) == CUDEC_OK &&
          rooms[i] <= room);
  }
  cudec_batch batch = {.struct_size = sizeof(batch),
                       .count = count,
                       .src_ptrs = place(where, inputs, sizeof(inputs)),
                       .src_sizes = place(where, sizes, sizeof(sizes)),
                       .dst_ptrs = place(where, streams, sizeof(streams)),
                       .dst_capacities = place(where, rooms, sizeof(rooms)),
                       .results = place(where, results, sizeof(results))};
  CHECK(cudec_codec_encode(codec, &batch, where) == CUDEC_ERR_INVALID_ARGUMENT);
  batch.choices = place(where, choices, sizeof(choices));
  if (lends) {
    CHECK(cudec_codec_workspace_size(codec, count, plain_size, &batch.workspace_size) == CUDEC_OK);
    CHECK(cudec_codec_encode_workspace_size(codec, count, plain_size, &to_encode) == CUDEC_OK);
    if (to_encode > batch.workspace_size) batch.workspace_size = to_encode;
    if (where == CUDEC_ON_HOST) batch.workspace = malloc(batch.workspace_size);
    if (where != CUDEC_ON_HOST)
      CHECK(cudaMalloc(&batch.workspace, batch.workspace_size) == cudaSuccess);
    batch.max_chunk_size = plain_size;
  }
  CHECK(cudec_codec_encode(codec, &batch, where) == CUDEC_OK);
  fetch(where, results, batch.results, sizeof(results));
  CHECK(results[0].bytes < 1000 && results[1].bytes < 100 && results[2].bytes == plain_size);
  CHECK(strcmp(cudec_cause_string(results[3].cause), "invalid_parameter") == 0);

  for (int i = 0; i < count; ++i) rooms[i] = results[i].bytes;
  batch.dst_capacities = batch.src_sizes;
  batch.src_ptrs = (const void* const*)batch.dst_ptrs;
  batch.src_sizes = place(where, rooms, sizeof(rooms));
  batch.dst_ptrs = place(where, outputs, sizeof(outputs));
  CHECK(cudec_codec_decoded_sizes(codec, &batch, where) == CUDEC_OK);
  fetch(where, results, batch.results, sizeof(results));
  for (int i = 0; i < count - 1; ++i) CHECK(results[i].bytes == plain_size);
  CHECK(cudec_codec_decode(codec, &batch, where) == CUDEC_OK);
  fetch(where, results, batch.results, sizeof(results));
  for (int i = 0; i < count - 1; ++i) {
    static char decoded[plain_size];
    fetch(where, decoded, outputs[i], plain_size);
    CHECK(results[i].status == CUDEC_OK && memcmp(decoded, plain, plain_size) == 0);
  }
  if (where != CUDEC_ON_HOST) test_streaming(codec, batch, choices, plain);
  if (where == CUDEC_ON_HOST) free(batch.workspace);
  cudec_codec_destroy(codec);
}

static void test_dictionary(void) {
  static const unsigned char block[] = {0x00, 4, 0, 0x50, ' ', 'b', 'o', 'o', 'k'};
  char dictionary[] = "a word";
  const cudec_codec_options options = {sizeof(options), dictionary, 6, 0, 0};
  cudec_codec* const codec = create("lz4-block", &options);
  char text[9] = {0};
  const size_t size = sizeof(block);
  const void* const input = place(where, block, size);
  void* const output = place(where, text, size);
  cudec_result result = {0};
  const cudec_batch batch = {sizeof(batch),
                             1,
                             place(where, &input, sizeof(input)),
                             place(where, &size, sizeof(size)),
                             place(where, &output, sizeof(output)),
                             place(where, &size, sizeof(size)),
                             place(where, &result, sizeof(result)),
                             NULL,
                             0,
                             NULL,
                             0,
                             CUDEC_EXACT,
                             NULL,
                             NULL};
  memset(dictionary, 0, sizeof(dictionary)); /* the codec has its own copy */
  CHECK(cudec_codec_decode(codec, &batch, where) == CUDEC_OK);
  fetch(where, text, output, size);
  CHECK(memcmp(text, "word book", size) == 0);
  cudec_codec_destroy(codec);
}

typedef struct text {
  const char* next;
  size_t size;
} text;

/* A byte at a time. */
static ptrdiff_t read_text(void* context, void* to, size_t size) {
  text* const rest = context;
  if (rest->size == 0 || size == 0) return 0;
  --rest->size;
  *(char*)to = *rest->next++;
  return 1;
}

static void test_steps(void) {
  /* A zlib stream of one stored block, and then a byte that begins none. */
  static const char stream[] = "\x78\x01\x01\x02\x00\xfd\xffhi\x01\x3b\x00\xd2!";
  text input = {stream, sizeof(stream) - 1};
  cudec_codec* const zlib = create("zlib", NULL);
  cudec_codec* const chain = create("shuffle:4,zlib", NULL);
  cudec_stepwise* decoder = NULL;
  cudec_step step;
  char plain[2];

  CHECK(cudec_stepwise_create(chain, read_text, &input, 0, CUDEC_MEM_HOST, where, &decoder) ==
        CUDEC_ERR_UNSUPPORTED);
  CHECK(cudec_stepwise_create(zlib, read_text, &input, 0, CUDEC_MEM_DEVICE, where, &decoder) ==
        CUDEC_OK);
  cudec_codec_destroy(chain);
  cudec_codec_destroy(zlib);
  CHECK(cudec_stepwise_next(decoder, &step) == CUDEC_OK && step.size == sizeof(plain));
  fetch(where, plain, step.data, sizeof(plain));
  CHECK(memcmp(plain, "hi", sizeof(plain)) == 0);
  CHECK(cudec_stepwise_next(decoder, &step) == CUDEC_ERR_CORRUPT_INPUT && step.size == 0);
  CHECK(strcmp(cudec_cause_string(step.cause), "trailing_bytes") == 0);
  CHECK(step.consumed == 13 && step.unread_size == 1 && *(const char*)step.unread == '!');
  cudec_stepwise_destroy(decoder);
}

void test_handles(cudec_stream_t stream) {
  where = stream;
  test_refusals();
  test_round_trip(0);
  test_round_trip(1);
  test_dictionary();
  test_steps();
}
