// The members of `cudec::block`. Empty in plain C++.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/intrinsics.hpp>
#include <cudec/group/block.hpp> // NOLINT(misc-header-include-cycle): either may come first

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI {

template <std::uint32_t Threads>
__device__ __forceinline__ std::uint32_t block<Threads>::rank() noexcept {
  const std::uint32_t index = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  __builtin_assume(index < size);
  return index;
}

template <std::uint32_t Threads>
__device__ __forceinline__ void block<Threads>::sync() noexcept {
  __syncthreads();
}

template <std::uint32_t Threads>
__device__ __forceinline__ bool block<Threads>::sync_any(bool vote) noexcept {
  return detail::backend::sync_block_any(vote);
}

template <std::uint32_t Threads>
__device__ __forceinline__ std::uint32_t block<Threads>::warp_index() noexcept {
  // The shuffle shows the compiler that all lanes agree, so it can use a uniform register.
  return warp::shuffle(rank() / warp::size, 0);
}

namespace detail {

/// Promises that the block is one-dimensional, which makes `rank()` a single register read.
__device__ __forceinline__ void assume_flat_block() noexcept {
  const std::uint32_t y = threadIdx.y;
  const std::uint32_t z = threadIdx.z;
  __builtin_assume(y == 0);
  __builtin_assume(z == 0);
}

} // namespace detail

} // namespace cudec::inline CUDEC_DETAIL_ABI

#endif
