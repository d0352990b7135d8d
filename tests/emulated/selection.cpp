// Which chunks a head start takes, and which are outliers. Results are the same either way, so they
// cannot show this.
#include <catch2/catch_test_macros.hpp>
#include <cudec/detail/dispatch/selection.hpp>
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

  [[nodiscard]] std::vector<std::size_t> outliers(std::uint32_t most) const {
    return agreed<emulated_warp>(thread_order::descending, [&](emulated_warp lanes) {
      const auto found = cudec::detail::outliers::among(lanes, *this, of_chunk.size(), most);
      std::vector<std::size_t> indices(found.count);
      for (std::uint32_t i = 0; i < found.count; ++i)
        indices[i] = found.find(lanes, *this, of_chunk.size(), i);
      return indices;
    });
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

TEST_CASE("outliers are large, and few") {
  const auto every_70th = [](std::size_t large) {
    return weights{200, [=](std::size_t i) { return i % 70 == 33 ? large - i : 1000; }};
  };
  CHECK(every_70th(4 << 20).outliers(3) == std::vector<std::size_t>{33, 103, 173});
  CHECK(every_70th(SIZE_MAX).outliers(3).size() == 3);
  CHECK(every_70th(4 << 20).outliers(2).empty());
  CHECK(every_70th(100'000).outliers(3).empty());
}

} // namespace
} // namespace test
