// Batches of similar chunks, which start before they are sorted.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "gpu/device_vector.cuh"

namespace test {
namespace {

TEMPLATE_TEST_CASE("similar chunks share a batch with large, empty and corrupt ones",
                   "[reduced][long]", lz4_format, snappy_format) {
  skip_without_gpu();
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  random_source random{1};
  std::vector<bytes> plain(40 * static_cast<std::size_t>(multiprocessors) + 1);
  for (bytes& each : plain) each = repeated(random.noise(50), 3);
  // Of these, the sample has only the first, which calls the head start off.
  if (GENERATE(false, true)) plain[0] = sample(texture::words, 100'000, random);
  plain[2] = sample(texture::words, 200'000, random);
  plain[3] = {};
  plain.back() = sample(texture::words, 3000, random);
  constexpr std::size_t cut_short = 4;

  bytes streams;
  bytes whole;
  std::vector<std::size_t> from{0};
  std::vector<std::size_t> to{0};
  std::vector<cudec::result> expected;
  for (const bytes& each : plain) {
    streams = std::move(streams) + TestType::reference().encode(each, {}, encoders::usual).front();
    if (expected.size() == cut_short) streams.resize(from.back() + 20);
    whole = std::move(whole) + each;
    from.push_back(streams.size());
    to.push_back(whole.size());
    expected.push_back(cudec::success(each.size()));
  }
  expected[cut_short] = cudec::failure(cudec::cause::truncated);

  const thrust::device_vector<std::uint8_t> input = streams;
  const thrust::device_vector<std::size_t> input_offsets = from;
  const thrust::device_vector<std::size_t> output_offsets = to;
  thrust::device_vector<std::uint8_t> output(whole.size());
  thrust::device_vector<cudec::result> results(plain.size(), cudec::success(1));
  check(cudec::batch_decoder<decltype(TestType::codec({}))>{}.decode(
      cudec::offset_chunks(raw(input), raw(input_offsets), plain.size()),
      cudec::offset_chunks(raw(output), raw(output_offsets), plain.size()), raw(results), nullptr));

  CHECK(download(results) == expected);
  bytes decoded = download(output);
  std::ranges::copy(plain[cut_short], &decoded[to[cut_short]]); // those bytes are unspecified
  CHECK(decoded == whole);
}

} // namespace
} // namespace test
