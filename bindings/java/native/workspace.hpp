// The scratch that a `cudec.Codec` keeps between calls. CUDA would map and unmap it for each.
#pragma once

#include <bit>
#include <memory>
#include <mutex>

#include "jni.hpp"

namespace cudec::java {

class kept_workspace {
 public:
  /// Gives `batch` so many bytes, for as long as the result is held. It gives none if they are too
  /// many to keep or to be had, or while another call has them. That call then allocates its own.
  [[nodiscard]] std::unique_lock<std::mutex> lend(cudec_batch& batch, std::size_t bytes) {
    std::unique_lock held{turn_, std::try_to_lock};
    if (!held || bytes == 0 || bytes > most_bytes) return {};
    int device = 0;
    check(cudaGetDevice(&device));
    if (bytes > size_ || device != device_) replace(std::bit_ceil(bytes), device);
    batch.workspace = memory_.get();
    batch.workspace_size = size_;
    return held;
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{512} << 20;

  void replace(std::size_t bytes, int device) noexcept {
    memory_.reset();
    void* made = nullptr;
    if (cudaMalloc(&made, bytes) != cudaSuccess) cudaGetLastError();
    memory_.reset(made);
    size_ = made == nullptr ? 0 : bytes;
    device_ = device;
  }

  std::mutex turn_;
  std::unique_ptr<void, decltype(&cudaFree)> memory_{nullptr, cudaFree};
  std::size_t size_ = 0;
  int device_ = 0;
};

} // namespace cudec::java
