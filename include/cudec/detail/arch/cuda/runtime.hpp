// The calls of CUDA's runtime that differ from HIP's in more than their names. Empty otherwise.
//
// A GPU with no memory pools, as many virtual ones are, has only `cudaMalloc`. There, freeing waits
// for the stream.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_CUDA

#include <cuda.h>
#include <cuda_runtime.h>

#include <cudec/core/bytes.hpp>
#include <cudec/detail/arch/cuda/keeping_pool.hpp>

#define CUDEC_DETAIL_API(name) cuda##name

namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend {

inline constexpr cudaError_t out_of_memory = cudaErrorMemoryAllocation;
inline constexpr std::int32_t arrow_device_type = 2; // ARROW_DEVICE_CUDA

/// Of the current device. True also if there is none, so that allocating names that error.
inline bool has_memory_pools() noexcept {
  int device = 0;
  int has_pools = 0;
  return cudaGetDevice(&device) != cudaSuccess ||
         cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device) !=
             cudaSuccess ||
         has_pools != 0;
}

/// If it `is_kept`, the memory may stay mapped for the next call.
inline cudaError_t allocate_on(cudaStream_t stream, void** memory, std::size_t bytes,
                               bool is_kept) noexcept {
  if (!has_memory_pools()) return cudaMalloc(memory, bytes);
  cudaMemPool_t pool = is_kept ? keeping_pool::for_size(bytes) : nullptr;
  return pool != nullptr ? cudaMallocFromPoolAsync(memory, bytes, pool, stream)
                         : cudaMallocAsync(memory, bytes, stream);
}

inline void free_on(cudaStream_t stream, void* memory) noexcept {
  if (has_memory_pools()) {
    cudaFreeAsync(memory, stream);
  } else {
    cudaStreamSynchronize(stream);
    cudaFree(memory);
  }
}

inline cudaError_t allocate_pinned(void** memory, std::size_t bytes) noexcept {
  return cudaMallocHost(memory, bytes);
}

inline cudaError_t free_pinned(void* memory) noexcept { return cudaFreeHost(memory); }

/// Where the GPU sees a byte of the host's. Null unless it is pinned.
inline void* pinned_address(const void* byte) noexcept {
  cudaPointerAttributes found{};
  const bool is_pinned =
      cudaPointerGetAttributes(&found, byte) == cudaSuccess && found.type == cudaMemoryTypeHost;
  return is_pinned ? found.devicePointer : nullptr;
}

/// Only the driver tells an allocation's extent. This way, a program need not link it.
inline decltype(&cuPointerGetAttributes) driver_query() noexcept {
  void* entry = nullptr;
#if CUDART_VERSION >= 12'050
  cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &entry, 12'000, cudaEnableDefault);
#else
  cudaGetDriverEntryPoint("cuPointerGetAttributes", &entry, cudaEnableDefault);
#endif
  return reinterpret_cast<decltype(&cuPointerGetAttributes)>(entry);
}

/// Of the allocation that holds a byte of the GPU's. Returns whether it is known.
inline bool find_extent(void* byte, std::uintptr_t& begin, std::size_t& size) noexcept {
  static const auto query = driver_query();
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  void* values[] = {&begin, &size};
  return query != nullptr && query(2, names, values, address_of(byte)) == CUDA_SUCCESS;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend

#endif
