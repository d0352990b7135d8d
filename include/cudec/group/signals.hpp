// Words of global memory through which blocks take turns. On the host, threads do so anyway.
//
// <cuda/atomic> has the same instructions, but adds over a second to each file that includes it.
#pragma once

#include <cstdint>
#include <cudec/core/config.hpp>

namespace cudec::detail {

/// Reads a word that another block may be writing. It orders no other access.
[[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t peek(const std::uint32_t& word) noexcept {
#ifdef __CUDA_ARCH__
  std::uint32_t value = 0;
  asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(value) : "l"(&word) : "memory");
  return value;
#else
  return word;
#endif
}

[[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t peek(const std::uint64_t& word) noexcept {
#ifdef __CUDA_ARCH__
  std::uint64_t value = 0;
  asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(value) : "l"(&word) : "memory");
  return value;
#else
  return word;
#endif
}

/// Writes a word that other blocks may `peek` at.
CUDEC_DETAIL_INLINE void post(std::uint64_t& word, std::uint64_t value) noexcept {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.b64 [%0], %1;" : : "l"(&word), "l"(value) : "memory");
#else
  word = value;
#endif
}

/// After a barrier, the caller's block sees what the block that released the value had written.
[[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t acquire(const std::uint32_t& word) noexcept {
#ifdef __CUDA_ARCH__
  std::uint32_t value = 0;
  asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(value) : "l"(&word) : "memory");
  return value;
#else
  return word;
#endif
}

CUDEC_DETAIL_INLINE void release(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  asm volatile("st.release.gpu.b32 [%0], %1;" : : "l"(&word), "r"(value) : "memory");
#else
  word = value;
#endif
}

#ifdef __CUDACC__
/// Adds to a word as both an `acquire` and a `release`, and returns what it held.
__device__ __forceinline__ std::uint32_t add_in_turn(std::uint32_t& word,
                                                     std::uint32_t value) noexcept {
  std::uint32_t held = 0;
  asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], %2;"
               : "=r"(held)
               : "l"(&word), "r"(value)
               : "memory");
  return held;
}
#endif

} // namespace cudec::detail
