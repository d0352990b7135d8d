// The Deflate family's batches: stored chunks, tiles that are spread, and the largest stream.
#include <catch2/generators/catch_generators.hpp>

#include "formats/deflate.hpp"
#include "formats/gdeflate.hpp"
#include "gpu/packed_batch.cuh"

namespace test::deflate {
namespace {

/// Streams that are only stored, that only begin so, or neither; some are faulty.
std::vector<bytes> more_or_less_stored() {
  random_source random{1};
  const block noise = stored(random.noise(150));
  const block coded = fixed({{{'a'}}, match(99, 1, dialect::deflate)});
  const bytes whole = write({noise, stored({}), noise}, dialect::deflate);
  return {whole,
          write({noise}, dialect::deflate),
          write({noise, coded}, dialect::deflate),
          write({coded, noise}, dialect::deflate),
          write({noise, noise, noise}, dialect::deflate),
          write({noise}, dialect::deflate, false),
          whole + bytes{0},
          {whole.begin(), whole.end() - 1},
          {1, 1, 0, 0, 0, 'a'},
          {}};
}

void check_stored_batch(std::size_t count, bool exact) {
  constexpr std::size_t capacity = 300;
  const std::vector<bytes> streams = more_or_less_stored();
  random_source random{2};
  bytes joined;
  std::vector<std::int64_t> offsets{0};
  while (offsets.size() <= count) {
    joined = std::move(joined) + streams[random.below(streams.size())];
    offsets.push_back(std::ssize(joined));
  }
  const cudec::batch_decoder<cudec::deflate> decoder;
  bytes plain(count * capacity);
  std::vector<cudec::result> expected(count);
  check(decoder.decode(cudec::offset_chunks(joined.data(), offsets.data(), count),
                       cudec::equal_chunks(plain.data(), plain.size(), capacity), expected.data(),
                       {.exact = exact}, cudec::on_host));

  const thrust::device_vector<std::uint8_t> input = joined;
  const thrust::device_vector<std::int64_t> input_offsets = offsets;
  thrust::device_vector<std::uint8_t> output(plain.size());
  thrust::device_vector<cudec::result> results(count, cudec::success(1));
  check(decoder.decode(cudec::offset_chunks(raw(input), raw(input_offsets), count),
                       cudec::equal_chunks(raw(output), output.size(), capacity), raw(results),
                       {.exact = exact}, nullptr));
  CHECK(download(results) == expected);
  const bytes actual = download(output);
  std::size_t wrong = 0;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    if (at % capacity < expected[at / capacity].bytes && actual[at] != plain[at]) ++wrong;
  }
  CHECK(wrong == 0);
}

TEST_CASE("stored Deflate chunks get the host's results among others", "[reduced]") {
  skip_without_gpu();
  check_stored_batch(2000, GENERATE(false, true));
}

TEST_CASE("a block may look at many Deflate chunks for stored ones") {
  skip_without_gpu();
  check_stored_batch(GENERATE(50'001U, 600'001U), false);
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

TEST_CASE("a zlib stream may decode to the limit, and a run of gzip members to more") {
  constexpr std::size_t limit = cudec::max_decoded_bytes;
  skip_without_memory(limit + 100);
  thrust::device_vector<std::uint8_t> output(limit + 100);
  thrust::device_vector<cudec::result> result(1);
  const auto decode = [&](auto codec, const bytes& chunk) {
    const thrust::device_vector<std::uint8_t> input = chunk;
    check(cudec::batch_decoder{codec}.decode(
        cudec::equal_chunks(raw(input), input.size(), input.size()),
        cudec::equal_chunks(raw(output), output.size(), output.size()), raw(result), nullptr));
    return download(result).front();
  };
  bytes plain(limit, 0xff);
  CHECK(decode(cudec::zlib{}, compress_with_libdeflate(plain, framing::zlib, 1)) ==
        cudec::success(limit));
  CHECK(decode(cudec::gzip{}, compress_with_libdeflate(plain, framing::gzip, 1) +
                                  compress({1, 2}, framing::gzip)) == cudec::success(limit + 2));
  CHECK(download(raw(output) + limit - 1, 4) == bytes{0xff, 1, 2, 0});
  plain.push_back(0);
  CHECK(decode(cudec::deflate{}, compress_with_libdeflate(plain, framing::none, 1)) ==
        cudec::failure(cudec::cause::size_limit));
}

} // namespace
} // namespace test::deflate
