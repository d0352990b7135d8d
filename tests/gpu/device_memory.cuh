// Device buffers that each have an allocation of their own, so that compute-sanitizer sees their
// ends.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "gpu/device.cuh"

namespace test {

class device_memory {
 public:
  /// The `skew` bytes in front stay uninitialised, so that initcheck reports a load of them.
  cudec::byte_span allocate(std::size_t skew, std::size_t size) {
    std::uint8_t* memory = nullptr;
    check(cudaMalloc(&memory, skew + size));
    allocations_.emplace_back(memory, cudaFree);
    return {memory + skew, size};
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
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> allocations_;
};

} // namespace test
