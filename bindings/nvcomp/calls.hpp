// Batch calls with nvCOMP's contract, over the C library. They know no release's declarations.
//
// All arrays are where the stream runs, which may be `CUDEC_ON_HOST`. The temporary buffer may have
// any alignment. It begins with a `cudec_result` for each chunk, and the rest is workspace.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cstdint>

namespace cudec::nvcomp {

/// With nvCOMP's numbers. Those of its other statuses are never returned.
enum class status : std::int32_t {
  success = 0,
  invalid_value = 10,
  not_supported = 11,
  cannot_decompress = 12,
  chunk_too_large = 18,
  cannot_compress = 19,
  cuda_error = 1000,
};

/// One of the six formats that both libraries have.
struct method {
  cudec_format format;
  int level = 0; ///< cudec's.
};

struct shape {
  std::size_t count;
  std::size_t max_chunk_bytes; ///< Decoded. 0 is unknown.
  std::size_t total_bytes;     ///< The same.
};

struct batch {
  std::size_t count;
  const void* const* inputs;
  const std::size_t* input_sizes;
  void* const* outputs;
  std::size_t* output_sizes; ///< Written, with 0 for a chunk that fails. It may be null.
  status* statuses;          ///< The same.
  void* temp;
  std::size_t temp_bytes;
  cudec_stream_t stream;
};

status max_compressed_bytes(method how, std::size_t bytes, std::size_t* bound) noexcept;
status compress_temp_bytes(method how, shape largest, std::size_t* bytes) noexcept;
status decompress_temp_bytes(cudec_format format, shape largest, std::size_t* bytes) noexcept;

/// Each output needs only the `max_compressed_bytes` of its own input, as cuDF gives it.
status compress(method how, const batch& chunks, std::size_t max_chunk_bytes) noexcept;

/// `capacities` may be the batch's `output_sizes`.
status decompress(cudec_format format, const batch& chunks, const std::size_t* capacities) noexcept;

/// It ignores `outputs`. nvCOMP's call has no temporary buffer, so it allocates on the stream.
status decompressed_sizes(cudec_format format, batch chunks) noexcept;

/// Sets all `statuses`, unless that is null, and waits for the stream.
status report_success(status* statuses, std::size_t count, cudec_stream_t stream) noexcept;

/// Where the last call with that buffer has left its results.
cudec_result* results_in(void* temp) noexcept;

} // namespace cudec::nvcomp
