#include "memory.hpp"

namespace test {

void* allocate_mapped(std::size_t bytes) {
  void* memory = nullptr;
  return cudaMallocHost(&memory, bytes) == cudaSuccess ? memory : nullptr;
}

cudec::status copy_and_wait(const char* from, char* to, std::size_t bytes, cudec::result* outcome) {
  const cudec::status launched = cudec::batch_decoder<cudec::copy>{}.decode(
      cudec::equal_chunks(from, bytes, bytes), cudec::equal_chunks(to, bytes, bytes), outcome,
      nullptr);
  return cudaDeviceSynchronize() == cudaSuccess ? launched : cudec::status::cuda_error;
}

} // namespace test
