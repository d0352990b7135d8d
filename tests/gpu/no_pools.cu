// Calls on a GPU with no memory pools. The linker sends three runtime calls here, which then answer
// as such a GPU's do.
#include <catch2/catch_template_test_macros.hpp>
#include <cudec/protobuf.hpp>

#include "gpu/packed_batch.cuh"

namespace test {
namespace {

struct without_pools {
  static inline bool is_on = false;
  static inline int questions = 0;

  without_pools() {
    is_on = true;
    questions = 0;
  }
  without_pools(const without_pools&) = delete;
  without_pools& operator=(const without_pools&) = delete;
  ~without_pools() { is_on = false; }
};

TEMPLATE_TEST_CASE("a large batch decodes on a GPU with no memory pools", "[reduced][long]",
                   lz4_format, zstd_format, deflate_format, lz4_frame_format) {
  skip_without_gpu();
  packed_batch batch{3000, 1, TestType::reference()};
  const without_pools gpu;
  check(cudec::batch_decoder{TestType::codec({})}.decode(batch.inputs(), batch.outputs(),
                                                         raw(batch.results), nullptr));
  CHECK(batch.take_verdict());
  CHECK(without_pools::questions > 0);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("protobuf's allocator serves a GPU with no memory pools") {
  skip_without_gpu();
  const without_pools gpu;
  const cudec::protobuf::stream_allocator allocator{nullptr};
  void* const memory = allocator.allocate(1000);
  const auto kind = [&] {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type;
  };
  CHECK(kind() == cudaMemoryTypeDevice);
  allocator.deallocate(memory, 1000);
  CHECK(kind() == cudaMemoryTypeUnregistered);
}

} // namespace
} // namespace test

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr name, int device);
cudaError_t __real_cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream);
cudaError_t __real_cudaFreeAsync(void* memory, cudaStream_t stream);

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr name, int device) {
  const cudaError_t error = __real_cudaDeviceGetAttribute(value, name, device);
  if (test::without_pools::is_on && name == cudaDevAttrMemoryPoolsSupported) {
    *value = 0;
    ++test::without_pools::questions;
  }
  return error;
}

cudaError_t __wrap_cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t stream) {
  return test::without_pools::is_on ? cudaErrorNotSupported
                                    : __real_cudaMallocAsync(memory, bytes, stream);
}

cudaError_t __wrap_cudaFreeAsync(void* memory, cudaStream_t stream) {
  return test::without_pools::is_on ? cudaErrorNotSupported : __real_cudaFreeAsync(memory, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
