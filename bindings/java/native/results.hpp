// The results of a batch that has run on the GPU.
#pragma once

#include <vector>

#include "jni.hpp"

namespace cudec::java {

/// Waits for the stream, and throws for the first chunk that failed.
inline std::vector<cudec_result> await_results(const cudec_result* on_gpu, std::size_t count,
                                               cudec_stream_t stream) {
  std::vector<cudec_result> results(count);
  check(cudaMemcpyAsync(results.data(), on_gpu, count * sizeof(cudec_result),
                        cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  check(results);
  return results;
}

} // namespace cudec::java
