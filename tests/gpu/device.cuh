// What every GPU test needs.
#pragma once

#include <cuda_runtime.h>

#include <c/kernels.hpp>
#include <catch2/catch_test_macros.hpp>
#include <stdexcept>
#include <vector>

#include "conformance/operation.hpp"
#include "formats/all.hpp"

// instances.cu compiles its kernels once for all.
extern template class cudec::batch_decoder<test::codecs::through_scratch>;

namespace test {

inline void skip_without_gpu() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) SKIP("there is no GPU");
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error{cudaGetErrorString(error)};
}

inline void skip_without_memory(std::size_t needed) {
  skip_without_gpu();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (free < needed) SKIP("the GPU has too little free memory");
}

template <class T>
std::vector<T> download(const T* array, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

} // namespace test
