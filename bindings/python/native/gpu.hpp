// What the process keeps for each GPU: a pool of memory, and the lanes that calls borrow.
#pragma once

#include <cuda_runtime_api.h>
#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "memory.hpp"

namespace native {

void check(cudaError_t error);

/// False also in a child that was forked after the parent had used CUDA.
bool has_gpu();

/// Throws a `cuda_error` that says what to do, unless this process can use that GPU.
location find_gpu(location wanted);

class device_scope {
 public:
  explicit device_scope(location gpu) noexcept;
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

 private:
  int before_ = -1;
};

/// What one call at a time works with. Its stream lasts as long as the process.
class lane {
 public:
  struct buffers {
    std::uint8_t* pinned = nullptr;
    std::uint8_t* device = nullptr;
  };

  lane();

  /// For a batch's arrays. Earlier ones must be idle.
  buffers arrays(std::size_t bytes);

  cudec_stream_ctx* streaming();
  void release_streaming() noexcept;
  void release() noexcept;

  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;

 private:
  void release_arrays() noexcept;

  buffers arrays_;
  std::size_t array_bytes_ = 0;
  cudec_stream_ctx* streaming_ = nullptr;
};

// The GPU that these three name must be current.
lane& borrow_lane(location gpu);
void return_lane(location gpu, lane& idle);
memory allocate_on_gpu(location gpu, std::size_t bytes, cudaStream_t stream);

/// Holds the stream's later work back until all that is on the current GPU now is done.
void follow_all_streams(cudaStream_t stream, cudaEvent_t event) noexcept;

/// Runs `free(stream)` on that GPU, after all work that is on it now if the memory `is_shared`.
/// In a forked child it does nothing.
void free_on_gpu(location gpu, bool is_shared, void (*free)(void*, cudaStream_t),
                 void* what) noexcept;

/// Gives the driver all memory that no call and no buffer holds.
void release_memory();

} // namespace native
