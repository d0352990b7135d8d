// The GPU's errors and memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>

#include "error.hpp"

namespace tool {

inline void check_gpu(cudaError_t error) {
  if (error != cudaSuccess) throw gpu_failure{cudaGetErrorString(error)};
}

using device_buffer = std::unique_ptr<void, cudaError_t (*)(void*)>;

inline device_buffer allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  check_gpu(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

/// Of the GPU's memory, with a margin. Throws `gpu_failure` if there is none.
inline std::size_t free_gpu_memory() {
  int devices = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&devices); error != cudaSuccess) {
    throw gpu_failure{std::string{"no GPU was found ("} + cudaGetErrorString(error) + ")"};
  }
  std::size_t free = 0;
  std::size_t total = 0;
  check_gpu(cudaMemGetInfo(&free, &total));
  return free - free / 8;
}

} // namespace tool
