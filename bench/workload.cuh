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

 private:
  thrust::device_vector<std::uint8_t> plain_;
  thrust::device_vector<std::uint8_t> input_;
  thrust::device_vector<std::uint8_t> output_;
  thrust::device_vector<const void*> expected_;
};

} // namespace bench
