// Words that many threads change, and through which blocks take turns. On the host, threads take
// turns anyway.
//
// <cuda/atomic> has the same instructions, but adds over a second to each file that includes it.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Sets bits in a word that other threads of the group may be setting bits in.
CUDEC_DETAIL_INLINE void set_bits(std::uint32_t& word, std::uint32_t bits) noexcept {
#ifdef __CUDA_ARCH__
  atomicOr(&word, bits);
#else
  word |= bits; // on the host, a group's threads take turns
#endif
}

/// Flips bits of a word that any thread of the GPU may be flipping bits of.
CUDEC_DETAIL_INLINE void flip_bits(unsigned long long& word, std::uint64_t bits) noexcept {
#ifdef __CUDA_ARCH__
  atomicXor(&word, bits);
#else
  word ^= bits;
#endif
}

/// Adds to a word that other threads, of any block, may be adding to, and returns what it held.
template <class Group>
CUDEC_DETAIL_INLINE std::uint32_t fetch_add(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  // One thread's storage may be local memory, which has no atomics.
  if constexpr (Group::size > 1) return atomicAdd(&word, value);
#endif
  return (word += value) - value;
}

/// Raises a word that other threads, of any block, may be raising, if it is below `value`.
template <class Group>
CUDEC_DETAIL_INLINE void raise_to(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  if constexpr (Group::size > 1) {
    atomicMax(&word, value);
    return;
  }
#endif
  word = max(word, value);
}

/// Adds to a counter that any thread of the GPU may be adding to, and returns what it held.
CUDEC_DETAIL_INLINE std::uint64_t add_to_counter(unsigned long long& counter,
                                                 std::uint64_t value) noexcept {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, value);
#else
  return (counter += value) - value;
#endif
}

/// Raises a bound that any thread of the GPU may be raising, if it is below `value`.
CUDEC_DETAIL_INLINE void raise_bound(unsigned long long& bound, std::uint64_t value) noexcept {
#ifdef __CUDA_ARCH__
  atomicMax(&bound, value);
#else
  bound = max<unsigned long long>(bound, value);
#endif
}

/// The same for a cause, by its number.
CUDEC_DETAIL_INLINE void raise_cause(cause& worst, cause fault) noexcept {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<int*>(&worst), static_cast<int>(fault));
#else
  worst = max(worst, fault);
#endif
}

/// Lowers a bound that any thread of the GPU may be lowering, if it is above `value`.
CUDEC_DETAIL_INLINE void lower_to(unsigned long long& bound, std::uint64_t value) noexcept {
#ifdef __CUDA_ARCH__
  atomicMin(&bound, value);
#else
  bound = min<unsigned long long>(bound, value);
#endif
}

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

CUDEC_DETAIL_INLINE void post(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  asm volatile("st.relaxed.gpu.b32 [%0], %1;" : : "l"(&word), "r"(value) : "memory");
#else
  word = value;
#endif
}

/// Leaves the multiprocessor to other warps for a moment, while this one waits for a block.
CUDEC_DETAIL_INLINE void back_off() noexcept {
#ifdef __CUDA_ARCH__
  __nanosleep(200);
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

/// Adds to a word as both an `acquire` and a `release`, and returns what it held.
CUDEC_DETAIL_INLINE std::uint32_t add_in_turn(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef __CUDA_ARCH__
  std::uint32_t held = 0;
  asm volatile("atom.acq_rel.gpu.add.u32 %0, [%1], %2;"
               : "=r"(held)
               : "l"(&word), "r"(value)
               : "memory");
  return held;
#else
  return (word += value) - value;
#endif
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
