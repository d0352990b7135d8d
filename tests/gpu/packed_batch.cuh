// A batch in one buffer, with offsets, beside the bytes that it must decode to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "formats/lz4.hpp"
#include "gpu/device_vector.cuh"

namespace test {

struct packed_batch {
  /// Streams of `format`. Every 97th is far larger than the rest, so several groups get a share.
  packed_batch(std::size_t chunks, std::uint32_t seed,
               const oracle& format = lz4_format::reference())
      : count{chunks}, results(chunks) {
    random_source random{seed};
    const bytes source = sample(texture::patchwork, 400'000, random);
    const std::size_t element = format.element_bytes;
    bytes encoded;
    std::vector<std::int64_t> from{0};
    std::vector<std::int64_t> to{0};
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t size =
          random.below(i % 97 == 0 && i < 1000 ? 200'000 : 200) / element * element;
      const std::uint8_t* const first = &source[random.below(source.size() - size)];
      const bytes chunk{first, first + size};
      encoded = std::move(encoded) + format.encode(chunk, {}, encoders::usual).front();
      plain = std::move(plain) + chunk;
      from.push_back(std::ssize(encoded));
      to.push_back(std::ssize(plain));
      expected.push_back(cudec::success(size));
    }
    input = encoded;
    input_offsets = from;
    output_offsets = to;
    output.resize(plain.size());
  }

  [[nodiscard]] auto inputs() const {
    return cudec::offset_chunks(raw(input), raw(input_offsets), count);
  }
  [[nodiscard]] auto outputs() {
    return cudec::offset_chunks(raw(output), raw(output_offsets), count);
  }

  /// Whether all results and bytes are right. Then clears them for another run.
  [[nodiscard]] bool take_verdict() {
    check(cudaDeviceSynchronize());
    const bool right = download(results) == expected && download(output) == plain;
    check(cudaMemset(raw(results), 0xff, count * sizeof(cudec::result)));
    check(cudaMemset(raw(output), 0xff, output.size()));
    check(cudaDeviceSynchronize());
    return right;
  }

  std::size_t count;
  bytes plain;
  std::vector<cudec::result> expected;
  thrust::device_vector<std::uint8_t> input;
  thrust::device_vector<std::uint8_t> output;
  thrust::device_vector<std::int64_t> input_offsets;
  thrust::device_vector<std::int64_t> output_offsets;
  thrust::device_vector<cudec::result> results;
};

inline constexpr cudec::batch_decoder<cudec::lz4_block> lz4;

} // namespace test
