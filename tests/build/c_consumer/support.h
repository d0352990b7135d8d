/* What the parts of the C program share. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <cuda_runtime_api.h>
#include <cudec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(int holds, const char* text) {
  if (holds) return;
  fprintf(stderr, "FAILED: %s\n", text);
  exit(1);
}
#define CHECK(condition) check(condition, #condition)

static inline void* upload(const void* data, size_t size) {
  void* copy = NULL;
  CHECK(cudaMalloc(&copy, size) == cudaSuccess);
  CHECK(cudaMemcpy(copy, data, size, cudaMemcpyDefault) == cudaSuccess);
  return copy;
}

static inline void download(void* data, const void* copy, size_t size) {
  CHECK(cudaMemcpy(data, copy, size, cudaMemcpyDefault) == cudaSuccess);
}

/* A copy where the calls run. It lasts as long as the program. */
static inline void* place(cudec_stream_t where, const void* data, size_t size) {
  static char arena[1 << 20];
  static size_t used;
  if (where != CUDEC_ON_HOST) return upload(data, size);
  char* const copy = arena + used + (0 - (uintptr_t)(arena + used)) % 16;
  used += size + 16;
  CHECK(used <= sizeof(arena));
  return memcpy(copy, data, size);
}

static inline void fetch(cudec_stream_t where, void* data, const void* copy, size_t size) {
  if (where != CUDEC_ON_HOST) download(data, copy, size);
  if (where == CUDEC_ON_HOST) memcpy(data, copy, size);
}

/* These use the calls that take a codec, and a schema, on a stream or CUDEC_ON_HOST. */
void test_handles(cudec_stream_t stream);
void test_columns(cudec_stream_t stream);

#endif
