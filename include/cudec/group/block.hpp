// The group of one thread block.
#pragma once

#include <cstdint>
#include <cudec/core/config.hpp>
#include <cudec/group/warp.hpp>

namespace cudec {

/// A whole block, of any shape, that was launched with exactly `Threads` threads.
template <std::uint32_t Threads>
struct block {
  static_assert(Threads % warp::size == 0 && Threads >= warp::size && Threads <= 1024,
                "a block has 32 to 1,024 threads, in whole warps");

  static constexpr std::uint32_t size = Threads;

  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t rank() noexcept;
  CUDEC_DETAIL_DEVICE static void sync() noexcept;

  /// A barrier that also tells whether any thread's `vote` is true.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static bool sync_any(bool vote) noexcept;

  /// The calling thread's warp.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static warp this_warp() noexcept { return {}; }

  /// `rank() / 32`. All lanes of a warp call it together.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t warp_index() noexcept;
};

#ifdef __CUDACC__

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
  return __syncthreads_or(static_cast<int>(vote)) != 0;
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

#endif

} // namespace cudec
