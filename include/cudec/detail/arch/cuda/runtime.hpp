// The CUDA runtime's errors, and device memory whose life is ordered on a stream. Empty in plain
// C++.
//
// A GPU with no memory pools, as many virtual ones are, has only `cudaMalloc`. There, freeing waits
// for the stream.
#pragma once

#ifdef __CUDACC__

#include <cuda_runtime.h>

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

inline status status_of(cudaError_t error) noexcept {
  if (error == cudaSuccess) return status::ok;
  return error == cudaErrorMemoryAllocation ? status::out_of_memory : status::cuda_error;
}

/// For a failure that the library has got round, and that its caller should not find.
inline void forget_last_error() noexcept { static_cast<void>(cudaGetLastError()); }

[[nodiscard]] inline status current_device(int& device) noexcept {
  return status_of(cudaGetDevice(&device));
}

/// Of the current device. True also if there is none, so that allocating names that error.
inline bool has_memory_pools() noexcept {
  int device = 0;
  int has_pools = 0;
  return cudaGetDevice(&device) != cudaSuccess ||
         cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device) !=
             cudaSuccess ||
         has_pools != 0;
}

[[nodiscard]] inline status allocate_on(cudaStream_t stream, void** memory,
                                        std::size_t bytes) noexcept {
  return status_of(has_memory_pools() ? cudaMallocAsync(memory, bytes, stream)
                                      : cudaMalloc(memory, bytes));
}

/// Work that is already on the stream may still use the memory.
inline void free_on(cudaStream_t stream, void* memory) noexcept {
  if (has_memory_pools()) {
    cudaFreeAsync(memory, stream);
  } else {
    cudaStreamSynchronize(stream);
    cudaFree(memory);
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
