// FastLanes batches that the GPU must share out: one huge array, and very many small ones.
#include <thrust/count.h>

#include <algorithm>

#include "gpu/device_memory.cuh"
#include "gpu/device_vector.cuh"
#include "support/numbers.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::success;
using packed = cudec::fastlanes::bitpacked<std::uint8_t>;

TEST_CASE("one array may have more than 2^32 values, and a fault in its last vector counts") {
  constexpr std::size_t count = (std::size_t{1} << 32) + 5000;
  skip_without_memory(count + count / 4);
  thrust::device_vector<std::uint64_t> positions = numbers{0, count - 4000, count - 1};
  const thrust::device_vector<std::uint8_t> patches = bytes{7, 8, 9};
  packed codec{.width = 1, .count = count, .offset = 3};
  codec.patches.positions = {raw(positions), 3};
  codec.patches.values = {raw(patches), 3};
  const thrust::device_vector<std::uint8_t> input(codec.packed_bytes(), 0xff);
  thrust::device_vector<std::uint8_t> output(count);
  thrust::device_vector<cudec::result> outcome(1);
  const auto decode = [&] {
    check(cudec::batch_decoder{codec}.decode(
        cudec::equal_chunks(raw(input), input.size(), input.size()),
        cudec::equal_chunks(raw(output), count, count), raw(outcome), nullptr));
    return download(outcome).front();
  };
  CHECK(decode() == success(count));
  CHECK(static_cast<std::size_t>(thrust::count(output.begin(), output.end(), 1)) == count - 3);
  CHECK(bytes{output[0], output[count - 4000], output[count - 1]} == bytes{7, 8, 9});

  positions[2] = count;
  CHECK(decode() == cudec::failure(cause::patch_out_of_range));
}

/// Encodes and decodes `count` arrays of all sizes and widths, of which every 50th cannot be.
void check_round_trips(std::size_t count) {
  skip_without_gpu();
  random_source random{1};
  std::vector<packed> codecs;
  std::vector<std::size_t> plain_offsets{0};
  std::vector<std::size_t> packed_offsets{0};
  std::vector<cudec::result> expected;
  bytes plain;
  for (std::size_t i = 0; i < count; ++i) {
    const packed codec{.width = static_cast<std::uint32_t>(i % 50 == 49 ? 9 : random.below(4)),
                       .count = random.below(i % 997 == 0 ? 100'000 : 3) * random.below(12)};
    const bool valid = codec.width <= 8;
    for (std::size_t j = 0; j < codec.count; ++j) {
      plain.push_back(static_cast<std::uint8_t>(valid ? low_bits(random.byte(), codec.width) : 0));
    }
    codecs.push_back(codec);
    plain_offsets.push_back(plain.size());
    packed_offsets.push_back(packed_offsets.back() + codec.packed_bytes());
    expected.push_back(valid ? success(codec.count) : cudec::failure(cause::invalid_width));
  }

  device_memory memory;
  const cudec::per_chunk each{memory.upload(codecs), count};
  const std::size_t* const values_at = memory.upload(plain_offsets);
  const auto streams = cudec::offset_chunks(memory.allocate(0, packed_offsets.back()).data(),
                                            memory.upload(packed_offsets), count);
  thrust::device_vector<std::uint8_t> output(plain.size());
  thrust::device_vector<cudec::result> results(count);
  check(cudec::batch_encoder{each}.encode(
      cudec::offset_chunks(memory.upload(plain), values_at, count), streams, raw(results),
      nullptr));
  CHECK(std::ranges::equal(download(results), expected, {}, &cudec::result::cause,
                           &cudec::result::cause));
  check(cudec::batch_decoder{each}.decode(
      streams, cudec::offset_chunks(raw(output), values_at, count), raw(results), nullptr));
  CHECK(download(results) == expected);
  CHECK(download(output) == plain);
}

TEST_CASE("arrays of all sizes go through one call, each with its own codec", "[reduced]") {
  for (const std::size_t count : {256U, 257U, 700U}) check_round_trips(count);
}

TEST_CASE("a batch may have 300,000 arrays") { check_round_trips(300'000); }

} // namespace
} // namespace test
