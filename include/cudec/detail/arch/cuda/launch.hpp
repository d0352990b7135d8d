// The kernel under CUDA, and what a GPU lets it have. Empty otherwise.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_CUDA

#include <cuda_runtime.h>

#include <cudec/core/bytes.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/group/block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
inline constexpr std::uint32_t threads_per_sm = 1024;
#else
inline constexpr std::uint32_t threads_per_sm = 1536; // or more
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000
inline constexpr std::uint32_t most_blocks_per_sm = 16; // or more
#else
inline constexpr std::uint32_t most_blocks_per_sm = 32;
#endif

/// Where the GPU holds fewer blocks than a body asks for, each may have more registers.
template <class Body>
inline constexpr std::uint32_t blocks_per_sm_of = min<std::uint32_t>(
    Body::blocks_per_sm, min(threads_per_sm / Body::threads, most_blocks_per_sm));

/// The library's only kernel.
template <class Body>
__global__ void __launch_bounds__(Body::threads, blocks_per_sm_of<Body>)
    kernel(const __grid_constant__ Body body) {
  using group = block<Body::threads>;
  extern __shared__ __align__(128) std::uint8_t cudec_shared[];
  assume_flat_block();
  body(group{}, grid_position{blockIdx.x, gridDim.x},
       *reinterpret_cast<typename Body::template shared<group>*>(cudec_shared));
}

namespace backend {

/// Whether any GPU can take a launch.
template <class Body>
constexpr bool can_launch(std::size_t blocks) noexcept {
  return blocks <= INT32_MAX;
}

inline cudaError_t find_limits(int device, device_limits& limits) noexcept {
  cudaError_t error = cudaSuccess;
  const auto ask = [&](cudaDeviceAttr name, std::uint32_t& limit) {
    int value = 0;
    if (error == cudaSuccess) error = cudaDeviceGetAttribute(&value, name, device);
    if (error == cudaSuccess) limit = static_cast<std::uint32_t>(value);
  };
  ask(cudaDevAttrMultiProcessorCount, limits.multiprocessors);
  ask(cudaDevAttrMaxSharedMemoryPerBlockOptin, limits.shared_per_block);
  ask(cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits.shared_per_sm);
  return error;
}

/// Unlike a launch and `cudaGetLastError`, it neither reports nor clears an earlier error.
template <class Body>
cudaError_t launch(const Body& body, std::uint32_t blocks, start when,
                   cudaStream_t stream) noexcept {
  constexpr std::size_t shared_bytes = shared_bytes_of<Body>;
  cudaError_t error = cudaSuccess;
  if (shared_bytes > least_shared_bytes) {
    error = cudaFuncSetAttribute(kernel<Body>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared_bytes));
  }
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = Body::threads;
  config.dynamicSmemBytes = shared_bytes;
  config.stream = stream;
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  config.attrs = &overlap;
  cudaFuncAttributes compiled{};
  if (error == cudaSuccess && when == start::early)
    error = cudaFuncGetAttributes(&compiled, kernel<Body>);
  config.numAttrs = compiled.ptxVersion >= 90 ? 1 : 0; // older code would not wait
  return error != cudaSuccess ? error : cudaLaunchKernelEx(&config, kernel<Body>, body);
}

} // namespace backend

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
