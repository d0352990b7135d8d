/* The calls that take a schema and give Arrow columns. */
#include <string.h>

#include "support.h"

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

static void test_protobuf(cudec_stream_t where) {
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
                                .data = place(where, rows, sizeof(rows)),
                                .offsets = place(where, offsets, sizeof(offsets)),
                                .results = place(where, results, sizeof(results)),
                                .schema_ids = place(where, numbers, sizeof(numbers)),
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
  fetch(where, results, batch.results, sizeof(results));
  CHECK(results[0].status == CUDEC_OK && results[1].cause == outcome.cause);
  fetch(where, numbers, batch.schema_ids, sizeof(numbers));
  CHECK(numbers[0] == 42 && numbers[1] == 43);
  fetch(where, numbers, array.array.children[0]->buffers[1], sizeof(numbers[0]));
  CHECK(numbers[0] == 7);
  array.array.release(&array.array);
}

static void release_nothing(struct ArrowSchema* type) { type->release = NULL; }

static void test_parquet(cudec_stream_t where) {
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
  cudec_parquet_chunk chunk = {place(where, page, sizeof(page)), sizeof(page) - 1, 2, 0};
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
  fetch(where, numbers, array.array.children[0]->buffers[1], sizeof(numbers));
  CHECK(array.array.length == 2 && numbers[0] == 7 && numbers[1] == 9);
  array.array.release(&array.array);
}

void test_columns(cudec_stream_t stream) {
  test_protobuf(stream);
  test_parquet(stream);
}
