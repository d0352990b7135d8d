// Where one call from Python runs, and what it must come after.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gpu.hpp"
#include "memory.hpp"

namespace native {

/// With `any_gpu` it runs on that of the first buffer that it admits, or else on the current one.
/// It stays on one thread.
class call {
 public:
  call(location place, std::optional<std::uintptr_t> stream);
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call() { close(); }

  void close() noexcept;

  [[nodiscard]] bool is_on_host() const { return place_ == on_host; }
  location place();
  lane& resources();
  cudaStream_t stream();

  /// Throws unless the call can read a buffer in that place, or else write it.
  void admit(location place, bool is_output);

  // Its work comes after what is now on a stream, or on any.
  void follow(cudaStream_t producer);
  void follow_all();

  void wait();

  /// The bytes of the GPU, or of the host.
  std::size_t total_memory();

  memory allocate(std::size_t bytes);

  /// Between any two places but files. It waits.
  void copy(const memory& from, const memory& to);

 private:
  location place_;
  std::optional<std::uintptr_t> stream_;
  std::optional<device_scope> scope_;
  lane* lane_ = nullptr;
  std::optional<cudaStream_t> followed_;
  bool follows_all_ = false;
};

memory allocate_on_host(std::size_t bytes);

/// Nothing that a step launched outlives its memory, even if it throws.
class waits_at_end {
 public:
  explicit waits_at_end(call& work) : stream_{work.stream()} {}
  waits_at_end(const waits_at_end&) = delete;
  waits_at_end& operator=(const waits_at_end&) = delete;

  ~waits_at_end() {
    if (std::uncaught_exceptions() != 0) cudaStreamSynchronize(stream_);
  }

  void wait() const { check(cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_;
};

} // namespace native
