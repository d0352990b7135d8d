// Memory operations of one thread that plain C++ cannot spell on the GPU.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/intrinsics.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The unit in which the GPU's caches are filled and written.
inline constexpr std::uint32_t sector_bytes = 32;
inline constexpr std::uint32_t line_bytes = 4 * sector_bytes;

/// `Count` words that move in one aligned access, over memory of any type.
template <std::size_t Count>
struct alignas(4 * Count) CUDEC_DETAIL_MAY_ALIAS words {
  std::uint32_t at[Count];
};

template <std::size_t Count>
CUDEC_DETAIL_INLINE words<Count> load_words(const void* aligned) noexcept {
  return *static_cast<const words<Count>*>(aligned);
}

template <std::size_t Count>
CUDEC_DETAIL_INLINE void store_words(void* aligned, words<Count> value) noexcept {
  *static_cast<words<Count>*>(aligned) = value;
}

/// Whether `pointer` is in the GPU's global memory.
CUDEC_DETAIL_INLINE bool is_global([[maybe_unused]] const void* pointer) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  return backend::is_global(pointer);
#else
  return true;
#endif
}

/// Tells the compiler that `pointer` is in global memory. It then also knows that lanes which load
/// from one address get one value, and stay converged when they branch on it.
template <class T>
CUDEC_DETAIL_INLINE T* as_global(T* pointer) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  return backend::as_global(pointer);
#else
  return pointer;
#endif
}

/// `value`, of which nvcc then knows nothing, so it cannot fold it into its uses.
CUDEC_DETAIL_INLINE std::uint32_t opaque(std::uint32_t value) noexcept {
#if CUDEC_DETAIL_SM
  asm("" : "+r"(value));
#endif
  return value;
}

CUDEC_DETAIL_INLINE std::uintptr_t opaque(std::uintptr_t value) noexcept {
#if CUDEC_DETAIL_SM
  asm("" : "+l"(value));
#endif
  return value;
}

/// `address + offset`, in one instruction.
CUDEC_DETAIL_INLINE std::uintptr_t add_signed(std::uintptr_t address,
                                              std::int32_t offset) noexcept {
  const auto one = static_cast<std::int32_t>(opaque(1U));
  return address + static_cast<std::uintptr_t>(std::int64_t{offset} * one);
}

/// The byte at `address`. If `Global`, it must pass `is_global`, and is cheaper to reach.
template <bool Global>
CUDEC_DETAIL_INLINE std::uint8_t* byte_at(std::uintptr_t address) noexcept {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie in any of several buffers
  auto* const pointer = reinterpret_cast<std::uint8_t*>(address);
  return Global ? as_global(pointer) : pointer;
}

/// Starts to copy 16 aligned bytes. They have arrived after this thread's next `await_copies`.
/// `Global` promises that they go from global to shared memory.
template <bool Global = false>
CUDEC_DETAIL_INLINE void start_vector_copy(void* to, const void* from) noexcept {
#if CUDEC_DETAIL_SM >= 800
  if (Global || (__isShared(to) != 0 && is_global(from))) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(to))),
                   "l"(__cvta_generic_to_global(from))
                 : "memory");
    return;
  }
#endif
  store_words(to, load_words<4>(from));
}

CUDEC_DETAIL_INLINE void await_copies() noexcept {
#if CUDEC_DETAIL_SM >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/// Starts moving a byte of global memory to the L2 cache. Does nothing for other memory.
CUDEC_DETAIL_INLINE void prefetch(const void* byte) noexcept {
#ifdef CUDEC_DETAIL_ON_GPU
  backend::prefetch(byte);
#else
  // A load, so that a sanitizer holds prefetches to the same bounds as other reads.
  [[maybe_unused]] const std::uint8_t value = *static_cast<const volatile std::uint8_t*>(byte);
#endif
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
