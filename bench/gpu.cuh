// Error checks and timing on the default stream.
#pragma once

#include <cuda_runtime.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/runtime.hpp>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

inline void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error{cudaGetErrorString(error)};
}

inline void check(cudec::status launched) {
  if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
}

template <class Vector>
auto* raw(Vector& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

/// The median time of `runs` calls, after one that is not timed.
inline double median_seconds(std::size_t runs, const std::function<void()>& call) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  call();
  std::vector<float> milliseconds(runs);
  for (float& elapsed : milliseconds) {
    check(cudaEventRecord(start));
    call();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&elapsed, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  std::ranges::sort(milliseconds);
  return milliseconds[runs / 2] / 1e3;
}

/// Only a pool tells how much a call has allocated.
inline bool knows_scratch(bool has_workspace) {
  return has_workspace || cudec::detail::backend::has_memory_pools();
}

#ifdef CUDEC_DETAIL_CUDA

/// The current device's, which `cudaMallocAsync` takes from.
inline cudaMemPool_t device_pool() {
  int device = 0;
  cudaMemPool_t pool = nullptr;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetMemPool(&pool, device));
  return pool;
}

/// The most that was taken from the stream-ordered allocator at once, since the last call of this.
inline std::size_t take_pool_peak() {
  std::size_t total = 0;
  for (cudaMemPool_t pool : {device_pool(), cudec::detail::keeping_pool::for_size(0)}) {
    if (pool == nullptr) continue;
    std::uint64_t peak = 0;
    std::uint64_t zero = 0;
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    total += peak;
  }
  return total;
}

#else

inline std::size_t take_pool_peak() { return 0; } // the HIP back end uses no pool

#endif

inline double gigabytes_per_second(std::size_t size, double seconds) {
  return static_cast<double>(size) / seconds / 1e9;
}

/// The GB/s that a copy within the GPU's memory writes. It moves twice as much.
inline double copy_bandwidth(std::size_t runs) {
  constexpr std::size_t size = std::size_t{1} << 30;
  const thrust::device_vector<char> from(size);
  thrust::device_vector<char> to(size);
  return gigabytes_per_second(
      size, median_seconds(runs, [&] {
        check(cudaMemcpyAsync(raw(to), raw(from), size, cudaMemcpyDeviceToDevice));
      }));
}

inline std::string describe_gpu() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device));
  check(cudaGetDeviceProperties(&properties, device));
#ifdef CUDEC_DETAIL_HIP
  return std::string{properties.name} + "; HIP " + std::to_string(HIP_VERSION_MAJOR) + '.' +
         std::to_string(HIP_VERSION_MINOR);
#else
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  const auto dotted = [](int v) {
    return std::to_string(v / 1000) + '.' + std::to_string(v % 1000 / 10);
  };
  return std::string{properties.name} + "; driver for CUDA " + dotted(driver) + "; toolkit " +
         dotted(CUDART_VERSION);
#endif
}

} // namespace bench
