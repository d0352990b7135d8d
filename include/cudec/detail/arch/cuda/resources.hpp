// Streams, events and memory that an object owns. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cuda_runtime.h>

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/cuda/runtime.hpp>
#include <memory>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <auto Release>
struct released_by {
  void operator()(auto* handle) const noexcept { Release(handle); }
};

/// A stream that is ordered with the default one.
class owned_stream {
 public:
  [[nodiscard]] bool is_open() const noexcept { return event_ != nullptr; }
  [[nodiscard]] stream_ref get() const noexcept { return stream_.get(); }

  /// An urgent one's kernels start before those that wait on other streams.
  [[nodiscard]] status open(bool is_urgent) noexcept {
    int priority = 0;
    cudaStream_t stream = nullptr;
    cudaEvent_t event = nullptr;
    cudaError_t error =
        is_urgent ? cudaDeviceGetStreamPriorityRange(nullptr, &priority) : cudaSuccess;
    if (error == cudaSuccess)
      error = cudaStreamCreateWithPriority(&stream, cudaStreamDefault, priority);
    if (error == cudaSuccess) error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    stream_.reset(stream);
    event_.reset(event);
    return status_of(error);
  }

  /// Holds its later work back until the work that is on `earlier` now is done.
  [[nodiscard]] status follow(const owned_stream& earlier) const noexcept {
    const cudaError_t error = cudaEventRecord(event_.get(), earlier.stream_.get());
    return status_of(error != cudaSuccess ? error
                                          : cudaStreamWaitEvent(stream_.get(), event_.get()));
  }

  [[nodiscard]] status upload(void* to, const void* from, std::size_t bytes) const noexcept {
    return status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_.get()));
  }

  [[nodiscard]] status download(void* to, const void* from, std::size_t bytes) const noexcept {
    return status_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_.get()));
  }

  [[nodiscard]] status wait() const noexcept {
    return is_open() ? status_of(cudaStreamSynchronize(stream_.get())) : status::ok;
  }

 private:
  std::unique_ptr<CUstream_st, released_by<cudaStreamDestroy>> stream_;
  std::unique_ptr<CUevent_st, released_by<cudaEventDestroy>> event_;
};

using device_memory = std::unique_ptr<std::uint8_t, released_by<cudaFree>>;
using pinned_memory = std::unique_ptr<std::uint8_t, released_by<cudaFreeHost>>;

template <class Memory>
[[nodiscard]] status allocate(Memory& memory, std::size_t bytes) noexcept {
  std::uint8_t* first = nullptr;
  const cudaError_t error = std::same_as<Memory, pinned_memory> ? cudaMallocHost(&first, bytes)
                                                                : cudaMalloc(&first, bytes);
  memory.reset(first);
  return status_of(error);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
