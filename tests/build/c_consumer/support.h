/* What the parts of the C program share. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <cuda_runtime_api.h>
#include <cudec.h>
#include <stdio.h>
#include <stdlib.h>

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

/* Uses the calls that take a codec or a schema, on a stream or CUDEC_ON_HOST. */
void test_handles(cudec_stream_t stream);

#endif
