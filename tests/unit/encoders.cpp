// The encoders' parts and options, on the host.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <memory>
#include <queue>

#include "support/on_host.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
namespace matches = cudec::detail::matches;

template <class Codec>
constexpr bool fits_a_kernel =
    sizeof(cudec::encode_storage_t<Codec, cudec::block<256>>) <= 40 << 10;
static_assert(fits_a_kernel<cudec::lz4_block> && fits_a_kernel<cudec::lz4_frame> &&
              fits_a_kernel<cudec::snappy> && fits_a_kernel<cudec::zstd> &&
              fits_a_kernel<cudec::gzip> && fits_a_kernel<cudec::gdeflate> &&
              fits_a_kernel<cudec::orc<cudec::zstd>>);
static_assert(cudec::encode_scratch_bytes(cudec::lz4_frame{}, cudec::warp{}, 1 << 30) == 0);
static_assert(cudec::encoder<cudec::snappy_framed> && !cudec::encoder<cudec::lz4_parquet>);

// A chain's decoder does not pay for its encoder's storage.
using chain = cudec::serial<cudec::byte_shuffle<4>, cudec::lz4_block>;
static_assert(sizeof(cudec::storage_t<chain, cudec::warp>) < 16 << 10);

/// Writes every piece as a draft, and joins them, as the blocks of a batch do.
template <class Format>
bytes from_drafts(const Format& format, const bytes& plain) {
  const auto memory = std::make_unique<matches::storage_with_table<Format, cudec::thread>>();
  bytes scratch(Format::scratch_bytes(format.given, plain.size()));
  bytes room(Format::max_piece_bytes);
  bytes stream(2 * plain.size());
  const cudec::thread alone;
  matches::stream out{{{stream.data(), stream.size()}}};
  format.open(alone, view(plain), out);
  for (std::size_t i = 0; i < matches::piece_count<Format>(plain.size()); ++i) {
    const matches::window piece = matches::piece_of<Format>(view(plain), i);
    matches::stream draft{{{room.data(), room.size()}}};
    format.write(
        alone, piece, draft,
        matches::workbench<Format, cudec::thread>{memory->table, memory->rest, scratch.data()});
    REQUIRE(!draft.overflowed());
    matches::stream counted{{{}, out.size}, out.carry};
    matches::join<Format>(alone, piece, draft, counted);
    const std::size_t begin = out.size;
    matches::join<Format>(alone, piece, draft, out);
    matches::record<Format>(alone, piece, begin, out);
    REQUIRE(std::pair{counted.size, counted.carry} == std::pair{out.size, out.carry});
  }
  format.close(alone, view(plain), out);
  stream.resize(out.size);
  return stream;
}

