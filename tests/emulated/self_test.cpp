// The emulator must catch what it is there to catch.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <stdexcept>
#include <vector>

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

using Catch::Matchers::ContainsSubstring;

template <class Body>
void run_under(rules held_to, thread_order order, Body body) {
  run_threads({.threads = 128, .held_to = held_to}, order,
              [&](std::uint32_t thread) { body(emulated_block<128>{thread}); });
}

TEST_CASE("under AMD's rules, a warp that waits for another is caught") {
  std::uint32_t flag = 0;
  const auto wait_by = [&](auto spin) {
    flag = 0;
    run_under(rules::amd, ascending, [&](emulated_block<128> block) {
      if (block.rank() < 32) spin(block.this_warp());
      if (block.rank() == 32) cudec::detail::release(flag, 1);
    });
  };
  const auto one_lane = [&](emulated_warp warp) {
    while (warp.rank() == 5 && cudec::detail::peek(flag) == 0) cudec::detail::back_off();
  };
  const auto all_lanes = [&](emulated_warp warp) {
    while (!warp.sync_any(cudec::detail::acquire(flag) != 0)) {
    }
  };
  CHECK_THROWS_WITH(wait_by(one_lane), ContainsSubstring("waits outside a barrier"));
  CHECK_THROWS_WITH(wait_by(all_lanes), ContainsSubstring("waits outside a barrier"));
}

TEST_CASE("under AMD's rules, long work is not taken for a wait") {
  const std::vector<std::uint32_t> ones(5 << 20, 1);
  std::uint32_t sum = 0;
  run_under(rules::amd, ascending, [&](emulated_block<128> block) {
    if (block.rank() != 0) return;
    for (const std::uint32_t& one : ones) sum += cudec::detail::peek(one);
  });
  CHECK(sum == ones.size());
}

TEST_CASE("under AMD's rules, the halves of a wavefront come to a barrier by the same calls") {
  std::array<std::uint32_t, 2> arrivals{};
  const auto meet = [](emulated_block<128> block) { block.sync(); };
  const auto split_at = [&](std::uint32_t threads) {
    return [&, threads](emulated_block<128> block) {
      if (block.rank() < threads) {
        ++arrivals[0];
        meet(block);
        return;
      }
      meet(block);
      ++arrivals[1];
    };
  };
  run_under(rules::nvidia, ascending, split_at(32));
  run_under(rules::amd, descending, split_at(64));
  CHECK(arrivals == std::array<std::uint32_t, 2>{32 + 64, 96 + 64});
  CHECK_THROWS_WITH(run_under(rules::amd, ascending, split_at(32)),
                    ContainsSubstring("by different calls"));
}

} // namespace
} // namespace test
