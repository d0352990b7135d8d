// The linker sends two calls of the CUDA runtime here. One reports the limit. The other pads each
// launch, so that a multiprocessor holds no more blocks than would fit in it.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>

#include "shared_limit.hpp"

namespace {

constexpr int reserved = 1024; // for each block, by the driver
int limit = 0;

} // namespace

void bench::impose_shared_kib(std::uint32_t kib) { limit = static_cast<int>(kib) << 10; }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

cudaError_t __real_cudaDeviceGetAttribute(int* value, cudaDeviceAttr name, int device);
cudaError_t __real_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** arguments);

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr name, int device) {
  const cudaError_t error = __real_cudaDeviceGetAttribute(value, name, device);
  if (limit == 0) return error;
  if (name == cudaDevAttrMaxSharedMemoryPerMultiprocessor) *value = std::min(*value, limit);
  if (name == cudaDevAttrMaxSharedMemoryPerBlockOptin) *value = std::min(*value, limit - reserved);
  return error;
}

cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** arguments) {
  if (limit == 0) return __real_cudaLaunchKernelExC(config, kernel, arguments);
  const int fit = limit / (static_cast<int>(config->dynamicSmemBytes) + reserved);
  if (fit == 0) return cudaErrorInvalidConfiguration;
  int resident = 0;
  cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &resident, kernel, static_cast<int>(config->blockDim.x), config->dynamicSmemBytes);
  cudaLaunchConfig_t padded = *config;
  if (error == cudaSuccess && resident > fit) {
    int own = 0;
    __real_cudaDeviceGetAttribute(&own, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0);
    const int bytes = own / (fit + 1) - reserved + 1;
    padded.dynamicSmemBytes = static_cast<std::size_t>(bytes);
    error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  }
  return error != cudaSuccess ? error : __real_cudaLaunchKernelExC(&padded, kernel, arguments);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
