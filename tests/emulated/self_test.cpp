// The emulator must catch what it is there to catch.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <stdexcept>

#include "emulated/emulator.hpp"

namespace test {
namespace {

using enum thread_order;

TEST_CASE("emulated collectives combine all lanes") {
  std::array<std::array<std::uint32_t, 4>, 32> seen{};
  const meetings met = emulate<emulated_warp>(descending, [&](emulated_warp warp) {
    const std::uint32_t lane = warp.rank();
    seen[lane] = {warp.ballot(lane % 2 == 0), warp.shuffle(lane, lane + 1), warp.sum(lane),
                  warp.inclusive_sum(2)};
  });
  CHECK(met.of_warps == 4);
  for (std::uint32_t lane = 0; lane < 32; ++lane) {
    CHECK(seen[lane] ==
          std::array<std::uint32_t, 4>{0x5555'5555, (lane + 1) % 32, 496, 2 * lane + 2});
  }
}

TEST_CASE("threads that meet from different places are caught") {
  const auto split = [](auto group) {
    if (group.rank() < decltype(group)::size / 2) {
      group.sync();
      return;
    }
    group.sync();
  };
  const auto leave = [](auto group) {
    if (group.rank() != 7) group.sync();
  };
  CHECK_THROWS_AS(emulate<emulated_warp>(ascending, split), std::logic_error);
  CHECK_THROWS_AS(emulate<emulated_block<64>>(ascending, split), std::logic_error);
  CHECK_THROWS_AS(emulate<emulated_warp>(descending, leave), std::logic_error);
}

TEST_CASE("a missing barrier shows in one of the two orders") {
  const auto last_thread_sees = [](thread_order order) {
    int shared = 0;
    int seen = 0;
    emulate<emulated_block<64>>(order, [&](emulated_block<64> block) {
      if (block.rank() == 0) shared = 1;
      if (block.rank() == 63) seen = shared;
    });
    return seen;
  };
  CHECK(last_thread_sees(ascending) != last_thread_sees(descending));
}

TEST_CASE("the blocks of a grid take turns, so that one can wait for another") {
  for (const std::uint32_t waiter : {0U, 1U}) {
    bool is_ready = false;
    std::uint32_t waits = 0;
    run_threads({.threads = 32, .blocks = 2}, ascending, [&](std::uint32_t thread) {
      const emulated_block<32> block{thread};
      if (thread / 32 == waiter) {
        while (!block.sync_any(is_ready)) ++waits;
      } else {
        for (int i = 0; i < 1000; ++i) block.sync();
        is_ready = true;
      }
    });
    CHECK(waits > 0);
  }
}

} // namespace
} // namespace test
