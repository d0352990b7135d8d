// One batch in device memory. Each distinct chunk is compressed and uploaded once; the GPU makes
// the copies and compares the output.
#pragma once

#include <thrust/device_vector.h>

#include <cstddef>
#include <cstdint>

#include "samples.hpp"
#include "shapes.hpp"

namespace bench {

class workload {
 public:
  workload(const shape& batch, const sample& source, encoder encode);

  /// Fills the output with the complement of the right bytes.
  void poison();

  /// Throws unless every output byte is right.
  void verify() const;

  std::size_t count = 0;
  std::size_t encoded_bytes = 0;
  std::size_t decoded_bytes = 0;
  std::size_t max_chunk_bytes = 0;
  thrust::device_vector<const void*> inputs;
  thrust::device_vector<std::size_t> input_sizes;
  thrust::device_vector<void*> outputs;
  thrust::device_vector<std::size_t> output_sizes;
  thrust::device_vector<const void*> expected; ///< Copies of one chunk share its bytes.

 private:
  thrust::device_vector<std::uint8_t> plain_;
  thrust::device_vector<std::uint8_t> input_;
  thrust::device_vector<std::uint8_t> output_;
};

/// What an encoder writes. The sizes begin as capacities.
struct streams {
  void allocate(std::size_t count, std::size_t capacity);

  thrust::device_vector<std::uint8_t> memory;
  thrust::device_vector<void*> pointers;
  thrust::device_vector<std::size_t> sizes;
};

/// Throws unless each chunk has the same bytes in both.
void require_equal(const thrust::device_vector<const void*>& expected,
                   const thrust::device_vector<void*>& actual,
                   const thrust::device_vector<std::size_t>& sizes);

} // namespace bench
