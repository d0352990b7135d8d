// The calls of HIP's runtime that differ from CUDA's in more than their names. Empty otherwise.
//
// ROCm's stream-ordered allocator is reported to corrupt memory, as late as release 7.2
// (ROCm/rocm-systems, issue 10943). So every GPU counts as one with no memory pools.
#pragma once

#include <cudec/core/config.hpp>

#ifdef CUDEC_DETAIL_HIP

#define CUDEC_DETAIL_API(name) hip##name

namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend {

inline constexpr hipError_t out_of_memory = hipErrorOutOfMemory;

#ifdef __HIP__
inline constexpr std::int32_t arrow_device_type = 10; // ARROW_DEVICE_ROCM
#else
inline constexpr std::int32_t arrow_device_type = 2; // ARROW_DEVICE_CUDA
#endif

inline bool has_memory_pools() noexcept { return false; }

inline hipError_t allocate_on(hipStream_t /*stream*/, void** memory, std::size_t bytes,
                              bool /*is_kept*/) noexcept {
  return hipMalloc(memory, bytes);
}

inline void free_on(hipStream_t stream, void* memory) noexcept {
  static_cast<void>(hipStreamSynchronize(stream));
  static_cast<void>(hipFree(memory));
}

/// Without the flag, whether the GPU caches it would depend on the environment.
inline hipError_t allocate_pinned(void** memory, std::size_t bytes) noexcept {
  return hipHostMalloc(memory, bytes, hipHostMallocCoherent);
}

inline hipError_t free_pinned(void* memory) noexcept { return hipHostFree(memory); }

/// An error that is only the answer to a question is none for the caller to find.
inline bool is_answered(hipError_t error) noexcept {
  if (error != hipSuccess) static_cast<void>(hipGetLastError());
  return error == hipSuccess;
}

inline void* pinned_address(const void* byte) noexcept {
  hipPointerAttribute_t found{};
  const bool is_pinned =
      is_answered(hipPointerGetAttributes(&found, byte)) && found.type == hipMemoryTypeHost;
  return is_pinned ? found.devicePointer : nullptr;
}

inline bool find_extent(void* byte, std::uintptr_t& begin, std::size_t& size) noexcept {
  const auto ask = [&](void* value, hipPointer_attribute name) {
    return is_answered(hipPointerGetAttribute(value, name, reinterpret_cast<hipDeviceptr_t>(byte)));
  };
  return ask(&begin, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR) &&
         ask(&size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::backend

#endif
