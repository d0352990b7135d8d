// Tells pinned host memory from pageable. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cuda.h>
#include <cuda_runtime.h>

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Remembers the pinned allocation, or the pageable page, that it looked up last.
class pinned_finder {
 public:
  /// Where the GPU sees `range`, which is not empty. Null unless one pinned allocation holds it.
  template <class Void>
  auto* on_device(chunk<Void> range) noexcept {
    auto* const first = static_cast<const_like_t<Void, std::uint8_t>*>(range.data);
    if (!holds(first)) look_up(first);
    return is_pinned_ && holds(first + range.size - 1) ? first + shift_ : nullptr;
  }

  /// Whether the byte lies in what it remembers.
  [[nodiscard]] bool holds(const void* byte) const noexcept {
    return address_of(byte) - begin_ < size_;
  }

 private:
  static constexpr std::size_t page_bytes = 4096;

  /// Only the driver tells an allocation's extent. This way, a program need not link it.
  static decltype(&cuPointerGetAttributes) driver_query() noexcept {
    void* entry = nullptr;
#if CUDART_VERSION >= 12'050
    cudaGetDriverEntryPointByVersion("cuPointerGetAttributes", &entry, 12'000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuPointerGetAttributes", &entry, cudaEnableDefault);
#endif
    return reinterpret_cast<decltype(&cuPointerGetAttributes)>(entry);
  }

  void look_up(const void* byte) noexcept {
    is_pinned_ = false;
    begin_ = address_of(byte) / page_bytes * page_bytes;
    size_ = page_bytes;
    cudaPointerAttributes found{};
    if (cudaPointerGetAttributes(&found, byte) != cudaSuccess || found.type != cudaMemoryTypeHost) {
      return;
    }

    static const auto query = driver_query();
    const CUdeviceptr seen_at = address_of(found.devicePointer);
    CUdeviceptr begin = 0;
    std::size_t size = 0;
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void* values[] = {&begin, &size};
    if (query == nullptr || query(2, names, values, seen_at) != CUDA_SUCCESS ||
        seen_at - begin >= size) {
      return;
    }
    begin_ = address_of(byte) - (seen_at - begin);
    size_ = size;
    shift_ = static_cast<std::ptrdiff_t>(seen_at - address_of(byte));
    is_pinned_ = true;
  }

  std::uintptr_t begin_ = 0;
  std::size_t size_ = 0;
  std::ptrdiff_t shift_ = 0;
  bool is_pinned_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
