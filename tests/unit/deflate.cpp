// The Deflate family's options, bounds and limits.
#include "formats/deflate.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>

#include "formats/gdeflate.hpp"
#include "support/on_host.hpp"

namespace test::deflate {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

static_assert(sizeof(cudec::storage_t<cudec::gzip, cudec::block<256>>) <= 40 << 10);
static_assert(sizeof(cudec::storage_t<cudec::gdeflate, cudec::block<256>>) <= 40 << 10);

template <class Codec>
void check_opting_out(bytes stream, std::size_t from_end, const bytes& plain) {
  stream[stream.size() - from_end] ^= 1;
  bytes output(plain.size());
  CHECK(decode_on_host(Codec{.verify_checksum = false}, stream, output) == success(plain.size()));
  CHECK(output == plain);
  CHECK(decode_on_host(Codec{}, stream, output) == failure(cause::checksum_mismatch));
}

TEST_CASE("zlib and gzip codecs can opt out of checksums") {
  const bytes plain(100, 'a');
  check_opting_out<cudec::zlib>(compress(plain, framing::zlib), 1, plain);
  const bytes member = gzip_member(compress(plain, framing::none), 2);
  check_opting_out<cudec::gzip>(member, 5, plain);
  check_opting_out<cudec::gzip>(member, member.size() - 10, plain); // the header's
}

TEMPLATE_TEST_CASE("max_encoded_bytes covers the Deflate family's encoders", "", deflate_format,
                   zlib_format, gzip_format, gdeflate_format, gdeflate_tiles_format) {
  random_source random{1};
  for (const std::size_t size : {0U, 1U, 300U, 70'000U}) {
    bytes plain = random.noise(size);
    for (std::uint8_t& byte : plain) byte |= 0x90; // fixed codes give these 9 bits
    for (const bytes& stream : TestType::reference().encode(plain, {}, encoders::all)) {
      CHECK(stream.size() <= cudec::max_encoded_bytes(TestType::codec({}), size));
    }
  }
}

TEST_CASE("a Deflate stream may decode to more than 32 bits can count") {
  // A block of 66,048 bytes, and then an empty one that ends at a whole byte.
  const std::vector tokens(256, match(258, 1, dialect::deflate));
  const bytes blocks = write({dynamic(tokens), stored({})}, dialect::deflate, false);
  const bytes stream = write({stored({7})}, dialect::deflate, false) + repeated(blocks, 66'000) +
                       write({stored({})}, dialect::deflate);
  CHECK(size_on_host(cudec::deflate{}, stream) == success(1 + 66'000ULL * 66'048));
}

TEST_CASE("a GDeflate page has the limit") {
  const auto of_size = [](std::size_t size) {
    std::vector tokens(size / 65'536, match(65'536, 1, dialect::gdeflate));
    return write(
        {stored(bytes(size % 65'536 / 2)), fixed(tokens), stored(bytes((size % 65'536 + 1) / 2))},
        dialect::gdeflate);
  };
  constexpr std::size_t limit = cudec::max_decoded_bytes;
  CHECK(size_on_host(cudec::gdeflate{}, of_size(limit)) == success(limit));
  CHECK(size_on_host(cudec::gdeflate{}, of_size(limit + 3)) == failure(cause::size_limit));
}

TEST_CASE("a tile stream states its size, up to almost 4 GiB") {
  const bytes stream = gdeflate::tile_stream(std::vector<bytes>(65'535), 0);
  CHECK(size_on_host(cudec::gdeflate_tiles{}, stream) == success(65'535ULL << 16));
}

TEST_CASE("zlib is a stage of a chain") {
  const bytes differences{1, 0, 0, 0, 2, 0, 0, 0};
  bytes output(8);
  const cudec::serial<cudec::delta<std::uint32_t>, cudec::zlib> chain;
  CHECK(decode_on_host(chain, compress(differences, framing::zlib), output) == success(8));
  CHECK(output == bytes{1, 0, 0, 0, 3, 0, 0, 0});
}

} // namespace
} // namespace test::deflate
