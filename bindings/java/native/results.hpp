// The results of a batch that has run on the GPU.
#pragma once

#include <bit>
#include <memory>
#include <span>

#include "jni.hpp"

namespace cudec::java {

/// Waits for the stream, and throws for the first chunk that failed. The copy lasts until the
/// thread's next call. It is pinned and kept, since fresh pageable memory takes longer to fill than
/// a small batch to decode.
inline std::span<const cudec_result> await_results(const cudec_result* on_gpu, std::size_t count,
                                                   cudec_stream_t stream) {
  thread_local std::unique_ptr<void, decltype(&cudaFreeHost)> pinned{nullptr, cudaFreeHost};
  thread_local std::size_t capacity = 0;
  if (count > capacity) {
    void* larger = nullptr;
    check(cudaMallocHost(&larger, std::bit_ceil(count) * sizeof(cudec_result)));
    pinned.reset(larger);
    capacity = std::bit_ceil(count);
  }
  const std::span results{static_cast<cudec_result*>(pinned.get()), count};
  check(cudaMemcpyAsync(results.data(), on_gpu, results.size_bytes(), cudaMemcpyDeviceToHost,
                        stream));
  check(cudaStreamSynchronize(stream));
  check(results);
  return results;
}

} // namespace cudec::java
