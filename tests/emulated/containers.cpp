// The containers' subjects, and how much work spreading them takes.
#include "formats/containers.hpp"

#include <catch2/catch_test_macros.hpp>

#include "emulated/executors.hpp"
#include "emulated/parts.hpp"
#include "emulated/subjects.hpp"

namespace test {

/// All read their units with one reader, so only those with checksums run on a group.
void add_emulated_containers(std::vector<subject>& list) {
  using enum thread_order;
  add_subjects<lz4_frame_format, emulated<emulated_block<96>, descending>, emulated_spread>(list);
  add_subjects<snappy_framed_format, emulated<emulated_warp, ascending>, emulated_spread>(list);
  add_subjects<snappy_xerial_format, emulated_spread>(list);
  add_subjects<snappy_hadoop_format, host_thread>(list);
  add_subjects<lz4_hadoop_format, emulated_spread>(list);
}

namespace {

constexpr std::size_t blocks = 40;

/// Decodes `blocks` full blocks, which shrink to about a tenth.
spread_counts work_for(const frame_style& style, bool exact = false) {
  random_source random{1};
  bytes plain;
  for (std::size_t i = 0; i < blocks; ++i) {
    plain = std::move(plain) + random.noise(6000) + bytes(65'536 - 6000);
  }
  const bytes frame = lz4_frame_of(plain, style);
  bytes output(plain.size());
  spreader<cudec::detail::lz4_frame_grammar> spread{thread_order::ascending};
  REQUIRE(spread({{{}, true}, {view(frame), {output.data(), output.size()}, true}, true, exact}) ==
          cudec::success(plain.size()));
  REQUIRE((output == plain));
  return spread.counts;
}

TEST_CASE("full LZ4 blocks are written once, and at most half of them are measured") {
  const spread_counts unsized = work_for({});
  CHECK(unsized.written <= blocks + 2); // the header and the end mark may be parts too
  CHECK(unsized.written >= blocks);
  CHECK(unsized.measured <= blocks / 2 + 1);
  CHECK(work_for({.content_size = true}).measured == 0);
  CHECK(work_for({}, true).measured == 0);
}

TEST_CASE("right guesses are confirmed without a walk") {
  CHECK(work_for({}).confirming_steps < blocks / 2);
}

TEST_CASE("linked blocks are decoded in as many parts as there are windows to spare") {
  constexpr std::size_t windows = spreader<cudec::detail::lz4_frame_grammar>::fine.windows;
  // One holds the patterns, and rounding may cost another. Each part is probed, and then written.
  CHECK(work_for({.linked = true}).written >= 2 * (windows - 2));
}

} // namespace
} // namespace test
