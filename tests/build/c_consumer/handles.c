/* The calls that take a codec or a schema. */
#include <string.h>

#include "support.h"

enum { count = 4, values = 500, plain_size = 4 * values, room = 3000 };

static cudec_stream_t where;

/* A copy where the calls run. It lasts as long as the program. */
static void* place(const void* data, size_t size) {
  static char arena[1 << 20];
  static size_t used;
  if (where != CUDEC_ON_HOST) return upload(data, size);
  char* const copy = arena + used + (0 - (uintptr_t)(arena + used)) % 16;
  used += size + 16;
  CHECK(used <= sizeof(arena));
  return memcpy(copy, data, size);
}

static void fetch(void* data, const void* copy, size_t size) {
  if (where != CUDEC_ON_HOST) download(data, copy, size);
  if (where == CUDEC_ON_HOST) memcpy(data, copy, size);
}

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

  fetch(sources, batch.src_ptrs, sizeof(sources));
  fetch(sizes, batch.src_sizes, sizeof(sizes));
  for (int i = 0; i < count; ++i) {
    fetch(streams[i], sources[i], sizes[i]);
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
    inputs[i] = place(plain, plain_size);
    streams[i] = place(scrap, room);
    outputs[i] = place(scrap, plain_size);
    sizes[i] = plain_size;
    CHECK(cudec_codec_max_encoded_size(codec, plain_size, &rooms[i]) == CUDEC_OK &&
          rooms[i] <= room);
  }
  cudec_batch batch = {.struct_size = sizeof(batch),
                       .count = count,
                       .src_ptrs = place(inputs, sizeof(inputs)),
                       .src_sizes = place(sizes, sizeof(sizes)),
                       .dst_ptrs = place(streams, sizeof(streams)),
                       .dst_capacities = place(rooms, sizeof(rooms)),
                       .results = place(results, sizeof(results))};
  CHECK(cudec_codec_encode(codec, &batch, where) == CUDEC_ERR_INVALID_ARGUMENT);
  batch.choices = place(choices, sizeof(choices));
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
  fetch(results, batch.results, sizeof(results));
  CHECK(results[0].bytes < 1000 && results[1].bytes < 100 && results[2].bytes == plain_size);
  CHECK(strcmp(cudec_cause_string(results[3].cause), "invalid_parameter") == 0);

  for (int i = 0; i < count; ++i) rooms[i] = results[i].bytes;
  batch.dst_capacities = batch.src_sizes;
  batch.src_ptrs = (const void* const*)batch.dst_ptrs;
  batch.src_sizes = place(rooms, sizeof(rooms));
  batch.dst_ptrs = place(outputs, sizeof(outputs));
  CHECK(cudec_codec_decoded_sizes(codec, &batch, where) == CUDEC_OK);
  fetch(results, batch.results, sizeof(results));
  for (int i = 0; i < count - 1; ++i) CHECK(results[i].bytes == plain_size);
  CHECK(cudec_codec_decode(codec, &batch, where) == CUDEC_OK);
  fetch(results, batch.results, sizeof(results));
  for (int i = 0; i < count - 1; ++i) {
    static char decoded[plain_size];
    fetch(decoded, outputs[i], plain_size);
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
  const void* const input = place(block, size);
  void* const output = place(text, size);
  cudec_result result = {0};
  const cudec_batch batch = {sizeof(batch),
                             1,
                             place(&input, sizeof(input)),
                             place(&size, sizeof(size)),
                             place(&output, sizeof(output)),
                             place(&size, sizeof(size)),
                             place(&result, sizeof(result)),
                             NULL,
                             0,
                             NULL,
                             0,
                             CUDEC_EXACT,
                             NULL,
                             NULL};
  memset(dictionary, 0, sizeof(dictionary)); /* the codec has its own copy */
  CHECK(cudec_codec_decode(codec, &batch, where) == CUDEC_OK);
  fetch(text, output, size);
  CHECK(memcmp(text, "word book", size) == 0);
  cudec_codec_destroy(codec);
}

/* NOLINTBEGIN(readability-identifier-naming): Arrow's C interfaces leave it to a user to declare
 * them */
