// Times `stream_decoder` on the shape `bulk` of LZ4, beside a plain upload of the same bytes.
#pragma once

#include <thrust/copy.h>

#include <algorithm>
#include <c/kernels.hpp>
#include <memory>
#include <string>
#include <vector>

#include "encoders.hpp"
#include "gpu.cuh"
#include "report.hpp"
#include "workload.cuh"

namespace bench {

using host_buffer = std::shared_ptr<std::uint8_t[]>;

inline host_buffer allocate_on_host(std::size_t size, bool pinned) {
  if (!pinned) return std::make_shared<std::uint8_t[]>(size);
  std::uint8_t* memory = nullptr;
  check(cudaMallocHost(&memory, size));
  return {memory, cudaFreeHost};
}

template <class T>
std::vector<T> download(const thrust::device_vector<T>& values) {
  std::vector<T> copy(values.size());
  thrust::copy(values.begin(), values.end(), copy.begin());
  return copy;
}

/// The seconds to decode `work` from `input` to `output`, or to the device if that is null. Chunks
/// lie as they do on the device: apart, on multiples of 16.
inline double time_streaming(workload& work, std::uint8_t* input, std::uint8_t* output,
                             std::size_t runs) {
  std::vector<const void*> inputs = download(work.inputs);
  std::vector<void*> outputs = download(work.outputs);
  const std::vector<std::size_t> sizes = download(work.input_sizes);
  const std::vector<std::size_t> capacities = download(work.output_sizes);
  const auto* const first_input = static_cast<const std::uint8_t*>(inputs.front());
  auto* const first_output = static_cast<std::uint8_t*>(outputs.front());
  for (std::size_t i = 0; i < work.count; ++i) {
    inputs[i] = input + (static_cast<const std::uint8_t*>(inputs[i]) - first_input);
    if (output != nullptr) {
      outputs[i] = output + (static_cast<std::uint8_t*>(outputs[i]) - first_output);
    }
  }
  const auto copy = [](void* to, const void* from, std::size_t size) {
    check(cudaMemcpy(to, from, size, cudaMemcpyDefault));
  };
  copy(input, first_input,
       static_cast<std::size_t>(static_cast<const std::uint8_t*>(inputs.back()) - input) +
           sizes.back());
  work.poison();
  if (output != nullptr) copy(output, first_output, work.decoded_bytes);

  cudec::stream_decoder<cudec::lz4_block> decoder;
  std::vector<cudec::result> results(work.count);
  const double seconds = median_seconds(runs, [&] {
    check(decoder.decode(
        cudec::chunks(inputs.data(), sizes.data(), work.count),
        cudec::chunks(outputs.data(), capacities.data(), work.count), results.data(),
        output != nullptr ? cudec::memory_space::host : cudec::memory_space::device));
  });
  if (!std::ranges::equal(results, capacities, {}, {}, cudec::success)) {
    throw std::runtime_error{"a streamed chunk has a wrong result"};
  }
  if (output != nullptr) copy(first_output, output, work.decoded_bytes);
  work.verify();
  return seconds;
}

inline table measure_streaming(const std::vector<sample>& corpus, std::size_t runs) {
  const shape bulk = all_shapes().front();
  const std::size_t size = bulk.parts.front().count * bulk.parts.front().bytes;
  const std::size_t most_input = cudec::lz4_block::max_encoded_bytes(size + size / 64);
  const host_buffer pinned_input = allocate_on_host(most_input, true);
  const host_buffer pinned_output = allocate_on_host(size, true);
  const host_buffer pageable_input = allocate_on_host(most_input, false);
  const host_buffer pageable_output = allocate_on_host(size, false);

  table measured{"lz4", "bulk from the host", bulk.parts.front().count, {}, {}, "compressed GB/s"};
  for (const sample& source : corpus) {
    workload work{bulk, source, encode_lz4<>};
    measured.rows.push_back({source.name, {}});
    const auto speed = [&](double seconds) {
      return gigabytes_per_second(work.encoded_bytes, seconds);
    };
    thrust::device_vector<std::uint8_t> target(work.encoded_bytes);
    const double upload = median_seconds(runs, [&] {
      check(
          cudaMemcpyAsync(raw(target), pinned_input.get(), target.size(), cudaMemcpyHostToDevice));
    });
    const double streamed = time_streaming(work, pinned_input.get(), nullptr, runs);
    measured.add("upload", speed(upload));
    measured.add("pinned", speed(streamed));
    measured.add("pinned_%", 100 * upload / streamed);
    measured.add("pageable", speed(time_streaming(work, pageable_input.get(), nullptr, runs)));
    measured.add("both_pinned",
                 speed(time_streaming(work, pinned_input.get(), pinned_output.get(), runs)));
    measured.add("both_pageable",
                 speed(time_streaming(work, pageable_input.get(), pageable_output.get(), runs)));
  }
  measured.add_geometric_mean();
  return measured;
}

} // namespace bench
