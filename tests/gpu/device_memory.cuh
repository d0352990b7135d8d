// Device buffers that are freed together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

#include "gpu/device.cuh"

namespace test {

/// Whether each buffer is an allocation of its own, so that compute-sanitizer sees its end.
/// Otherwise they share slabs, which spares a test thousands of calls to the driver.
inline bool exact_allocations() { return std::getenv("CUDEC_EXACT_ALLOCATIONS") != nullptr; }

class device_memory {
 public:
  /// The `skew` bytes in front stay uninitialised, so that initcheck reports a load of them.
  cudec::byte_span allocate(std::size_t skew, std::size_t size) {
    const std::size_t needed = skew + size;
    if (needed == 0) return {};
    if (needed > rest_.size()) {
      const std::size_t wanted = exact_allocations() ? needed : std::max(needed, slab_bytes);
      std::uint8_t* memory = nullptr;
      check(cudaMalloc(&memory, wanted));
      allocations_.emplace_back(memory, cudaFree);
      rest_ = {memory, wanted};
    }
    const cudec::byte_span buffer = rest_.subspan(skew, size);
    rest_ = rest_.subspan(std::min(rest_.size(), needed + (0 - needed) % alignment));
    return buffer;
  }

  cudec::byte_span place(const bytes& content, std::size_t skew) {
    const cudec::byte_span placed = allocate(skew, content.size());
    check(cudaMemcpy(placed.data(), content.data(), content.size(), cudaMemcpyHostToDevice));
    return placed;
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    const auto* const first = reinterpret_cast<const std::uint8_t*>(values.data());
    return reinterpret_cast<T*>(place({first, first + values.size() * sizeof(T)}, 0).data());
  }

  static bytes fetch(cudec::const_byte_span placed) {
    return download(placed.data(), placed.size());
  }

 private:
  static constexpr std::size_t slab_bytes = 1 << 20;
  static constexpr std::size_t alignment = 256;

  cudec::byte_span rest_; // of the last allocation
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> allocations_;
};

} // namespace test
