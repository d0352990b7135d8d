// Several blocks at work on one chunk, and the words through which they take turns.
#pragma once

#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

#ifdef __CUDACC__
#include <cuda/atomic>
#endif

namespace cudec::detail {

/// A word that threads of several blocks use at once. On the host, they take turns.
template <class Word>
struct shared_word {
  Word word;

  [[nodiscard]] CUDEC_DETAIL_INLINE Word load() noexcept {
#ifdef __CUDA_ARCH__
    return atom().load(cuda::memory_order_relaxed);
#else
    return word;
#endif
  }

  CUDEC_DETAIL_INLINE void store(Word value) noexcept {
#ifdef __CUDA_ARCH__
    atom().store(value, cuda::memory_order_relaxed);
#else
    word = value;
#endif
  }

  /// After a barrier, the caller's block sees what the block that released the value had written.
  [[nodiscard]] CUDEC_DETAIL_INLINE Word acquire() noexcept {
#ifdef __CUDA_ARCH__
    return atom().load(cuda::memory_order_acquire);
#else
    return word;
#endif
  }

  CUDEC_DETAIL_INLINE void release(Word value) noexcept {
#ifdef __CUDA_ARCH__
    atom().store(value, cuda::memory_order_release);
#else
    word = value;
#endif
  }

  CUDEC_DETAIL_INLINE Word fetch_add(Word value) noexcept {
#ifdef __CUDA_ARCH__
    return atom().fetch_add(value, cuda::memory_order_relaxed);
#else
    return (word += value) - value;
#endif
  }

  CUDEC_DETAIL_INLINE void raise_to(Word value) noexcept {
#ifdef __CUDA_ARCH__
    atom().fetch_max(value, cuda::memory_order_relaxed);
#else
    word = max(word, value);
#endif
  }

#ifdef __CUDACC__
  __device__ auto atom() noexcept {
    return cuda::atomic_ref<Word, cuda::thread_scope_device>{word};
  }
#endif
};

/// What the blocks of a crew share. It begins as zeros.
struct [[gnu::may_alias]] crew_board {
  static constexpr std::uint32_t draw_limit = 1U << 24;

  /// How many numbers have been drawn, plus `draw_limit` for each block that has left.
  shared_word<std::uint32_t> draws;
  shared_word<std::uint32_t> finished;
  shared_word<unsigned long long> reached;

#ifdef __CUDACC__
  /// Returns how many blocks have left, with this one. The last may reuse the board's memory.
  __device__ std::uint32_t leave() noexcept {
    return draws.atom().fetch_add(draw_limit, cuda::memory_order_acq_rel) / draw_limit + 1;
  }
#endif
};

/// One block of a crew, as a group. The others make the same call, at any time or never: a block
/// waits only for work that a running one has drawn.
template <class Block>
struct crew : Block {
  crew_board* board;
};

template <class Group>
inline constexpr bool is_crew = false;
template <class Block>
inline constexpr bool is_crew<crew<Block>> = true;

} // namespace cudec::detail
