// What the lanes of a warp do together, under CUDA. Empty otherwise.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_CUDA

namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend {

inline constexpr std::uint32_t all_lanes = 0xffff'ffff;

__device__ __forceinline__ std::uint32_t lane() noexcept {
  std::uint32_t lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane)); // right for blocks of any shape, unlike threadIdx.x
  return lane;
}

__device__ __forceinline__ void sync_warp() noexcept { __syncwarp(); }

__device__ __forceinline__ bool sync_block_any(bool vote) noexcept {
  return __syncthreads_or(static_cast<int>(vote)) != 0;
}

__device__ __forceinline__ std::uint32_t ballot(bool vote) noexcept {
  return __ballot_sync(all_lanes, static_cast<int>(vote));
}

__device__ __forceinline__ bool any(bool vote) noexcept {
  return __any_sync(all_lanes, static_cast<int>(vote)) != 0;
}

__device__ __forceinline__ std::uint32_t shuffle(std::uint32_t value,
                                                 std::uint32_t source) noexcept {
  return __shfl_sync(all_lanes, value, static_cast<int>(source));
}

__device__ __forceinline__ std::uint32_t inclusive_sum(std::uint32_t value) noexcept {
  // The shuffle's own predicate says whether the lane below exists, which saves a comparison.
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t step = 1; step < 32; step *= 2) {
    asm volatile(
        "{ .reg .u32 below; .reg .pred exists;"
        "  shfl.sync.up.b32 below|exists, %0, %1, 0, 0xffffffff;"
        "  @exists add.u32 %0, %0, below; }"
        : "+r"(value)
        : "r"(step));
  }
  return value;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend

#endif
