#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cudec/detail/schedulers/multi_chunk/chunk_sets.hpp>
#include <cudec/detail/schedulers/single_group/group_plan.hpp>
#include <map>
#include <vector>

#include "support/samples.hpp"

namespace test {
namespace {

namespace detail = cudec::detail;
using detail::tuning::group_at;
using detail::tuning::group_count;

constexpr detail::group_planner h100{132, (1U << group_count) - 1};
constexpr std::size_t kib = 1024;

struct part {
  std::size_t count;
  std::size_t bytes;
};

/// How many chunks each size of group gets, if they all compress by half.
using shares = std::map<std::uint32_t, std::size_t>;

shares plan_for(const std::vector<part>& parts, const detail::group_planner& gpu = h100) {
  std::array<detail::bucket_total, detail::bucket_count> buckets{};
  for (const auto [count, size] : parts) {
    buckets[detail::bucket_of(detail::work_of(size / 2, size))].chunks += count;
  }
  detail::group_plan chosen{};
  gpu.make_plan(buckets.data(), chosen);
  shares by_threads;
  for (std::uint32_t i = 0; i < group_count; ++i) {
    REQUIRE(chosen.bounds[i] <= chosen.bounds[i + 1]);
    const std::size_t count = chosen.bounds[i + 1] - chosen.bounds[i];
    if (count != 0) by_threads[group_at(gpu.limit, i).threads] = count;
  }
  return by_threads;
}

TEST_CASE("many chunks get warps, and a few large ones get blocks, also in one batch") {
  CHECK(plan_for({{16'384, 64 * kib}}) == shares{{32, 16'384}});
  CHECK(plan_for({{32, 4096 * kib}}) == shares{{1024, 32}});
  CHECK(plan_for({{16'384, 64 * kib}, {32, 4096 * kib}}) == shares{{32, 16'384}, {1024, 32}});
}

TEST_CASE("LZ streams get several blocks, pairs or warps, by how many there are") {
  detail::group_planner gpu = h100;
  gpu.limit = detail::bottleneck::tokens;
  CHECK(plan_for({{16'384, 64 * kib}, {32, 4096 * kib}}, gpu) == shares{{32, 16'384}, {1024, 32}});
  CHECK(plan_for({{1024, 1024 * kib}}, gpu) == shares{{64, 1024}});
  for (const std::size_t small : {300U, 1000U, 16'384U}) {
    CHECK(plan_for({{1, 40'960 * kib}, {small, 64 * kib}}, gpu)[1024] == 1);
    CHECK(plan_for({{1, 40'960 * kib}, {50, 128 * kib}, {small, 64 * kib}}, gpu)[1024] == 1);
  }
  CHECK(plan_for({{3000, 100 * kib}}, gpu) == shares{{32, 3000}});
}

TEST_CASE("stored chunks get groups that grow with their size") {
  detail::group_planner gpu = h100;
  gpu.limit = detail::bottleneck::memory;
  CHECK(plan_for({{262'144, 4 * kib}}, gpu) == shares{{32, 262'144}});
  CHECK(plan_for({{16'384, 128 * kib}}, gpu) == shares{{512, 16'384}});
  CHECK(plan_for({{1024, 2048 * kib}}, gpu) == shares{{1024, 1024}});
}

TEST_CASE("Deflate chunks get blocks unless they are enough to fill the GPU with warps") {
  detail::group_planner gpu = h100;
  gpu.limit = detail::bottleneck::lookups;
  CHECK(plan_for({{16'384, 64 * kib}}, gpu) == shares{{32, 16'384}});
  CHECK(plan_for({{1024, 1024 * kib}}, gpu) == shares{{128, 1024}});
}

TEST_CASE("chunks get blocks where shared memory holds too few warps") {
  detail::group_planner gpu = h100;
  gpu.limit = detail::bottleneck::lookups;
  gpu.usable_groups = 0b1100;
  gpu.shared_bytes[2] = 20 * kib;
  gpu.shared_bytes[3] = 48 * kib; // for four warps
  CHECK(plan_for({{65'536, 64 * kib}}, gpu) == shares{{32, 65'536}});
  gpu.shared_per_sm = 100 * kib;
  CHECK(gpu.resident(3) == 8 * gpu.multiprocessors);
  CHECK(plan_for({{65'536, 64 * kib}}, gpu) == shares{{128, 65'536}});
}

TEST_CASE("a plan gives every chunk to a usable group") {
  random_source random{1};
  for (int trial = 0; trial < 300; ++trial) {
    const detail::group_planner gpu{
        static_cast<std::uint32_t>(random.between(1, 200)),
        static_cast<std::uint32_t>(random.between(1, h100.usable_groups))};
    std::vector<part> parts(random.between(1, 40));
    std::size_t total = 0;
    for (part& each : parts) {
      each = {std::size_t{1} << random.below(24), (std::size_t{1} << random.below(50)) - 1};
      total += each.count;
    }
    shares chosen = plan_for(parts, gpu);
    for (std::uint32_t i = 0; i < group_count; ++i) {
      if (gpu.has(i)) total -= chosen[group_at(gpu.limit, i).threads];
    }
    REQUIRE(total == 0);
  }
}

TEST_CASE("a batch needs no plan if each chunk can have a large group at once") {
  CHECK(detail::obvious_group(h100, 132) == 0);
  CHECK(detail::obvious_group(h100, 133) == 1);
  CHECK(detail::obvious_group(h100, 265) == detail::no_group);
  CHECK(detail::obvious_group(detail::force_group(h100, 32), 265) == group_count - 1);
}

TEST_CASE("a forced size takes the largest group within it, or else the smallest") {
  const auto forced = [](detail::group_planner gpu, std::uint32_t threads) {
    return plan_for({{1000, kib}}, detail::force_group(gpu, threads));
  };
  CHECK(forced(h100, 1) == shares{{32, 1000}});
  CHECK(forced(h100, 128) == shares{{128, 1000}});
  CHECK(forced(h100, 511) == shares{{128, 1000}});
  CHECK(forced(h100, 5000) == shares{{1024, 1000}});
  CHECK(forced({132, h100.usable_groups - 1}, 1024) == shares{{512, 1000}});
}

/// How many sets there are of each size, and under 0 how many outliers. Requires them to take
/// every chunk once, in order.
shares sets_for(const std::vector<part>& parts, std::uint32_t most_outliers = 0) {
  std::array<detail::bucket_total, detail::bucket_count> buckets{};
  std::size_t chunks = 0;
  for (const auto [count, size] : parts) {
    buckets[detail::bucket_of(size)].chunks += count;
    buckets[detail::bucket_of(size)].weight += count * detail::weight_of(size);
    chunks += count;
  }
  detail::set_plan chosen{};
  detail::set_planner{100, 16, most_outliers}.make_plan(buckets.data(), chosen);
  shares by_size;
  if (chosen.outlier_count() != 0) by_size[0] = chosen.outlier_count();
  for (std::size_t number = 0, taken = chosen.outlier_count();; ++number) {
    const detail::chunk_set next = chosen.at(number);
    REQUIRE((next.count == 0 ? chunks : next.first) == taken);
    if (next.count == 0) return by_size;
    taken += next.count;
    ++by_size[next.count];
  }
}

TEST_CASE("sets are as full as a block's share of the work allows") {
  CHECK(sets_for({{16'001, 64 * kib}}) == shares{{16, 1000}, {1, 1}});
  CHECK(sets_for({{390, 1024 * kib}}) == shares{{4, 97}, {2, 1}});
  CHECK(sets_for({{1600, 0}}) == shares{{16, 100}});
  CHECK(sets_for({{30, 4096 * kib}, {3200, 64 * kib}}) == shares{{1, 30}, {16, 200}});
}

TEST_CASE("all blocks share a few chunks that are left after their last full sets") {
  CHECK(sets_for({{1800, 256 * kib}}) == shares{{16, 100}, {2, 100}});
  CHECK(sets_for({{3501, 64 * kib}}) == shares{{16, 200}, {4, 75}, {1, 1}});
  CHECK(sets_for({{3904, 64 * kib}}) == shares{{16, 244}});
}

TEST_CASE("a few chunks that would outlast the rest are outliers") {
  CHECK(sets_for({{1, 40'000 * kib}, {1600, 64 * kib}}, 50) == shares{{0, 1}, {16, 100}});
  CHECK(sets_for({{30, 4096 * kib}, {3200, 64 * kib}}, 50) == shares{{0, 30}, {16, 200}});
  CHECK_FALSE(sets_for({{60, 4096 * kib}, {3200, 64 * kib}}, 50).contains(0));
  CHECK_FALSE(sets_for({{30, 512 * kib}, {32'000, 64 * kib}}, 50).contains(0));
}

TEST_CASE("sets take every chunk of any batch once") {
  random_source random{1};
  for (int round = 0; round < 200; ++round) {
    std::vector<part> parts(random.between(1, 40));
    for (part& each : parts) each = {random.between(1, 90), SIZE_MAX >> random.between(20, 63)};
    CHECK(sets_for(parts, static_cast<std::uint32_t>(random.below(60))).rbegin()->first <= 16);
  }
}

} // namespace
} // namespace test
