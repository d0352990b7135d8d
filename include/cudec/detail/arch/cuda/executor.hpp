// The `executor` of a CUDA stream. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cuda_runtime.h>

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/cuda/keeping_pool.hpp>
#include <cudec/detail/arch/cuda/runtime.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/group/block.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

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

/// Where the GPU holds fewer blocks than a body asks for, each may have more registers.
template <class Body>
inline constexpr std::uint32_t blocks_per_sm_of = min<std::uint32_t>(
    Body::blocks_per_sm, min(threads_per_sm / Body::threads, most_blocks_per_sm));

/// The library's only kernel.
template <class Body>
__global__ void __launch_bounds__(Body::threads, blocks_per_sm_of<Body>)
    kernel(const __grid_constant__ Body body) {
  using group = block<Body::threads>;
  extern __shared__ __align__(128) std::uint8_t cudec_shared[];
  assume_flat_block();
  body(group{}, grid_position{blockIdx.x, gridDim.x},
       *reinterpret_cast<typename Body::template shared<group>*>(cudec_shared));
}

class stream_executor : public first_failure {
 public:
  explicit stream_executor(stream_ref stream) noexcept : stream_{stream.get()} {}

  /// Of the current device. After a failure, they are those of a small one.
  [[nodiscard]] device_limits limits() noexcept {
    if (!has_limits_) {
      has_limits_ = true;
      int device = 0;
      if (ok()) report(current_device(device));
      const auto ask = [&](cudaDeviceAttr name, std::uint32_t& limit) {
        int value = 0;
        if (ok()) check(cudaDeviceGetAttribute(&value, name, device));
        if (ok()) limit = static_cast<std::uint32_t>(value);
      };
      ask(cudaDevAttrMultiProcessorCount, limits_.multiprocessors);
      ask(cudaDevAttrMaxSharedMemoryPerBlockOptin, limits_.shared_per_block);
      ask(cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits_.shared_per_sm);
    }
    return limits_;
  }

  /// Null after a failure.
  [[nodiscard]] void* allocate(std::size_t bytes) noexcept {
    void* memory = nullptr;
    if (ok()) report(allocate_on(stream_, &memory, bytes));
    return ok() ? memory : nullptr;
  }

  /// For scratch that a call may well not use. It is no failure if memory is short.
  [[nodiscard]] void* try_to_allocate(std::size_t bytes) noexcept {
    if (!ok()) return nullptr;
    void* memory = nullptr;
    cudaMemPool_t pool = has_memory_pools() ? keeping_pool::for_size(bytes) : nullptr;
    const status outcome = pool != nullptr
                               ? status_of(cudaMallocFromPoolAsync(&memory, bytes, pool, stream_))
                               : allocate_on(stream_, &memory, bytes);
    if (outcome == status::out_of_memory) forget_last_error();
    if (outcome != status::out_of_memory) report(outcome);
    return outcome == status::ok ? memory : nullptr;
  }

  void release(void* memory) const noexcept { free_on(stream_, memory); }

  /// Of the host's, which the stream can copy at full speed. Null after a failure.
  [[nodiscard]] void* allocate_pinned(std::size_t bytes) noexcept {
    void* memory = nullptr;
    if (ok()) check(cudaMallocHost(&memory, bytes));
    return ok() ? memory : nullptr;
  }

  static void release_pinned(void* memory) noexcept { cudaFreeHost(memory); }

  void clear(void* memory, std::size_t bytes, std::uint8_t value = 0) noexcept {
    if (ok()) check(cudaMemsetAsync(memory, value, bytes, stream_));
  }

  /// Either side may be the host's memory.
  void copy(void* to, const void* from, std::size_t bytes) noexcept {
    if (ok()) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

  /// Returns once all work so far is done.
  void wait() noexcept {
    if (ok()) check(cudaStreamSynchronize(stream_));
  }

  /// Waits for a counter. A graph that is being captured has none yet, and gives `otherwise`.
  [[nodiscard]] std::uint64_t read(const unsigned long long* counter,
                                   std::uint64_t otherwise) noexcept {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (ok()) check(cudaStreamIsCapturing(stream_, &capture));
    if (capture != cudaStreamCaptureStatusNone) return otherwise;
    copy(&otherwise, counter, sizeof(otherwise));
    wait();
    return otherwise;
  }

  template <kernel_body Body>
  void launch(const Body& body, std::size_t blocks, start when = start::in_turn) noexcept {
    constexpr std::size_t shared_bytes = shared_bytes_of<Body>;
    if (ok() && shared_bytes > least_shared_bytes) {
      check(cudaFuncSetAttribute(kernel<Body>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 static_cast<int>(shared_bytes)));
    }
    if (blocks > INT32_MAX) report(status::unsupported);
    cudaLaunchConfig_t config{};
    config.gridDim = static_cast<unsigned>(blocks);
    config.blockDim = Body::threads;
    config.dynamicSmemBytes = shared_bytes;
    config.stream = stream_;
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &overlap;
    cudaFuncAttributes compiled{};
    if (ok() && when == start::early) check(cudaFuncGetAttributes(&compiled, kernel<Body>));
    config.numAttrs = compiled.ptxVersion >= 90 ? 1 : 0; // older code would not wait
    // Unlike cudaGetLastError, this neither reports nor clears an earlier error of the caller's.
    if (ok() && blocks != 0) check(cudaLaunchKernelEx(&config, kernel<Body>, body));
  }

 private:
  void check(cudaError_t error) noexcept { report(status_of(error)); }

  cudaStream_t stream_;
  device_limits limits_{1, 64 << 10, 64 << 10};
  bool has_limits_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
