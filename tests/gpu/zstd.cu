// Zstandard's batches: sets of chunks, workspaces and a codec for each chunk.
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "formats/zstd.hpp"
#include "formats/zstd_writer.hpp"
#include "gpu/packed_batch.cuh"

namespace test::zstd {
namespace {

constexpr cudec::batch_decoder<cudec::zstd> decoder;

TEST_CASE("Zstandard decodes a mixed batch in any workspace that holds a block", "[reduced]") {
  skip_without_gpu();
  packed_batch batch{GENERATE(100U, 3000U), 1, zstd_format::reference()};
  const std::size_t enough = decoder.workspace_bytes({batch.count, 200'000});
  const std::size_t least = decoder.workspace_bytes({1, 0}) + 8 * batch.count;
  thrust::device_vector<char> memory(enough + 1);
  for (const std::size_t size : {enough, 7 * least, least}) {
    CAPTURE(size);
    check(decoder.decode(batch.inputs(), batch.outputs(), raw(batch.results),
                         {.workspace = {raw(memory) + 1, size}, .exact = true}, nullptr));
    CHECK(batch.take_verdict());
  }
}

TEST_CASE("Zstandard decodes far more chunks than the GPU holds at once") {
  skip_without_gpu();
  packed_batch batch{100'000, 2, zstd_format::reference()};
  for (const std::uint32_t group_size : {256U, 512U, 1024U}) {
    check(decoder.decode(batch.inputs(), batch.outputs(), raw(batch.results),
                         {.group_size = group_size}, nullptr));
    CHECK(batch.take_verdict());
  }
  check(decoder.decoded_sizes(batch.inputs(), raw(batch.results), nullptr));
  CHECK(download(batch.results) == batch.expected);
}

TEST_CASE("each Zstandard chunk may have its own dictionary", "[reduced]") {
  skip_without_gpu();
  constexpr std::size_t count = 2000;
  constexpr std::size_t size = 100;
  random_source random{3};
  const bytes plain = random.noise(count * size);
  const thrust::device_vector<std::uint8_t> dictionaries = plain;
  std::vector<cudec::zstd> codecs(count);
  for (std::size_t i = 0; i < count; ++i)
    codecs[i].dictionary = {raw(dictionaries) + i * size, size};
  const thrust::device_vector<cudec::zstd> on_gpu = codecs;

  // Each frame is one match, of its whole dictionary.
  const bytes one =
      frame({compressed(raw_literals({}) + sequences_section({{0, size, size + 3}}))});
  const thrust::device_vector<std::uint8_t> input = repeated(one, count);
  thrust::device_vector<std::uint8_t> output(plain.size());
  thrust::device_vector<cudec::result> results(count);
  check(cudec::batch_decoder{cudec::per_chunk{raw(on_gpu), count}}.decode(
      cudec::equal_chunks(raw(input), input.size(), one.size()),
      cudec::equal_chunks(raw(output), output.size(), size), raw(results), nullptr));
  CHECK(download(results) == std::vector(count, cudec::success(size)));
  CHECK(download(output) == plain);
}

TEST_CASE("Zstandard is a stage of a chain on the GPU", "[reduced]") {
  skip_without_gpu();
  oracle summed = zstd_format::reference();
  summed.encode = [](bytes plain, const bytes& /*dictionary*/, encoders /*chosen*/) {
    std::adjacent_difference(plain.begin(), plain.end(), plain.begin());
    return std::vector<bytes>{compress(plain)};
  };
  packed_batch batch{100, 4, summed};
  const cudec::batch_decoder<cudec::serial<cudec::delta<std::uint8_t>, cudec::zstd>> chain;
  check(chain.decode(batch.inputs(), batch.outputs(), raw(batch.results),
                     {.group_size = GENERATE(32U, 128U, 512U, 1024U)}, nullptr));
  CHECK(batch.take_verdict());
}

TEST_CASE("a Zstandard frame may decode to more than 4 GiB, and copy from 2 GiB back") {
  constexpr std::size_t block = 128 << 10;
  constexpr std::size_t blocks = 33'000;
  constexpr std::size_t size = blocks * block + 12;
  skip_without_memory(size + 100);
  random_source random{1};
  std::vector<zstd::block> all;
  // Enough input for a team to take it.
  for (std::size_t i = 0; i < blocks; ++i) {
    all.push_back(i < 3 ? stored(random.noise(block))
                        : rle(static_cast<std::uint8_t>(i % 251), block));
  }
  const auto ending_with = [&](std::size_t offset) {
    std::vector<zstd::block> longer = all;
    table offsets{table::rle, std::vector(32, 0)}; // the predefined one lacks the last code
    offsets.counts.back() = 1;
    longer.push_back(
        compressed(raw_literals({1, 2}) +
                   sequences_section({{2, 10, offset + 3}}, {table{}, offsets, table{}})));
    return frame(longer, {.window = 21 << 3});
  };
  thrust::device_vector<std::uint8_t> output(size + 100);
  thrust::device_vector<cudec::result> result(1);
  const auto decode = [&](const bytes& chunk, std::uint32_t group) {
    const thrust::device_vector<std::uint8_t> input = chunk;
    check(cudaMemset(raw(output), 0, output.size()));
    check(decoder.decode(cudec::equal_chunks(raw(input), input.size(), input.size()),
                         cudec::equal_chunks(raw(output), output.size(), output.size()),
                         raw(result), {.group_size = group}, nullptr));
    return download(result).front();
  };
  constexpr auto source = static_cast<std::uint8_t>((blocks - (1 << 14)) % 251);
  for (const std::uint32_t group : {0U, 1024U}) {
    CHECK(decode(ending_with(std::size_t{1} << 31), group) == cudec::success(size));
    CHECK(download(raw(output) + size - 12, 13) == bytes{1, 2} + bytes(10, source) + bytes{0});
  }
  CHECK(decode(ending_with(0xffff'0000), 0) == cudec::failure(cudec::cause::offset_before_start));
}

} // namespace
} // namespace test::zstd
