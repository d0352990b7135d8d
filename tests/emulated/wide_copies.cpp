// The group's copies, at the lengths and alignments where they change their ways.
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cudec/detail/collective/copy.hpp>

#include "emulated/emulator.hpp"
#include "emulated/fenced_buffer.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

constexpr std::uint32_t counts[] = {0, 1, 32, 33, 128, 129, 143, 160, 543, 1024, 1055, 1700};

TEST_CASE("a warp copies between any alignments") {
  random_source random{1};
  for (const std::uint32_t count : counts) {
    const bytes data = random.noise(count);
    for (std::size_t skews = 0; skews < 256; ++skews) {
      const fenced_buffer from{data, skews / 16};
      const fenced_buffer to{bytes(count), skews % 16};
      emulate<emulated_warp>(thread_order::ascending, [&](emulated_warp warp) {
        cudec::detail::copy_bytes(warp, to.span().data(), from.span().data(), count);
      });
      CAPTURE(count, skews);
      REQUIRE(std::ranges::equal(to.span(), data));
    }
  }
}

TEMPLATE_TEST_CASE("a group repeats any period", "", emulated_warp, emulated_block<96>) {
  random_source random{2};
  for (const std::uint32_t count : counts) {
    for (const std::uint32_t period : {1U, 2U, 3U, 15U, 16U, 17U, 32U, 47U, 64U, 511U, 513U}) {
      bytes expected = random.noise(period);
      const bytes before = expected + bytes(count);
      for (std::size_t i = 0; i < count; ++i) expected.push_back(expected[i]);
      for (std::size_t skew = 0; skew < 16; ++skew) {
        const fenced_buffer buffer{before, skew};
        emulate<TestType>(thread_order::descending, [&](TestType group) {
          cudec::detail::repeat_bytes(group, buffer.span().data() + period, period, count);
        });
        CAPTURE(count, period, skew);
        REQUIRE(std::ranges::equal(buffer.span(), expected));
      }
    }
  }
}

} // namespace
} // namespace test
