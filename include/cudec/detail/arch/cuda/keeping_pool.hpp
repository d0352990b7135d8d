// A memory pool that keeps a little scratch mapped between calls. Empty but under CUDA.
//
// CUDA's default pool gives its memory back at each wait. A call that only gets ready for a long
// stream would then take ten times as long to map its scratch as to decode a short one.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_CUDA

#include <cuda_runtime.h>

#include <atomic>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class keeping_pool {
 public:
  /// What a call with default options takes, rounded up as a pool maps it.
  static constexpr std::size_t kept_bytes = std::size_t{160} << 20;

  /// The current device's. Null for more than it keeps, and if the program has set up a pool of its
  /// own, or has the default one keep memory.
  [[nodiscard]] static cudaMemPool_t for_size(std::size_t bytes) noexcept {
    static std::atomic<cudaMemPool_t> pools[most_devices];
    int device = 0;
    if (bytes > kept_bytes || cudaGetDevice(&device) != cudaSuccess || device >= most_devices)
      return nullptr;
    // Otherwise these calls would break a graph that is being captured.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    const bool is_wanted = is_as_installed(device);
    if (is_wanted && pools[device] == nullptr) create(device, pools[device]);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return is_wanted ? pools[device].load() : nullptr;
  }

 private:
  static constexpr int most_devices = 64;

  static bool is_as_installed(int device) noexcept {
    cudaMemPool_t current = nullptr;
    cudaMemPool_t usual = nullptr;
    std::uint64_t kept = 0;
    return cudaDeviceGetMemPool(&current, device) == cudaSuccess &&
           cudaDeviceGetDefaultMemPool(&usual, device) == cudaSuccess && current == usual &&
           cudaMemPoolGetAttribute(current, cudaMemPoolAttrReleaseThreshold, &kept) ==
               cudaSuccess &&
           kept == 0;
  }

  /// Of two threads' pools, the first is kept.
  static void create(int device, std::atomic<cudaMemPool_t>& slot) noexcept {
    cudaMemPoolProps wanted{};
    wanted.allocType = cudaMemAllocationTypePinned;
    wanted.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    if (cudaMemPoolCreate(&pool, &wanted) != cudaSuccess) return;
    std::uint64_t kept = kept_bytes;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept);
    if (cudaMemPool_t none = nullptr; !slot.compare_exchange_strong(none, pool))
      cudaMemPoolDestroy(pool);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