struct ArrowSchema {
  const char* texts[3];
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

struct ArrowDeviceArray {
  struct ArrowArray array;
  int64_t device_id;
  int32_t device_type;
  void* sync_event;
  int64_t reserved[3];
};
/* NOLINTEND(readability-identifier-naming) */

static void test_protobuf(void) {
  /* message M { optional int32 a = 1; optional int32 b = 2; } */
  static const unsigned char descriptors[] = {10, 27,  34,  25, 10, 1,  'M', 18, 9,  10,
                                              1,  'a', 24,  1,  32, 1,  40,  5,  18, 9,
                                              10, 1,   'b', 24, 2,  32, 1,   40, 5};
  static const unsigned char rows[] = {0, 0, 0, 0, 42, 0, 16, 7, 0, 0, 0, 0, 43, 2, 2};
  static const int32_t offsets[] = {0, 8, 15};
  static const char* const fields[] = {"b"};
  const cudec_protobuf_options options = {sizeof(options), fields, 1, 0, 0};
  cudec_protobuf_schema* schema = NULL;
  struct ArrowSchema type;
  struct ArrowDeviceArray array;
  cudec_protobuf_outcome outcome;
  cudec_result results[2] = {{0}};
  int32_t numbers[2] = {0};
  cudec_protobuf_batch batch = {.struct_size = sizeof(batch),
                                .count = 2,
                                .data = place(rows, sizeof(rows)),
                                .offsets = place(offsets, sizeof(offsets)),
                                .results = place(results, sizeof(results)),
                                .schema_ids = place(numbers, sizeof(numbers)),
                                .flags = CUDEC_PROTOBUF_CONFLUENT_HEADER};

  CHECK(cudec_protobuf_schema_create(descriptors, sizeof(descriptors), "N", NULL, &schema) ==
        CUDEC_ERR_INVALID_ARGUMENT);
  CHECK(strncmp(cudec_last_error(), "N: ", 3) == 0);
  CHECK(cudec_protobuf_schema_create(descriptors, sizeof(descriptors), "M", &options, &schema) ==
        CUDEC_OK);
  CHECK(cudec_protobuf_schema_to_arrow(schema, &type) == CUDEC_OK);
  CHECK(type.n_children == 1 && strcmp(type.children[0]->texts[1], "b") == 0);
  type.release(&type);

  CHECK(cudec_protobuf_decode(schema, &batch, &array, NULL, where) == CUDEC_ERR_CORRUPT_INPUT);
  CHECK(strcmp(cudec_last_error(), "wrong_message_type in row 1") == 0 &&
        array.array.release == NULL);
  batch.flags |= CUDEC_PROTOBUF_NULL_BAD_ROWS;
  CHECK(cudec_protobuf_decode(schema, &batch, &array, &outcome, where) == CUDEC_OK);
  cudec_protobuf_schema_destroy(schema);
  CHECK(outcome.bad_rows == 1 && outcome.first_bad_row == 1 && array.array.null_count == 1);
  fetch(results, batch.results, sizeof(results));
  CHECK(results[0].status == CUDEC_OK && results[1].cause == outcome.cause);
  fetch(numbers, batch.schema_ids, sizeof(numbers));
  CHECK(numbers[0] == 42 && numbers[1] == 43);
  fetch(numbers, array.array.children[0]->buffers[1], sizeof(numbers[0]));
  CHECK(numbers[0] == 7);
  array.array.release(&array.array);
}

static void release_nothing(struct ArrowSchema* type) { type->release = NULL; }

static void test_parquet(void) {
  /* A plain page of the int32 values 7 and 9; and a footer with one such chunk, at the offset 4. */
  static const unsigned char page[] = {21, 0, 21, 16, 21, 16, 44, 21, 4, 21, 0, 21, 6,
                                       21, 6, 0,  0,  7,  0,  0,  0,  9, 0,  0, 0};
  static const unsigned char footer[] = {73, 28, 25, 28, 60, 69, 0,  22, 4, 22, 50,
                                         22, 50, 38, 8,  0,  0,  38, 4,  0, 0};
  struct ArrowSchema column = {{"i", "a", NULL}, 0, 0, NULL, NULL, release_nothing, NULL};
  struct ArrowSchema* columns[] = {&column};
  const struct ArrowSchema type = {{"+s", "", NULL}, 0, 1, columns, NULL, release_nothing, NULL};
  cudec_parquet_leaf leaf = {0, 0, 0, 0};
  cudec_parquet_schema* schema = NULL;
  cudec_parquet_location found;
  cudec_parquet_chunk chunk = {place(page, sizeof(page)), sizeof(page) - 1, 2, 0};
  int64_t rows = 0;
  const cudec_parquet_batch batch = {sizeof(batch), 1, &rows, &chunk, 0, 0};
  cudec_parquet_outcome outcome;
  struct ArrowDeviceArray array;
  int32_t numbers[2] = {0};

  CHECK(cudec_parquet_locate_chunks(footer, sizeof(footer), 1, 2, &rows, &found) ==
        CUDEC_ERR_CORRUPT_INPUT);
  CHECK(cudec_parquet_locate_chunks(footer, sizeof(footer), 1, 1, &rows, &found) == CUDEC_OK);
  CHECK(rows == 2 && found.offset == 4 && found.size == sizeof(page) && found.num_values == 2);
  CHECK(cudec_parquet_schema_create(&type, &leaf, 1, &schema) == CUDEC_ERR_UNSUPPORTED);
  leaf.type = 1;
  CHECK(cudec_parquet_schema_create(&type, &leaf, 1, &schema) == CUDEC_OK);

  CHECK(cudec_parquet_read(schema, &batch, &array, &outcome, where) == CUDEC_ERR_CORRUPT_INPUT);
  CHECK(strcmp(cudec_last_error(), "column a, row group 0, page 0: truncated") == 0);
  CHECK(strcmp(outcome.column, "a") == 0 && outcome.page == 0 && array.array.release == NULL);
  chunk.size = sizeof(page);
  CHECK(cudec_parquet_read(schema, &batch, &array, NULL, where) == CUDEC_OK);
  cudec_parquet_schema_destroy(schema);
  fetch(numbers, array.array.children[0]->buffers[1], sizeof(numbers));
  CHECK(array.array.length == 2 && numbers[0] == 7 && numbers[1] == 9);
  array.array.release(&array.array);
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
  fetch(plain, step.data, sizeof(plain));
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
  test_protobuf();
  test_parquet();
}
