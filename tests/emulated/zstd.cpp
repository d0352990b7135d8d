#include "formats/zstd.hpp"

#include <catch2/catch_test_macros.hpp>

#include "emulated/executors.hpp"
#include "emulated/sets.hpp"
#include "emulated/subjects.hpp"

namespace test {

void add_emulated_zstd(std::vector<subject>& list) {
  using enum thread_order;
  using three_warps = emulated_block<96>;
  using six_warps = emulated_block<192>;
  add_subjects<zstd_format, host_thread, emulated<emulated_warp, ascending>,
               emulated<emulated_warp, descending>, emulated<three_warps, ascending>,
               emulated<three_warps, descending>, emulated_sets<six_warps, ascending>,
               emulated_sets<six_warps, descending>>(list);
}

TEST_CASE("a large group has Zstandard's hash table in its storage, and writes the same") {
  random_source random{1};
  const std::vector<task> tasks{{sample(texture::patchwork, 30'000, random), 30'000}};
  using large = emulated<emulated_block<512>, thread_order::descending>;
  CHECK(large::run<zstd_format, operation::encode>(tasks, {}) ==
        host_batch::run<zstd_format, operation::encode>(tasks, {}));
}

} // namespace test
