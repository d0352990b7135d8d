// Kernels that carry a wave's small chunks across the bus, wherever each lies in pinned memory.
// Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cudec/batch/streaming/waves.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/copy.hpp>
#include <cudec/group/memory.hpp>

namespace cudec::detail::streaming {

/// A wave as the decoder takes it, in device memory.
struct device_arrays {
  result* results;
  const void** inputs;
  std::size_t* input_sizes;
  void** outputs;
  std::size_t* capacities;
};

/// A team copies between ranges that are equally far past a multiple of 16. It reads each byte
/// once, and in whole cache lines of `host`, which is one of the two.
template <std::uint32_t Team>
__device__ void carry(std::uint8_t* to, const std::uint8_t* from, std::uint32_t size,
                      const std::uint8_t* host) {
  constexpr std::uint32_t rows = 4;
  constexpr std::uint32_t row_bytes = Team * vector_bytes;
  const std::uint32_t rank = threadIdx.x % Team;
  const std::uint32_t head = min(size, (0 - misalignment(host, vector_bytes)) % vector_bytes);
  const std::uint32_t body = (size - head) / vector_bytes * vector_bytes;
  const std::uint32_t edge = rank < head ? rank : rank + body;
  const std::uint8_t byte = edge < size ? from[edge] : 0;

  const std::uint32_t lead = misalignment(host + head, line_bytes);
  for (std::uint32_t first = rank * vector_bytes; first < lead + body; first += rows * row_bytes) {
    words<4> loaded[rows] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0, at = first - lead; row < rows; ++row, at += row_bytes) {
      if (at < body) loaded[row] = load_words<4>(from + head + at);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0, at = first - lead; row < rows; ++row, at += row_bytes) {
      if (at < body) store_words(to + head + at, loaded[row]);
    }
  }
  if (edge < size) to[edge] = byte;
}

template <std::uint32_t Team>
__global__ void __launch_bounds__(tuning::transfer_threads)
    upload_wave(const ticket* tickets, std::size_t count, device_arrays arrays) {
  for (std::size_t i = (blockIdx.x * blockDim.x + threadIdx.x) / Team; i < count;
       i += gridDim.x * blockDim.x / Team) {
    const ticket own = tickets[i];
    if (threadIdx.x % Team == 0) {
      arrays.inputs[i] = own.input;
      arrays.input_sizes[i] = own.input_bytes;
      arrays.outputs[i] = own.output;
      arrays.capacities[i] = own.capacity;
    }
    if (own.source != nullptr) {
      carry<Team>(own.input, own.source, static_cast<std::uint32_t>(own.input_bytes), own.source);
    }
  }
}

/// Takes only the bytes that were decoded.
template <std::uint32_t Team>
__global__ void __launch_bounds__(tuning::transfer_threads)
    download_wave(const ticket* tickets, std::size_t count, const result* results) {
  for (std::size_t i = (blockIdx.x * blockDim.x + threadIdx.x) / Team; i < count;
       i += gridDim.x * blockDim.x / Team) {
    const ticket own = tickets[i];
    if (own.target != nullptr) {
      carry<Team>(own.target, own.output, static_cast<std::uint32_t>(results[i].bytes), own.target);
    }
  }
}

} // namespace cudec::detail::streaming

#endif
