// A thread's ordered accesses and its hints about memory, under CUDA. Empty otherwise.
//
// <cuda/atomic> has the same instructions, but adds over a second to each file that includes it.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_CUDA

namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend {

__device__ __forceinline__ std::uint32_t peek(const std::uint32_t& word) noexcept {
  std::uint32_t value = 0;
  asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(value) : "l"(&word) : "memory");
  return value;
}

__device__ __forceinline__ std::uint64_t peek(const std::uint64_t& word) noexcept {
  std::uint64_t value = 0;
  asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(value) : "l"(&word) : "memory");
  return value;
}

__device__ __forceinline__ void post(std::uint32_t& word, std::uint32_t value) noexcept {
  asm volatile("st.relaxed.gpu.b32 [%0], %1;" : : "l"(&word), "r"(value) : "memory");
}

__device__ __forceinline__ void post(std::uint64_t& word, std::uint64_t value) noexcept {
  asm volatile("st.relaxed.gpu.b64 [%0], %1;" : : "l"(&word), "l"(value) : "memory");
}

__device__ __forceinline__ std::uint32_t acquire(const std::uint32_t& word) noexcept {
  std::uint32_t value = 0;
  asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(value) : "l"(&word) : "memory");
  return value;
}

__device__ __forceinline__ void release(std::uint32_t& word, std::uint32_t value) noexcept {
  asm volatile("st.release.gpu.b32 [%0], %1;" : : "l"(&word), "r"(value) : "memory");
}

__device__ __forceinline__ std::uint32_t add_in_turn(std::uint32_t& word,
                                                     std::uint32_t value) noexcept {
  std::uint32_t held = 0;
  asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], %2;"
               : "=r"(held)
               : "l"(&word), "r"(value)
               : "memory");
  return held;
}

__device__ __forceinline__ void back_off() noexcept { __nanosleep(200); }

__device__ __forceinline__ bool is_global(const void* pointer) noexcept {
  return __isGlobal(pointer) != 0;
}

template <class T>
__device__ __forceinline__ T* as_global(T* pointer) noexcept {
  // Unlike an assumption or the built-in round trip, this survives until address spaces are
  // inferred.
  std::size_t address = 0;
  asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return static_cast<T*>(__cvta_global_to_generic(address));
}

__device__ __forceinline__ void prefetch(const void* byte) noexcept {
  asm volatile("prefetch.L2 [%0];" : : "l"(byte));
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend

#endif
