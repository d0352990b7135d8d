// Makes the demo's runtime answer as on an old machine: with a driver for CUDA 11.4 if the
// environment has OLD_DRIVER, and else with a GPU of compute capability 6.1. The linker sends the
// calls here.
#include <cuda_runtime_api.h>

#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

cudaError_t __wrap_cudaDriverGetVersion(int* version) {
  *version = std::getenv("OLD_DRIVER") != nullptr ? 11'040 : CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceProperties(cudaDeviceProp* gpu, int /*device*/) {
  gpu->major = 6;
  gpu->minor = 1;
  return std::getenv("OLD_DRIVER") != nullptr ? cudaErrorInsufficientDriver : cudaSuccess;
}

// As CUDA 12 names it.
cudaError_t __wrap_cudaGetDeviceProperties_v2(cudaDeviceProp* gpu, int device) {
  return __wrap_cudaGetDeviceProperties(gpu, device);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
