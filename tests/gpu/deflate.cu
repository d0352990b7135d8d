// The Deflate family's batches: stored chunks, tiles that are spread, and the largest stream.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "formats/deflate.hpp"
#include "formats/gdeflate.hpp"
#include "gpu/packed_batch.cuh"

namespace test::deflate {
namespace {

constexpr std::size_t stored_bytes = 20'000;

/// Large streams that are only stored, that only begin so, or neither; some are faulty. Most are
/// larger than their room, which is that of two such blocks.
std::vector<bytes> more_or_less_stored(bytes (*framed)(const bytes& stream)) {
  const block noise = stored(random_source{1}.noise(stored_bytes));
  const block empty = fixed({});
  const auto chunk = [&](const std::vector<block>& blocks, bool ends = true) {
    return framed(write(blocks, dialect::deflate, ends));
  };
  const bytes whole = chunk({noise, stored({}), noise});
  const bytes half = chunk({noise});
  std::vector<block> padded(stored_bytes / 4, stored({}));
  padded.push_back(noise);
  bytes changed = whole;
  changed[stored_bytes] ^= 1;
  return {whole,
          half,
          chunk(padded),
          half + half,
          whole + chunk({empty}),
          chunk({noise, noise, empty}),
          chunk({empty, noise, noise}),
          chunk({noise, noise, noise}),
          chunk({noise, noise}, false),
          changed,
          whole + bytes{1},
          {whole.begin(), whole.end() - 1}};
}

/// About `large` of the `count` chunks are such streams, and the rest are empty.
template <class Codec>
void check_stored_batch(const Codec& codec, bytes (*framed)(const bytes& stream), std::size_t count,
                        std::size_t large, bool exact) {
  const std::vector<bytes> streams = more_or_less_stored(framed);
  random_source random{2};
  bytes joined;
  std::vector<std::int64_t> from{0};
  std::vector<std::int64_t> to{0};
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_large = random.below(count) < large || i + 40 >= count;
    if (is_large) joined = std::move(joined) + streams[random.below(streams.size())];
    from.push_back(std::ssize(joined));
    to.push_back(to.back() + (is_large ? std::int64_t{2 * stored_bytes} : 0));
  }
  const cudec::batch_decoder decoder{codec};
  bytes plain(static_cast<std::size_t>(to.back()));
  std::vector<cudec::result> expected(count);
  check(decoder.decode(cudec::offset_chunks(joined.data(), from.data(), count),
                       cudec::offset_chunks(plain.data(), to.data(), count), expected.data(),
                       {.exact = exact}, cudec::on_host));

  const thrust::device_vector<std::uint8_t> input = joined;
  const thrust::device_vector<std::int64_t> input_offsets = from;
  const thrust::device_vector<std::int64_t> output_offsets = to;
  thrust::device_vector<std::uint8_t> output(plain.size());
  thrust::device_vector<cudec::result> results(count, cudec::success(1));
  check(decoder.decode(cudec::offset_chunks(raw(input), raw(input_offsets), count),
                       cudec::offset_chunks(raw(output), raw(output_offsets), count), raw(results),
                       {.exact = exact}, nullptr));
  CHECK(download(results) == expected);
  const bytes actual = download(output);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint8_t* const first = plain.data() + to[i];
    if (!std::equal(first, first + expected[i].bytes, actual.begin() + to[i])) ++wrong;
  }
  CHECK(wrong == 0);
}

void check_stored_batches(std::size_t count, std::size_t large, bool exact) {
  const auto member = [](const bytes& stream) { return gzip_member(stream, 31); };
  check_stored_batch(
      cudec::deflate{}, [](const bytes& stream) { return stream; }, count, large, exact);
  check_stored_batch(cudec::zlib{}, zlib_stream, count, large, exact);
  check_stored_batch(cudec::gzip{}, member, count, large, exact);
  check_stored_batch(cudec::gzip{.verify_checksum = false}, member, count, large, exact);
}

TEST_CASE("stored Deflate chunks get the host's results among others", "[reduced]") {
  skip_without_gpu();
  check_stored_batches(1000, 20, GENERATE(false, true));
}

TEST_CASE("a block may look at many Deflate chunks for stored ones") {
  skip_without_gpu();
  check_stored_batches(GENERATE(50'001U, 600'001U), 1000, false);
}

TEST_CASE("a batch of Deflate or gzip chunks of all sizes decodes") {
  skip_without_gpu();
  const auto decode = []<class Format>(Format /*format*/) {
    packed_batch batch{10'000, 1, Format::reference()};
    check(cudec::batch_decoder{Format::codec({})}.decode(batch.inputs(), batch.outputs(),
                                                         raw(batch.results), nullptr));
    CHECK(batch.take_verdict());
  };
  decode(deflate_format{});
  decode(gzip_format{});
  decode(gdeflate_tiles_format{});
}

TEST_CASE("a stream may decode to more than 4 GiB, by a team or by one group") {
  constexpr std::size_t period = 29'999;
  constexpr std::size_t size = (std::size_t{4} << 30) + 1000;
  skip_without_memory(size + 100);
  random_source random{1};
  const bytes plain = repeated(random.noise(period), size / period) + bytes(size % period, 5);
  thrust::device_vector<std::uint8_t> output(size + 100);
  thrust::device_vector<cudec::result> result(1);
  const auto decode = [&](auto codec, const bytes& chunk, std::size_t capacity,
                          std::uint32_t group) {
    const thrust::device_vector<std::uint8_t> input = chunk;
    check(cudaMemset(raw(output), 0, output.size()));
    check(cudec::batch_decoder{codec}.decode(
        cudec::equal_chunks(raw(input), input.size(), input.size()),
        cudec::equal_chunks(raw(output), capacity, capacity), raw(result), {.group_size = group},
        nullptr));
    return download(result).front();
  };
  // The checksum covers all the bytes.
  const bytes member = compress_with_libdeflate(plain, framing::gzip, 1);
  for (const std::uint32_t group : {0U, 1024U}) {
    CHECK(decode(cudec::gzip{}, member, size + 100, group) == cudec::success(size));
    CHECK(download(raw(output) + size - 1, 2) == bytes{5, 0});
  }
  CHECK(decode(cudec::gzip{}, member, size - 1, 1024) == cudec::failure(cudec::cause::output_full));
  CHECK(download(raw(output) + size - 1, 1) == bytes{0});
}

} // namespace
} // namespace test::deflate
