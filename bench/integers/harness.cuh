// What the tables of the integer benchmark share: 1 GiB of output, checked and timed.
#pragma once

#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>

#include <cstddef>
#include <cstdint>
#include <cudec/cudec.hpp>
#include <stdexcept>
#include <string>

#include "gpu.cuh"
#include "report.hpp"

namespace bench {

inline constexpr std::size_t output_bytes = std::size_t{1} << 30;

template <class T>
using device_array = thrust::device_vector<T>;

/// Bits that look random, and are the same on every run.
__host__ __device__ inline std::uint64_t scramble(std::uint64_t x) {
  x = (x + 1) * 0x9e37'79b9'7f4a'7c15;
  x = (x ^ x >> 32) * 0xd6e8'feb8'6659'fd93;
  return x ^ x >> 32;
}

template <class Body>
__global__ void run_items(std::size_t count, Body body) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

/// Calls `body(i)` on the GPU for each i below `count`.
template <class Body>
void for_items(std::size_t count, Body body) {
  run_items<<<static_cast<unsigned>(count / 256 + 1), 256>>>(count, body);
  check(cudaGetLastError());
}

template <class T>
device_array<T> random_array(std::size_t count) {
  device_array<T> values(count);
  for_items(count,
            [to = raw(values)] __device__(std::size_t i) { to[i] = static_cast<T>(scramble(i)); });
  return values;
}

template <class T>
std::string type_name() {
  return 'u' + std::to_string(8 * sizeof(T));
}

class harness {
 public:
  harness(std::size_t timed_runs, bool lends_workspace)
      : runs{timed_runs}, copy{copy_bandwidth(runs)}, lends_workspace_{lends_workspace} {}

  template <class T = std::uint8_t>
  T* expected() {
    return reinterpret_cast<T*>(raw(expected_));
  }

  template <class T = std::uint8_t>
  T* output() {
    return reinterpret_cast<T*>(raw(output_));
  }

  /// Times `call(results, options)` for a batch of `chunks`, which must all succeed.
  template <class Coder, class Call>
  double time_batch(const Coder& coder, std::size_t chunks, Call call) {
    const cudec::batch_shape shape{chunks, output_bytes / chunks, output_bytes};
    device_array<char> workspace(lends_workspace_ ? coder.workspace_bytes(shape) : 0);
    cudec::batch_options options{.max_chunk_bytes = shape.max_chunk_bytes};
    if (lends_workspace_) options.workspace = {raw(workspace), workspace.size()};
    device_array<cudec::result> on_device(chunks);
    const double seconds = median_seconds(runs, [&] { check(call(raw(on_device), options)); });
    results = on_device;
    for (const cudec::result& each : results) {
      if (each.status != cudec::status::ok) throw std::runtime_error{cudec::to_string(each.cause)};
    }
    return seconds;
  }

  /// Times decoding `inputs` to equal parts of the output, and checks it against `expected()`.
  template <class Codec, class Inputs>
  double time_decoding(const Codec& codec, const Inputs& inputs, std::size_t bytes = output_bytes) {
    const cudec::batch_decoder<Codec> decoder{codec};
    const auto outputs = cudec::equal_chunks(output(), bytes, bytes / inputs.size());
    poison();
    const double seconds =
        time_batch(decoder, inputs.size(), [&](auto* array, const auto& options) {
          return decoder.decode(inputs, outputs, array, options, nullptr);
        });
    verify(bytes);
    return seconds;
  }

  /// A row for work that reads `input_bytes` and writes the output.
  [[nodiscard]] table::row row(const std::string& name, std::size_t input_bytes,
                               double seconds) const {
    const double moved = gigabytes_per_second(input_bytes + output_bytes, seconds);
    return {name, {gigabytes_per_second(output_bytes, seconds), moved, 100 * moved / (2 * copy)}};
  }

  [[nodiscard]] static table start_table(const std::string& name, const std::string& shape,
                                         std::size_t chunks) {
    return {name, shape, chunks, {"cudec", "moved", "%_of_copy"}, {}};
  }

  void poison();
  void verify(std::size_t bytes);

  std::size_t runs;
  double copy;                                ///< GB/s written by a device copy.
  thrust::host_vector<cudec::result> results; ///< Of the last batch.

 private:
  bool lends_workspace_;
  device_array<std::uint64_t> expected_ = device_array<std::uint64_t>(output_bytes / 8);
  device_array<std::uint64_t> output_ = device_array<std::uint64_t>(output_bytes / 8);
};

table measure_unpacking(harness& bench);
table measure_trees(harness& bench);
table measure_filter(harness& bench);
table measure_lists(harness& bench);
table measure_streams(harness& bench);
table measure_parquet(harness& bench);

} // namespace bench
