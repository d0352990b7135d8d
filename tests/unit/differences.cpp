// Each way in which docs/reference/formats.md says that a reference library differs from its
// format.
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <catch2/catch_test_macros.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/group/thread.hpp>

#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/zstd.hpp"
#include "formats/zstd_writer.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;

template <class Codec>
cudec::result ours(const bytes& input, std::size_t capacity) {
  bytes output(capacity);
  bytes scratch(cudec::scratch_bytes(Codec{}, cudec::thread{}, capacity));
  cudec::storage_t<Codec, cudec::thread> storage;
  return cudec::decode(Codec{}, cudec::thread{}, view(input),
                       cudec::byte_span{output.data(), capacity}, storage,
                       {scratch.data(), scratch.size()});
}

bool liblz4_accepts(const bytes& input, int capacity) {
  std::vector<char> output(static_cast<std::size_t>(capacity) + 1);
  return LZ4_decompress_safe(reinterpret_cast<const char*>(input.data()), output.data(),
                             static_cast<int>(input.size()), capacity) >= 0;
}

TEST_CASE("liblz4 accepts offset 0") {
  const bytes block = lz4_sequence({'a'}, 0, 4) + lz4_last(bytes(12));
  CHECK(liblz4_accepts(block, 17));
  CHECK(ours<cudec::lz4_block>(block, 17) == failure(cause::zero_offset));
}

TEST_CASE("liblz4 measures the end-of-block rules from the capacity") {
  const bytes block = lz4_sequence({'a'}, 1, 4) + lz4_last(bytes(5));
  CHECK_FALSE(liblz4_accepts(block, 10));
  CHECK(liblz4_accepts(block, 100));
  CHECK(ours<cudec::lz4_block>(block, 10) == cudec::success(10));
  CHECK(ours<cudec::lz4_block>(block, 100) == cudec::success(10));
}

TEST_CASE("liblz4 rejects an empty block's unused match nibble, if there is no capacity") {
  CHECK_FALSE(liblz4_accepts({0x01}, 0));
  CHECK(liblz4_accepts({0x01}, 1));
  CHECK(ours<cudec::lz4_block>({0x01}, 0) == cudec::success(0));
}

TEST_CASE("libsnappy may wrap a count of 2^32 literals to none") {
  const bytes stream =
      snappy_header(1) + bytes{0xfc, 0xff, 0xff, 0xff, 0xff} + snappy_literals({'a'});
  CHECK(ours<cudec::snappy>(stream, 1) == failure(cause::size_mismatch));
#if SNAPPY_VERSION == 0x01'01'09
  CHECK(
      snappy::IsValidCompressedBuffer(reinterpret_cast<const char*>(stream.data()), stream.size()));
#endif
}

/// Requires libzstd's verdict to be the opposite of ours, and returns ours.
cudec::result against_libzstd(const bytes& input) {
  bytes output(2000);
  const std::size_t size =
      ZSTD_decompress(output.data(), output.size(), input.data(), input.size());
  const cudec::result outcome = ours<cudec::zstd>(input, output.size());
  CHECK((ZSTD_isError(size) != 0) == (outcome.status == cudec::status::ok));
  return outcome;
}

TEST_CASE("libzstd rejects a window above 2 GiB") {
  CHECK(against_libzstd(zstd::frame({zstd::rle(1, 9)}, {.window = 0xff})) == cudec::success(9));
}

TEST_CASE("libzstd rejects zeros after a frame") {
  CHECK(against_libzstd(zstd::frame({zstd::rle(1, 9)}) + bytes(9)) == cudec::success(9));
}

TEST_CASE("libzstd accepts some frames that break a rule") {
  using namespace zstd;
  CHECK(against_libzstd(frame({rle(1, 1025)}, {.window = 0})) == failure(cause::block_too_large));
  CHECK(against_libzstd(frame({rle(1, 9)}, {.size = ~0ULL, .size_bytes = 8})) ==
        failure(cause::size_limit));

  // The last table needs more bits than the block has left, and libzstd reads some twice.
  const bytes cut_table{0x80, 0x01, 0x98, 0x10, 0xee, 0xeb, 0x1f, 0xfa, 0x1b, 0x01,
                        0xa3, 0x15, 0xf8, 0x67, 0xea, 0x1a, 0x00, 0x00, 0x40};
  CHECK(against_libzstd(frame({compressed(rle_literals(1, 96) + cut_table)})) ==
        failure(cause::invalid_fse_table));

  const std::vector weights{1, 1, 2};
  const bytes streams = four_streams(bytes(404, 2), weights);
  const bytes left_over =
      frame({compressed(huffman_literals(400, tree(weights), streams, 1) + bytes{0})});
  CHECK(ours<cudec::zstd>(left_over, 400) == failure(cause::invalid_literals));
#ifdef __x86_64__ // only its fast loop does
  against_libzstd(left_over);
#endif
}

} // namespace
} // namespace test
