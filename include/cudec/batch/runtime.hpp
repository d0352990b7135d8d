// Launches and scratch memory, with statuses for errors. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cudec/batch/options.hpp>
#include <cudec/batch/stream_memory.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/memory.hpp>
#include <memory>
#include <utility>

namespace cudec::detail {

inline constexpr std::uint32_t items_per_block = 256;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
inline constexpr std::uint32_t threads_per_sm = 1024;
#else
inline constexpr std::uint32_t threads_per_sm = 1536; // or more
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900 && __CUDA_ARCH__ != 1000
inline constexpr std::uint32_t most_blocks_per_sm = 16; // or more
#else
inline constexpr std::uint32_t most_blocks_per_sm = 32;
#endif

/// The block's dynamic shared memory, as an array.
template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ __align__(128) std::uint8_t cudec_shared[];
  return reinterpret_cast<T*>(cudec_shared);
}

inline status status_of(cudaError_t error) noexcept {
  if (error == cudaSuccess) return status::ok;
  return error == cudaErrorMemoryAllocation ? status::out_of_memory : status::cuda_error;
}

/// The runtime calls of one batch call. After the first that fails, the rest do nothing.
class call {
 public:
  call(workspace_ref workspace, stream_ref stream) noexcept
      : workspace_{workspace}, stream_{stream} {}
  call(const call&) = delete;
  call& operator=(const call&) = delete;

  ~call() {
    for (std::size_t i = 0; i < allocated_; ++i) free_on(stream_.get(), allocations_[i]);
  }

  [[nodiscard]] status outcome() const noexcept { return status_; }
  [[nodiscard]] bool ok() const noexcept { return status_ == status::ok; }

  /// What is left of the caller's workspace.
  [[nodiscard]] workspace_ref workspace() const noexcept { return workspace_; }

  /// Takes on the status of a nested call.
  void report(status nested) noexcept { status_ = nested; }

  [[nodiscard]] std::uint32_t attribute(cudaDeviceAttr name) noexcept {
    int device = 0;
    int value = 0;
    if (ok()) check(cudaGetDevice(&device));
    if (ok()) check(cudaDeviceGetAttribute(&value, name, device));
    return static_cast<std::uint32_t>(value);
  }

  /// Scratch until the end of this call's work on the stream, or null.
  template <class T>
  [[nodiscard]] T* allocate(std::size_t count) noexcept {
    if (ok() && count > SIZE_MAX / sizeof(T)) status_ = status::out_of_memory;
    if (!ok()) return nullptr;
    const std::size_t bytes = count * sizeof(T);
    void* array = nullptr;
    if (workspace_.data == nullptr) {
      check(allocate_on(stream_.get(), &array, bytes));
      if (ok()) allocations_[allocated_++] = array;
    } else if (std::align(alignof(T), bytes, workspace_.data, workspace_.bytes) != nullptr) {
      array = workspace_.data;
      workspace_ = {static_cast<char*>(array) + bytes, workspace_.bytes - bytes};
    } else {
      status_ = status::invalid_argument;
    }
    return static_cast<T*>(array);
  }

  /// At least how much `allocate_rest` would give, up to `wanted`.
  [[nodiscard]] std::size_t available(std::size_t wanted) const noexcept {
    if (workspace_.data == nullptr) return wanted;
    return min(wanted, workspace_.bytes - min<std::size_t>(workspace_.bytes, line_bytes - 1));
  }

  /// `wanted` bytes of scratch, or else all that is left of the workspace, however much that is.
  [[nodiscard]] byte_span allocate_rest(std::size_t wanted) noexcept {
    if (workspace_.data == nullptr) return {allocate<std::uint8_t>(wanted), ok() ? wanted : 0};
    if (std::align(line_bytes, 0, workspace_.data, workspace_.bytes) == nullptr) return {};
    return {static_cast<std::uint8_t*>(workspace_.data), std::exchange(workspace_.bytes, 0)};
  }

  template <class T>
  void clear(T* objects, std::size_t count = 1) noexcept {
    if (ok()) check(cudaMemsetAsync(objects, 0, count * sizeof(T), stream_.get()));
  }

  struct grid {
    std::size_t blocks;
    std::uint32_t threads;
    std::uint32_t shared_bytes;
  };

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), grid shape, const Arguments&... arguments) noexcept {
    if (ok() && shape.shared_bytes != 0) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shape.shared_bytes)));
    }
    if (ok() && shape.blocks > INT32_MAX) status_ = status::unsupported;
    cudaLaunchConfig_t config{};
    config.gridDim = static_cast<unsigned>(shape.blocks);
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = stream_.get();
    // Unlike cudaGetLastError, this neither reports nor clears an earlier error of the caller's.
    if (ok()) check(cudaLaunchKernelEx(&config, kernel, arguments...));
  }

  /// Launches a thread for each of `count` items, at least one, and passes `count` first.
  template <class Kernel, class... Arguments>
  void launch_per_item(Kernel kernel, std::size_t count, const Arguments&... arguments) noexcept {
    launch(kernel, {(count - 1) / items_per_block + 1, items_per_block, 0}, count, arguments...);
  }

 private:
  void check(cudaError_t error) noexcept {
    if (error != cudaSuccess) status_ = status_of(error);
  }

  workspace_ref workspace_;
  stream_ref stream_;
  status status_ = status::ok;
  void* allocations_[6] = {}; // containers need the most
  std::size_t allocated_ = 0;
};

/// The calling thread's item under `launch_per_item`. It may be past the last.
__device__ inline std::size_t this_item() {
  return std::size_t{blockIdx.x} * items_per_block + threadIdx.x;
}

} // namespace cudec::detail

#endif
