// The kernel under HIP, and what an AMD GPU lets it have. Empty otherwise.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_HIP

#include <cudec/detail/arch/executor.hpp>
#include <cudec/group/block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The library's only kernel. Its registers are left to the compiler.
template <class Body>
__global__ void __launch_bounds__(Body::threads) kernel(const Body body) {
  using group = block<Body::threads>;
#ifdef __HIP__
  // The compiler holds this to the GPU's limit, with what the device library adds.
  __shared__ __align__(128) std::uint8_t cudec_shared[shared_bytes_of<Body>];
#else
  extern __shared__ __align__(128) std::uint8_t cudec_shared[];
#endif
  assume_flat_block();
  body(group{}, grid_position{blockIdx.x, gridDim.x},
       *reinterpret_cast<typename Body::template shared<group>*>(cudec_shared));
}

namespace backend {

/// A grid has fewer than 2^32 threads.
template <class Body>
constexpr bool can_launch(std::size_t blocks) noexcept {
  return shared_bytes_of<Body> <= amd_shared_per_block && blocks <= UINT32_MAX / Body::threads;
}

inline hipError_t find_limits(int device, device_limits& limits) noexcept {
  int count = 0;
  const hipError_t error =
      hipDeviceGetAttribute(&count, hipDeviceAttributeMultiprocessorCount, device);
  if (error == hipSuccess)
    limits = {static_cast<std::uint32_t>(count), amd_shared_per_block, amd_shared_per_sm};
  return error;
}

/// A kernel that is too large is not even compiled, and none starts early.
template <class Body>
hipError_t launch([[maybe_unused]] Body body, [[maybe_unused]] std::uint32_t blocks, start /*when*/,
                  [[maybe_unused]] hipStream_t stream) noexcept {
  if constexpr (can_launch<Body>(1)) {
    const auto* const entry = reinterpret_cast<const void*>(&kernel<Body>);
#ifdef __HIP__
    constexpr int dynamic_bytes = 0;
#else
    constexpr int dynamic_bytes = shared_bytes_of<Body>;
    const hipError_t error =
        hipFuncSetAttribute(entry, hipFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes);
    if (error != hipSuccess) return error;
#endif
    void* arguments[] = {&body};
    return hipLaunchKernel(entry, blocks, Body::threads, arguments, dynamic_bytes, stream);
  } else {
    return hipErrorInvalidConfiguration;
  }
}

} // namespace backend

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
