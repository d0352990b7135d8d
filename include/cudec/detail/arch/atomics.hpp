// Words that many threads change, and through which blocks take turns. On the host, threads take
// turns anyway.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/intrinsics.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Sets bits in a word that other threads of the group may be setting bits in.
CUDEC_DETAIL_INLINE void set_bits(std::uint32_t& word, std::uint32_t bits) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  atomicOr(&word, bits);
#else
  word |= bits; // on the host, a group's threads take turns
#endif
}

/// Flips bits of a word that any thread of the GPU may be flipping bits of.
CUDEC_DETAIL_INLINE void flip_bits(unsigned long long& word, std::uint64_t bits) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  atomicXor(&word, bits);
#else
  word ^= bits;
#endif
}

/// Adds to a word that other threads, of any block, may be adding to, and returns what it held.
template <class Group>
CUDEC_DETAIL_INLINE std::uint32_t fetch_add(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  // One thread's storage may be local memory, which has no atomics.
  if constexpr (Group::size > 1) return atomicAdd(&word, value);
#endif
  return (word += value) - value;
}

/// Raises a word that other threads, of any block, may be raising, if it is below `value`.
template <class Group>
CUDEC_DETAIL_INLINE void raise_to(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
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
#ifdef CUDEC_DETAIL_ON_GPU
  return atomicAdd(&counter, value);
#else
  return (counter += value) - value;
#endif
}

/// Raises a bound that any thread of the GPU may be raising, if it is below `value`.
CUDEC_DETAIL_INLINE void raise_bound(unsigned long long& bound, std::uint64_t value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  atomicMax(&bound, value);
#else
  bound = max<unsigned long long>(bound, value);
#endif
}

/// The same for a cause, by its number.
CUDEC_DETAIL_INLINE void raise_cause(cause& worst, cause fault) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  atomicMax(reinterpret_cast<int*>(&worst), static_cast<int>(fault));
#else
  worst = max(worst, fault);
#endif
}

/// Lowers a bound that any thread of the GPU may be lowering, if it is above `value`.
CUDEC_DETAIL_INLINE void lower_to(unsigned long long& bound, std::uint64_t value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  atomicMin(&bound, value);
#else
  bound = min<unsigned long long>(bound, value);
#endif
}

/// Reads a word that another block may be writing. It orders no other access.
template <std::unsigned_integral Word>
[[nodiscard]] CUDEC_DETAIL_INLINE Word peek(const Word& word) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  return backend::peek(word);
#else
  return static_cast<const volatile Word&>(word); // so that the emulator sees a wait
#endif
}

/// Writes a word that other blocks may `peek` at.
template <std::unsigned_integral Word>
CUDEC_DETAIL_INLINE void post(Word& word, std::type_identity_t<Word> value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  backend::post(word, value);
#else
  word = value;
#endif
}

/// Leaves the multiprocessor to other warps for a moment, while this one waits for a block.
CUDEC_DETAIL_INLINE void back_off() noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  backend::back_off();
#endif
}

/// After a barrier, the caller's block sees what the block that released the value had written.
[[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t acquire(const std::uint32_t& word) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  return backend::acquire(word);
#else
  return peek(word);
#endif
}

CUDEC_DETAIL_INLINE void release(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  backend::release(word, value);
#else
  word = value;
#endif
}

/// Adds to a word as both an `acquire` and a `release`, and returns what it held.
CUDEC_DETAIL_INLINE std::uint32_t add_in_turn(std::uint32_t& word, std::uint32_t value) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  return backend::add_in_turn(word, value);
#else
  return (word += value) - value;
#endif
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