TEMPLATE_TEST_CASE("pieces that are written apart join to the same stream", "", cudec::lz4_block,
                   cudec::lz4_frame, cudec::snappy, cudec::zstd, cudec::deflate, cudec::zlib,
                   cudec::gzip, cudec::blosc, cudec::gdeflate_tiles, cudec::snappy_xerial) {
  random_source random{1};
  bytes plain = sample(texture::words, 65'000, random) + random.noise(200'000);
  // The dearest heads there are: long literals, each before the shortest match.
  const bytes shortest = random.noise(5);
  for (int i = 0; i < 500; ++i) plain = std::move(plain) + random.noise(270) + shortest;
  plain = std::move(plain) + sample(texture::patchwork, 150'000, random);
  for (const TestType codec : {TestType{}, TestType{.level = 3}}) {
    CHECK((from_drafts(cudec::detail::engine_of(codec).writer(), plain) ==
           encode_on_host(codec, plain)));
  }
}

TEMPLATE_TEST_CASE("a frame has a checksum only if asked, and then it counts", "", cudec::lz4_frame,
                   cudec::zstd) {
  const bytes plain = random_source{2}.noise(1000);
  bytes bare = encode_on_host(TestType{}, plain);
  bytes summed = encode_on_host(TestType{.write_checksum = true}, plain);
  CHECK(summed.size() == bare.size() + 4);
  bytes output(plain.size());
  CHECK(decode_on_host(TestType{}, summed, output) == cudec::success(plain.size()));
  ++bare[500];
  ++summed[500];
  CHECK(decode_on_host(TestType{}, bare, output) == cudec::success(plain.size()));
  CHECK(decode_on_host(TestType{}, summed, output) == failure(cause::checksum_mismatch));
}

TEMPLATE_TEST_CASE("a stream decodes with a dictionary that its encoder ignored", "",
                   cudec::lz4_block, cudec::lz4_frame, cudec::zstd) {
  random_source random{3};
  const bytes dictionary = sample(texture::words, 2000, random);
  const bytes plain = sample(texture::words, 2000, random);
  const TestType codec{.dictionary = view(dictionary)};
  bytes output(plain.size());
  CHECK(decode_on_host(codec, encode_on_host(codec, plain), output) == cudec::success(2000));
  CHECK(output == plain);
}

TEMPLATE_TEST_CASE("a chunk above the limit is refused before it is read", "", cudec::lz4_block,
                   cudec::snappy, cudec::zstd) {
  const std::uint8_t byte = 0;
  const std::size_t size = std::size_t{cudec::max_decoded_bytes} + 1;
  bytes output(100);
  cudec::result outcome{};
  REQUIRE(cudec::batch_encoder<TestType>{}.encode(cudec::equal_chunks(&byte, size, size),
                                                  cudec::chunks(&output, 1), &outcome,
                                                  cudec::on_host) == cudec::status::ok);
  CHECK(outcome == failure(cause::size_limit));
}

TEST_CASE("Zstandard says when its scratch is too small") {
  const bytes plain(1000);
  bytes output(1000);
  bytes scratch(cudec::encode_scratch_bytes(cudec::zstd{}, cudec::thread{}, plain.size()) - 1);
  const auto storage = std::make_unique<cudec::encode_storage_t<cudec::zstd, cudec::thread>>();
  CHECK(cudec::encode(cudec::zstd{}, cudec::thread{}, view(plain),
                      cudec::byte_span{output.data(), output.size()}, *storage,
                      {scratch.data(), scratch.size()}) == failure(cause::scratch_too_small));
}

/// The bits that an unlimited Huffman code takes.
std::size_t huffman_bits(const std::vector<std::uint32_t>& counts) {
  std::priority_queue queue{counts.begin(), counts.end(), std::greater{}};
  std::size_t bits = 0;
  while (queue.size() > 1) {
    std::uint32_t sum = 0;
    for (int i = 0; i < 2; ++i, queue.pop()) sum += queue.top();
    queue.push(sum);
    bits += sum;
  }
  return bits;
}

TEST_CASE("code lengths are complete, within their limit, and Huffman's where that has room") {
  random_source random{4};
  for (std::uint32_t used = 2; used <= 256; ++used) {
    const bool is_flat = used % 2 == 0;
    std::vector<std::uint32_t> counts;
    alignas(16) std::uint32_t keys[256];
    for (std::uint32_t symbol = 0; symbol < 256; ++symbol) {
      const std::size_t count = is_flat ? random.between(100, 400) : 1U << random.below(14);
      if (symbol < used) counts.push_back(static_cast<std::uint32_t>(count));
      keys[symbol] = (symbol < used ? counts.back() << 8 : 0) | symbol;
    }
    std::uint8_t lengths[256];
    cudec::detail::entropy::length_finder<11, 256>{}.find(cudec::thread{}, keys, used, lengths);
    std::size_t space = 0;
    std::size_t bits = 0;
    for (std::size_t i = 0; i < used; ++i) {
      REQUIRE(lengths[i] <= 11);
      space += 2048U >> lengths[i];
      bits += std::size_t{counts[i]} * lengths[i];
    }
    REQUIRE(space == 2048);
    if (is_flat) REQUIRE(bits == huffman_bits(counts));
  }
}

TEST_CASE("pack joins what each chunk wrote, and stays within its capacity") {
  const std::vector<bytes> outputs{{1, 2, 3}, {4}, {}, {5, 6, 7}};
  const std::vector results{cudec::success(2), failure(cause::output_full), cudec::success(9),
                            cudec::success(3)};
  const auto chunks = cudec::chunks(outputs.data(), outputs.size());
  for (const std::size_t capacity : {6U, 4U, 0U}) {
    bytes packed(6);
    std::vector<std::size_t> offsets(5, 99);
    REQUIRE(cudec::pack(chunks, results.data(), {packed.data(), capacity}, offsets.data(),
                        cudec::on_host) == cudec::status::ok);
    CHECK(offsets == std::vector<std::size_t>{0, 2, 2, 2, 5});
    bytes expected{1, 2, 5, 6, 7, 0};
    expected.resize(capacity);
    expected.resize(6);
    CHECK(packed == expected);
  }
  std::size_t offset = 99;
  CHECK(cudec::pack(chunks, nullptr, {}, &offset, cudec::on_host) ==
        cudec::status::invalid_argument);
  CHECK(cudec::pack(cudec::chunks(outputs.data(), 0), nullptr, {}, &offset, cudec::on_host) ==
        cudec::status::ok);
  CHECK(offset == 0);
}

} // namespace
} // namespace test
