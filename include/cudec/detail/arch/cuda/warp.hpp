// The members of `cudec::warp` on NVIDIA's GPUs. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cudec/core/config.hpp>
#include <cudec/group/warp.hpp> // NOLINT(misc-header-include-cycle): either may come first

namespace cudec::inline CUDEC_DETAIL_ABI {

namespace detail {
inline constexpr std::uint32_t all_lanes = 0xffff'ffff;
} // namespace detail

__device__ __forceinline__ std::uint32_t warp::rank() noexcept {
  std::uint32_t lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane)); // right for blocks of any shape, unlike threadIdx.x
  __builtin_assume(lane < size);
  return lane;
}

__device__ __forceinline__ void warp::sync() noexcept { __syncwarp(); }

__device__ __forceinline__ std::uint32_t warp::ballot(bool vote) noexcept {
  return __ballot_sync(detail::all_lanes, static_cast<int>(vote));
}

__device__ __forceinline__ bool warp::sync_any(bool vote) noexcept {
  sync();
  return __any_sync(detail::all_lanes, static_cast<int>(vote)) != 0;
}

__device__ __forceinline__ std::uint32_t warp::shuffle(std::uint32_t value,
                                                       std::uint32_t source) noexcept {
  return __shfl_sync(detail::all_lanes, value, static_cast<int>(source));
}

__device__ __forceinline__ std::uint32_t warp::sum(std::uint32_t value) noexcept {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_add_sync(detail::all_lanes, value);
#else
  return shuffle(inclusive_sum(value), size - 1);
#endif
}

__device__ __forceinline__ std::uint32_t warp::highest(std::uint32_t value) noexcept {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(detail::all_lanes, value);
#else
  for (std::uint32_t step = 1; step < size; step *= 2) {
    value = umax(value, shuffle(value, rank() ^ step));
  }
  return value;
#endif
}

__device__ __forceinline__ std::uint32_t warp::inclusive_sum(std::uint32_t value) noexcept {
  // The shuffle's own predicate says whether the lane below exists, which saves a comparison.
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t step = 1; step < size; step *= 2) {
    asm volatile(
        "{ .reg .u32 below; .reg .pred exists;"
        "  shfl.sync.up.b32 below|exists, %0, %1, 0, 0xffffffff;"
        "  @exists add.u32 %0, %0, below; }"
        : "+r"(value)
        : "r"(step));
  }
  return value;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI

#endif
