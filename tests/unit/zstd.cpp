// Zstandard's options, scratch and limits.
#include "formats/zstd.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>

#include "formats/zstd_writer.hpp"
#include "support/on_host.hpp"

namespace test::zstd {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

cudec::result size_of(const bytes& input, const cudec::zstd& codec = {}) {
  return size_on_host(codec, input);
}

static_assert(sizeof(cudec::storage_t<cudec::zstd, cudec::block<256>>) <= 40 << 10);

TEST_CASE("a Zstandard codec can opt out of checksums") {
  const bytes plain(100, 'a');
  bytes stream = compress(plain, {.checksum = true});
  stream.back() ^= 1;
  bytes output(100);
  CHECK(decode_on_host(cudec::zstd{.verify_checksum = false}, stream, output) == success(100));
  CHECK(output == plain);
  CHECK(decode_on_host(cudec::zstd{}, stream, output) == failure(cause::checksum_mismatch));
}

TEST_CASE("a Zstandard dictionary must exist and be within the limit") {
  const bytes stream = compress({1});
  const std::uint8_t* const nowhere = nullptr;
  CHECK(size_of(stream, {.dictionary = {nowhere, 9}}) == failure(cause::invalid_parameter));
  CHECK(size_of(stream, {.dictionary = {stream.data(), 1 << 30}}) == success(1));
  CHECK(size_of(stream, {.dictionary = {stream.data(), (1 << 30) + 1}}) ==
        failure(cause::size_limit));
}

TEST_CASE("a frame may decode to more than 32 bits can count, and stated sizes do not wrap") {
  CHECK(size_of(frame(std::vector(40'000, rle(0, 128 << 10)))) == success(40'000ULL << 17));
  const bytes vast = frame({rle(0, 1)}, {.size = 3ULL << 60, .size_bytes = 8});
  CHECK(size_of(vast) == success(3ULL << 60));
  CHECK(size_of(vast + vast) == failure(cause::size_limit));
}

TEST_CASE("a block whose matches add up to 2^32 has no size") {
  const std::vector<sequence> sequences(1 << 15, {0, 128 << 10, 1});
  CHECK(size_of(frame({compressed(raw_literals({}) + sequences_section(sequences))})) ==
        failure(cause::block_too_large));
}

TEST_CASE("too little scratch fails only the blocks that need more") {
  random_source random{1};
  bytes workspace(100);
  const cudec::batch_options options{.workspace = {workspace.data(), workspace.size()}};
  bytes output(5000);
  CHECK(decode_on_host(cudec::zstd{}, compress(random.noise(5000)), output, options) ==
        success(5000));
  CHECK(decode_on_host(cudec::zstd{}, compress(sample(texture::words, 5000, random)), output,
                       options) == failure(cause::scratch_too_small));
}

TEST_CASE("Zstandard's workspace never shrinks, and stops growing below 768 MiB") {
  constexpr cudec::batch_decoder<cudec::zstd> decoder;
  constexpr std::size_t per_chunk = 80;
  for (std::size_t chunks = 1; chunks < 3'000'000; chunks += chunks / 3 + 1) {
    for (std::size_t size = 1; size < std::size_t{1} << 40; size *= 3) {
      const std::size_t needed = decoder.workspace_bytes({chunks, size});
      REQUIRE(needed <= std::size_t{768} << 20);
      REQUIRE(needed <= decoder.workspace_bytes({chunks + 1, size}));
      REQUIRE(needed <= decoder.workspace_bytes({chunks, 3 * size}));
      if (chunks < 5000) continue;
      REQUIRE(decoder.workspace_bytes({10 * chunks, size}) <= needed + 9 * chunks * per_chunk);
    }
  }
}

TEST_CASE("Zstandard is a stage of a chain") {
  random_source random{2};
  const bytes plain = sample(texture::integers, 300'000, random);
  bytes shuffled(plain.size());
  for (std::size_t i = 0; i < plain.size(); ++i) shuffled[i % 4 * 75'000 + i / 4] = plain[i];
  const cudec::serial<cudec::byte_shuffle<4>, cudec::zstd> chain;
  bytes output(plain.size());
  CHECK(decode_on_host(chain, compress(shuffled), output) == success(plain.size()));
  CHECK(output == plain);
}

} // namespace
} // namespace test::zstd
