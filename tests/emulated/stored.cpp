// The pass over stored Deflate chunks, on groups. A batch decodes whatever that pass refuses, so no
// other test would notice a checksum that it gets wrong.
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>

#include "emulated/executors.hpp"
#include "formats/deflate.hpp"
#include "support/samples.hpp"

namespace test::deflate {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

struct copied {
  cudec::result result;
  bytes output;
};

template <class Threads, class Codec>
copied copy_stored(const Codec& codec, const bytes& stream, std::size_t capacity,
                   std::size_t skews = 0) {
  using form = cudec::detail::stored_form<Codec>;
  using storage = typename form::template storage<typename Threads::group>;
  static_assert(form::value);
  const fenced_buffer input{stream, skews / 16};
  const fenced_buffer output{bytes(capacity), skews % 16};
  const cudec::result result = Threads::launch(
      [&](auto group, storage& memory) {
        return form::copy(codec, group, input.span(), output.span(), memory);
      },
      [] { return std::make_unique<storage>(); });
  return {result, {output.span().begin(), output.span().end()}};
}

using one_warp = fibers<emulated_warp, thread_order::ascending>;
using three_warps = fibers<emulated_block<96>, thread_order::descending>;

template <class Threads, class Codec>
void check_form(framing frame) {
  const bytes noise = random_source{1}.noise(20'000);
  const auto copy = [&](const bytes& plain) {
    return copy_stored<Threads>(Codec{}, compress(plain, frame), noise.size());
  };
  const copied whole = copy(noise);
  CHECK(whole.result == success(noise.size()));
  CHECK(whole.output == noise);
  CHECK(copy(bytes(100, 'a')).result.status != cudec::status::ok);
  CHECK(copy(noise + bytes{1}).result.status == cudec::status::output_too_small);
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
    const copied whole = copy_stored<TestType>(cudec::gzip{}, stream, plain.size(), skews);
    REQUIRE(whole.result == success(plain.size()));
    REQUIRE(whole.output == plain);

    stream[stream.size() - 5 - random.below(4)] ^= 1; // in the last CRC
    const auto with = [&](bool verifies) {
      return copy_stored<TestType>(cudec::gzip{verifies}, stream, plain.size(), skews).result;
    };
    REQUIRE(with(true) == failure(cause::checksum_mismatch));
    REQUIRE(with(false) == success(plain.size()));
  }
}

} // namespace
} // namespace test::deflate
