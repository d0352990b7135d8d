// Times a batch of one chunk that holds all that a workload does.
#pragma once

#include <c/kernels.hpp>
#include <stdexcept>

#include "codecs.cuh"
#include "gpu.cuh"
#include "workload.cuh"

namespace bench {

/// The GB/s of decoding `input` to the workload's output, which it must fill rightly. As with most
/// views, the host does not know the output's size.
template <class Codec>
double time_chunk(const thrust::device_vector<std::uint8_t>& input, workload& whole,
                  const settings& how, cudec::batch_options options = {}) {
  const cudec::batch_decoder<Codec> decoder;
  const std::size_t size = whole.decoded_bytes;
  thrust::device_vector<std::uint8_t> workspace(
      how.workspace ? decoder.workspace_bytes({1, size, size}) : 0);
  options.workspace = {raw(workspace), workspace.size()};
  options.group_size = how.group_size;
  thrust::device_vector<std::uint8_t> outcome(sizeof(cudec::result));
  auto* const result = reinterpret_cast<cudec::result*>(raw(outcome));
  const thrust::device_vector<std::size_t> capacity(1, size);
  whole.poison();
  const double seconds = median_seconds(how.runs, [&] {
    check(decoder.decode(cudec::equal_chunks(raw(input), input.size(), input.size()),
                         cudec::chunks(raw(whole.outputs), raw(capacity), 1), result, options,
                         nullptr));
  });
  cudec::result actual{};
  check(cudaMemcpy(&actual, result, sizeof(actual), cudaMemcpyDeviceToHost));
  if (actual != cudec::success(size)) throw std::runtime_error{cudec::to_string(actual.cause)};
  whole.verify();
  return gigabytes_per_second(size, seconds);
}

} // namespace bench
