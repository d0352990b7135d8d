// The containers' options and bounds.
#include "formats/containers.hpp"

#include <catch2/catch_test_macros.hpp>

#include "support/on_host.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

TEST_CASE("containers may skip the checksums of their data, but not of a header") {
  const bytes plain = random_source{1}.noise(100);
  bytes output(plain.size());
  bytes frame = lz4_frame_of(plain, {.block_checksums = true, .content_checksum = true});
  bytes stream = snappy_framed_format::reference().in_blocks(plain, 100);
  frame[50] ^= 1;
  stream[50] ^= 1;
  const cudec::lz4_frame trusting{.verify_checksum = false};
  CHECK(decode_on_host(cudec::lz4_frame{}, frame, output) == failure(cause::checksum_mismatch));
  CHECK(decode_on_host(trusting, frame, output) == success(100));
  CHECK(decode_on_host(cudec::snappy_framed{}, stream, output) ==
        failure(cause::checksum_mismatch));
  CHECK(decode_on_host(cudec::snappy_framed{.verify_checksum = false}, stream, output) ==
        success(100));
  frame[6] ^= 1;
  CHECK(decode_on_host(trusting, frame, output) == failure(cause::checksum_mismatch));
}

TEST_CASE("noise in a container fits its bound") {
  random_source random{2};
  for (const std::size_t size : {0U, 1U, 1025U, 65'536U, 200'000U}) {
    const bytes plain = random.noise(size);
    const auto fits = [&]<class Format>(Format /*format*/, std::size_t block) {
      return Format::reference().in_blocks(plain, block).size() <=
             cudec::max_encoded_bytes(Format::codec({}), size);
    };
    CHECK(lz4_frame_of(plain, {SIZE_MAX, 4, true, true, true, true, 1}).size() <=
          cudec::max_encoded_bytes(cudec::lz4_frame{}, size));
    CHECK(fits(snappy_framed_format{}, 65'536));
    CHECK(fits(snappy_xerial_format{}, 1024));
    CHECK(fits(snappy_hadoop_format{}, 1024));
    CHECK(fits(lz4_hadoop_format{}, 1024));
  }
}

} // namespace
} // namespace test
