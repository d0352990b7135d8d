// The members of `cudec::warp`. Empty in plain C++.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/intrinsics.hpp>
#include <cudec/group/warp.hpp> // NOLINT(misc-header-include-cycle): either may come first

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI {

__device__ __forceinline__ std::uint32_t warp::rank() noexcept {
  const std::uint32_t lane = detail::backend::lane();
  __builtin_assume(lane < size);
  return lane;
}

__device__ __forceinline__ void warp::sync() noexcept { detail::backend::sync_warp(); }

__device__ __forceinline__ std::uint32_t warp::ballot(bool vote) noexcept {
  return detail::backend::ballot(vote);
}

__device__ __forceinline__ bool warp::sync_any(bool vote) noexcept {
  sync();
  return detail::backend::any(vote);
}

__device__ __forceinline__ std::uint32_t warp::shuffle(std::uint32_t value,
                                                       std::uint32_t source) noexcept {
  return detail::backend::shuffle(value, source);
}

__device__ __forceinline__ std::uint32_t warp::sum(std::uint32_t value) noexcept {
#if CUDEC_DETAIL_SM >= 800
  return __reduce_add_sync(detail::backend::all_lanes, value);
#else
  return shuffle(inclusive_sum(value), size - 1);
#endif
}

__device__ __forceinline__ std::uint32_t warp::highest(std::uint32_t value) noexcept {
#if CUDEC_DETAIL_SM >= 800
  return __reduce_max_sync(detail::backend::all_lanes, value);
#else
  for (std::uint32_t step = 1; step < size; step *= 2) {
    const std::uint32_t other = shuffle(value, rank() ^ step);
    value = other > value ? other : value;
  }
  return value;
#endif
}

__device__ __forceinline__ std::uint32_t warp::inclusive_sum(std::uint32_t value) noexcept {
  return detail::backend::inclusive_sum(value);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI

#endif
