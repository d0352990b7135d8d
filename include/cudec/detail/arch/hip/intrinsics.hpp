// A thread's ordered accesses and its hints about memory, under HIP. Empty otherwise.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_HIP

#ifndef __HIP__
#include <cuda/atomic>
#endif

namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend {

// HIP has no names for these that both of its platforms know. An `Order` is as `__ATOMIC_RELAXED`.
#ifdef __HIP__

template <int Order, class Word>
__device__ __forceinline__ Word load(const Word& word) noexcept {
  return __hip_atomic_load(&word, Order, __HIP_MEMORY_SCOPE_AGENT);
}

template <int Order, class Word>
__device__ __forceinline__ void store(Word& word, Word value) noexcept {
  __hip_atomic_store(&word, value, Order, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ __forceinline__ std::uint32_t add_in_turn(std::uint32_t& word,
                                                     std::uint32_t value) noexcept {
  return __hip_atomic_fetch_add(&word, value, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
}

/// For 4 times 64 cycles.
__device__ __forceinline__ void back_off() noexcept { __builtin_amdgcn_s_sleep(4); }

// Only such casts change an address space.
// NOLINTBEGIN(modernize-avoid-c-style-cast,performance-no-int-to-ptr)
__device__ __forceinline__ bool is_global(const void* pointer) noexcept {
  const auto* const flat = (const __attribute__((address_space(0))) void*)pointer;
  return !__builtin_amdgcn_is_shared(flat) && !__builtin_amdgcn_is_private(flat);
}

/// Unlike an assumption, this does no harm to a pointer that is never followed.
template <class T>
__device__ __forceinline__ T* as_global(T* pointer) noexcept {
  return (T*)(__attribute__((address_space(1))) T*)reinterpret_cast<std::uintptr_t>(pointer);
}
// NOLINTEND(modernize-avoid-c-style-cast,performance-no-int-to-ptr)

#else

template <class Word>
using atomic_word = cuda::atomic_ref<Word, cuda::thread_scope_device>;

template <int Order, class Word>
__device__ __forceinline__ Word load(const Word& word) noexcept {
  return atomic_word<Word>{const_cast<Word&>(word)}.load(cuda::memory_order{Order});
}

template <int Order, class Word>
__device__ __forceinline__ void store(Word& word, Word value) noexcept {
  atomic_word<Word>{word}.store(value, cuda::memory_order{Order});
}

__device__ __forceinline__ std::uint32_t add_in_turn(std::uint32_t& word,
                                                     std::uint32_t value) noexcept {
  return atomic_word<std::uint32_t>{word}.fetch_add(value, cuda::memory_order_acq_rel);
}

__device__ __forceinline__ void back_off() noexcept { __nanosleep(200); }

__device__ __forceinline__ bool is_global(const void* pointer) noexcept {
  return __isGlobal(pointer) != 0;
}

template <class T>
__device__ __forceinline__ T* as_global(T* pointer) noexcept {
  return pointer;
}

#endif

template <class Word>
__device__ __forceinline__ Word peek(const Word& word) noexcept {
  return load<__ATOMIC_RELAXED>(word);
}

template <class Word>
__device__ __forceinline__ void post(Word& word, Word value) noexcept {
  store<__ATOMIC_RELAXED>(word, value);
}

__device__ __forceinline__ std::uint32_t acquire(const std::uint32_t& word) noexcept {
  return load<__ATOMIC_ACQUIRE>(word);
}

__device__ __forceinline__ void release(std::uint32_t& word, std::uint32_t value) noexcept {
  store<__ATOMIC_RELEASE>(word, value);
}

/// gfx9 and gfx11 have no such instruction.
__device__ __forceinline__ void prefetch(const void* /*byte*/) noexcept {}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend

#endif
