// The pass over stored Deflate chunks, on groups. A batch decodes whatever that pass refuses, which
// would hide a checksum that it gets wrong.
#include "emulated/stored.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include "formats/deflate.hpp"
#include "support/samples.hpp"

namespace test::deflate {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

using one_warp = fibers<emulated_warp, thread_order::ascending>;
using three_warps = fibers<emulated_block<96>, thread_order::descending>;

template <class Threads, class Codec>
void check_form(framing frame) {
  const bytes noise = random_source{1}.noise(20'000);
  const auto copy = [&](const bytes& plain) {
    return copy_stored<Threads>(Codec{}, {compress(plain, frame), noise.size()});
  };
  const outcome whole = copy(noise);
  CHECK(whole.decoded == success(noise.size()));
  CHECK(whole.output == noise);
  CHECK(copy(bytes(100, 'a')).decoded.status != cudec::status::ok);
  CHECK(copy(noise + bytes{1}).decoded.status == cudec::status::output_too_small);
}

TEMPLATE_TEST_CASE("a stored form copies noise, and refuses coded blocks", "", calling_thread,
                   three_warps) {
  check_form<TestType, cudec::deflate>(framing::none);
  check_form<TestType, cudec::zlib>(framing::zlib);
  check_form<TestType, cudec::gzip>(framing::gzip);
}

TEMPLATE_TEST_CASE("stored gzip blocks of any sizes and alignments are held to their CRC", "",
                   calling_thread, one_warp, three_warps) {
  constexpr std::size_t row = 16 * TestType::group::size;
  constexpr std::size_t longest[] = {1, 4, 50, row, 3 * row};
  random_source random{2};
  for (std::size_t skews = 0; skews < 256; skews += 3) {
    bytes plain;
    bytes stream;
    for (std::size_t members = 1 + random.below(2); members > 0; --members) {
      std::vector<block> blocks(1 + random.below(4));
      for (block& each : blocks) {
        each = stored(random.noise(random.below(longest[random.below(std::size(longest))])));
        plain = std::move(plain) + each.data;
      }
      stream = std::move(stream) + gzip_member(write(blocks, dialect::deflate));
    }
    CAPTURE(skews, plain.size());
    const auto copy = [&](bool verifies) {
      return copy_stored<TestType>(cudec::gzip{verifies},
                                   {stream, plain.size(), skews / 16, skews % 16});
    };
    const outcome whole = copy(true);
    REQUIRE(whole.decoded == success(plain.size()));
    REQUIRE(whole.output == plain);

    stream[stream.size() - 5 - random.below(4)] ^= 1; // in the last CRC
    REQUIRE(copy(true).decoded == failure(cause::checksum_mismatch));
    REQUIRE(copy(false).decoded == success(plain.size()));
  }
}

} // namespace
} // namespace test::deflate
