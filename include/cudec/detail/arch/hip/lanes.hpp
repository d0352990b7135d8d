// What the lanes of a warp do together, under HIP. Empty otherwise.
//
// Where a wavefront has 64 lanes, a warp is one half of it, and the other half may be masked off on
// another branch. So nothing here reads the other half, or takes a warp's value for a wavefront's.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_HIP

namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend {

// HIP has no names for these that both of its platforms know.
#ifdef __HIP__

__device__ __forceinline__ std::uint32_t wavefront_lane() noexcept { return __lane_id(); }

__device__ __forceinline__ std::uint64_t wavefront_ballot(bool vote) noexcept {
  return __ballot(static_cast<int>(vote));
}

__device__ __forceinline__ std::uint32_t wavefront_shuffle(std::uint32_t value,
                                                           std::uint32_t source) noexcept {
  return static_cast<std::uint32_t>(
      __builtin_amdgcn_ds_bpermute(static_cast<int>(4 * source), static_cast<int>(value)));
}

/// Lanes in lockstep need no instruction. This holds the compiler to the order.
__device__ __forceinline__ void sync_warp() noexcept {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#else

__device__ __forceinline__ std::uint32_t wavefront_lane() noexcept {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

__device__ __forceinline__ std::uint64_t wavefront_ballot(bool vote) noexcept {
  return __ballot_sync(~0U, static_cast<int>(vote));
}

__device__ __forceinline__ std::uint32_t wavefront_shuffle(std::uint32_t value,
                                                           std::uint32_t source) noexcept {
  return __shfl_sync(~0U, value, static_cast<int>(source));
}

__device__ __forceinline__ void sync_warp() noexcept { __syncwarp(); }

#endif

__device__ __forceinline__ std::uint32_t lane() noexcept { return wavefront_lane() % 32; }

/// Of the caller's warp, in its wavefront.
__device__ __forceinline__ std::uint32_t first_lane() noexcept { return wavefront_lane() & 32; }

/// In a block of one wavefront, ROCm's vote has no barrier and orders no memory.
__device__ __forceinline__ bool sync_block_any(bool vote) noexcept {
  __threadfence_block();
  const bool any = __syncthreads_or(static_cast<int>(vote)) != 0;
  __threadfence_block();
  return any;
}

__device__ __forceinline__ std::uint32_t ballot(bool vote) noexcept {
  return static_cast<std::uint32_t>(wavefront_ballot(vote) >> first_lane());
}

__device__ __forceinline__ bool any(bool vote) noexcept { return ballot(vote) != 0; }

__device__ __forceinline__ std::uint32_t shuffle(std::uint32_t value,
                                                 std::uint32_t source) noexcept {
  return wavefront_shuffle(value, first_lane() + source % 32);
}

__device__ __forceinline__ std::uint32_t inclusive_sum(std::uint32_t value) noexcept {
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t step = 1; step < 32; step *= 2) {
    const std::uint32_t below = shuffle(value, lane() - step);
    value += lane() >= step ? below : 0;
  }
  return value;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend

#endif
