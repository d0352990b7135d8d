// Which chunks a head start takes. Results are the same either way, so they cannot show this.
#include <catch2/catch_test_macros.hpp>
#include <cudec/batch/head_start.hpp>
#include <vector>

#include "emulated/executors.hpp"

namespace test {
namespace {

struct weights {
  std::vector<std::size_t> of_chunk;

  template <class Weigh>
  weights(std::size_t count, Weigh weigh) {
    for (std::size_t i = 0; i < count; ++i) of_chunk.push_back(weigh(i));
  }

  [[nodiscard]] std::size_t work(std::size_t index) const { return of_chunk.at(index); }

  [[nodiscard]] bool takes(std::size_t index) const {
    const auto judge = [&](emulated_warp lanes) {
      return std::uint32_t{cudec::detail::starts_ahead(lanes, *this, of_chunk.size(), index)};
    };
    return agreed<emulated_warp>(thread_order::ascending, judge) != 0;
  }
};

TEST_CASE("a head start takes similar chunks, and leaves a large one among them") {
  for (const std::size_t count : {8U, 33U, 4096U, 5001U}) {
    const weights batch{count, [](std::size_t i) { return 1000 + i % 7 * 10; }};
    CHECK(batch.takes(0));
    CHECK(batch.takes(count - 1));
    CHECK_FALSE(batch.takes(count));
  }
  const weights skewed{5000, [](std::size_t i) { return i == 7 ? SIZE_MAX : 1000; }};
  CHECK(skewed.takes(6));
  CHECK_FALSE(skewed.takes(7));
}

TEST_CASE("a head start leaves all of a batch whose neighbours differ, or that has a large part") {
  CHECK_FALSE(weights{5000, [](std::size_t i) { return 1000 + i % 2 * 300; }}.takes(0));
  CHECK_FALSE(weights{5000, [](std::size_t i) { return i < 4500 ? 1000U : 5000U; }}.takes(0));
}

} // namespace
} // namespace test
