// What calls take from CUDA's memory pools, and calls on a GPU that has none. The linker sends
// three runtime calls here, which then answer as such a GPU's do.
#include <catch2/catch_template_test_macros.hpp>
#include <cudec/protobuf.hpp>

#include "gpu/packed_batch.cuh"
#include "gpu/place.cuh"

namespace test {
namespace {

using cudec::status;

TEST_CASE("a workspace of workspace_bytes is enough at any alignment, and replaces the allocator",
          "[reduced]") {
  skip_without_gpu();
  packed_batch batch{600, 2};
  cudaMemPool_t pool = nullptr;
  std::uint64_t most_allocated = 0;
  check(cudaDeviceGetDefaultMemPool(&pool, 0));
  check(cudaDeviceSynchronize());
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most_allocated));

  // These views and results all need scratch of their own.
  const thrust::device_vector<std::uint32_t> from = batch.input_offsets;
  const thrust::device_vector<std::uint32_t> to = batch.output_offsets;
  const auto decode = [&](cudec::workspace_ref workspace) {
    return lz4.decode(cudec::offset_chunks(raw(batch.input), raw(from), batch.count),
                      cudec::offset_chunks(raw(batch.output), raw(to), batch.count),
                      batch.results.begin(), {.workspace = workspace}, nullptr);
  };
  const std::size_t needed = lz4.workspace_bytes({.chunks = batch.count});
  for (const std::size_t skew : {0U, 1U, 7U}) {
    thrust::device_vector<char> workspace(skew + needed, '?');
    CHECK(decode({raw(workspace) + skew, needed}) == status::ok);
    CHECK(batch.take_verdict());
    CHECK(decode({raw(workspace) + skew, needed / 2}) == status::invalid_argument);
    check(cudaDeviceSynchronize());
  }
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most_allocated));
  CHECK(most_allocated == 0);

  CHECK(decode({}) == status::ok);
  CHECK(batch.take_verdict());
  check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most_allocated));
  CHECK(most_allocated > 0);
}

TEST_CASE("only the scratch of a call with default options stays mapped") {
  using cudec::detail::keeping_pool;
  random_source random{1};
  chunk_list list;
  list.add_small(gzip_format::reference(), 3, random);
  const auto kept_after = [&](const cudec::batch_options& options) {
    agree<place>(cudec::gzip{}, list, {.options = options});
    check(cudaDeviceSynchronize());
    std::uint64_t kept = 0;
    check(cudaMemPoolGetAttribute(keeping_pool::for_size(0), cudaMemPoolAttrReservedMemCurrent,
                                  &kept));
    check(cudaMemPoolTrimTo(keeping_pool::for_size(0), 0));
    return kept;
  };
  const std::uint64_t usual = kept_after({});
  CHECK((usual >= 128 << 20 && usual <= keeping_pool::kept_bytes));
  CHECK(kept_after({.max_chunk_bytes = 1 << 30}) == 0);
}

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
