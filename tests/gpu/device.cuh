// What every GPU test needs.
#pragma once

#include <cuda_runtime.h>
#include <thrust/device_vector.h>

#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <stdexcept>
#include <vector>

// instances.cu compiles their kernels once for all.
extern template class cudec::batch_decoder<cudec::lz4_block>;
extern template class cudec::batch_decoder<cudec::snappy>;
extern template class cudec::batch_decoder<cudec::copy>;

namespace test {

inline void skip_without_gpu() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) SKIP("there is no GPU");
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error{cudaGetErrorString(error)};
}

inline void check(cudec::status launched) {
  if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
}

template <class Vector>
auto* raw(Vector& vector) {
  return vector.data().get();
}

template <class T>
std::vector<T> download(const thrust::device_vector<T>& vector) {
  std::vector<T> values(vector.size());
  check(cudaMemcpy(values.data(), raw(vector), values.size() * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

} // namespace test
