// Decides which group each size of chunk gets.
//
// Chunks are sorted into buckets by their work, largest first. Each group takes a run of buckets,
// in a kernel of its own. A large group finishes one chunk sooner, but a small one may get more out
// of a full GPU, so the plan is the division whose kernels should take the least time in all.
#pragma once

#include <cmath>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/buckets.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/schedulers/single_group/tuning.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Group i takes the sorted chunks from `bounds[i]` to `bounds[i + 1]`.
struct group_plan {
  unsigned long long bounds[tuning::group_count + 1];
  unsigned long long scratch[tuning::group_count]; ///< No chunk of the group's needs more.
};

/// The GPU and how a codec runs on it, as far as the plan cares.
struct group_planner {
  using plan_type = group_plan;
  static constexpr bool reads_weights = false;

  std::uint32_t multiprocessors;
  std::uint32_t usable_groups; ///< Bit i stands for `tuning::group_at(limit, i)`. Not 0.
  bottleneck limit = bottleneck::instructions;
  std::size_t pool_bytes = 0; ///< Of scratch, which the groups at work share.
  std::uint32_t shared_per_sm = tuning::most_shared_per_sm;
  std::uint32_t shared_bytes[tuning::group_count] = {}; ///< Of a block of each group's kernel.

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool has(std::uint32_t group) const noexcept {
    return (usable_groups >> group & 1) != 0;
  }

  /// How many of a group run at once.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::uint32_t resident(
      std::uint32_t group) const noexcept {
    const tuning::group tuned = tuning::group_at(limit, group);
    return multiprocessors * tuning::resident_blocks(tuned, shared_bytes[group], shared_per_sm) *
           tuned.groups_per_block;
  }

  CUDEC_HOST_DEVICE void make_plan(const bucket_total* buckets, group_plan& chosen) const noexcept;
};

/// The time of one kernel, whose `chunks` have `total` work, and `largest` at most each. At most
/// `slots` of them run at once. If it `shares_blocks` among them, more chunks get fewer each.
CUDEC_HOST_DEVICE inline float kernel_time(tuning::speed speed, bool shares_blocks,
                                           const group_planner& gpu, float chunks, float largest,
                                           float total, float slots) noexcept {
  const float members = static_cast<float>(tuning::member_blocks(gpu.multiprocessors)) / chunks;
  if (shares_blocks) speed.alone *= tuning::speed_with(members);
  const float latency = (largest + speed.start_work) / speed.alone;
  const float throughput =
      (total + chunks * speed.start_work) /
      detail::min(speed.per_sm * static_cast<float>(gpu.multiprocessors), speed.alone * slots);
  // Either is a lower bound. Where they are close, a group is slowed by its neighbours.
  return std::hypot(latency, throughput);
}

CUDEC_HOST_DEVICE inline void group_planner::make_plan(const bucket_total* buckets,
                                                       group_plan& chosen) const noexcept {
  // Only buckets with chunks take part. A cut at i comes before the i-th of them.
  float work[bucket_count];
  float work_before[bucket_count + 1];
  unsigned long long chunks_before[bucket_count + 1];
  unsigned long long scratch_from[bucket_count + 1];
  work_before[0] = 0;
  chunks_before[0] = 0;
  std::uint32_t used = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    const unsigned long long count = buckets[bucket].chunks;
    if (count == 0) continue;
    scratch_from[used] = buckets[bucket].scratch;
    work[used] = typical_work(bucket);
    work_before[used + 1] = work_before[used] + work[used] * static_cast<float>(count);
    chunks_before[used + 1] = chunks_before[used] + count;
    ++used;
  }
  float slots_from[bucket_count];
  scratch_from[used] = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t cut = used; cut-- > 0;) {
    scratch_from[cut] = detail::max(scratch_from[cut], scratch_from[cut + 1]);
    slots_from[cut] = static_cast<float>(slot_count(pool_bytes, scratch_from[cut]));
  }

  // After each group, `best[end]` is the least time for the buckets before `end`, and
  // `begins[group][end]` is where that group's share of them begins.
  float best[bucket_count + 1];
  std::uint8_t begins[tuning::group_count][bucket_count + 1];
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t end = 0; end <= used; ++end) best[end] = end == 0 ? 0 : HUGE_VALF;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t group = 0; group < tuning::group_count; ++group) {
    const tuning::speed speed = tuning::speed_at(limit, group);
    const bool shares_blocks = limit == bottleneck::tokens && group == 0;
    const auto at_once = static_cast<float>(resident(group));
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t end = used + 1; end-- > 0;) {
      begins[group][end] = static_cast<std::uint8_t>(end);
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t begin = 0; begin < end && has(group); ++begin) {
        const auto chunks = static_cast<float>(chunks_before[end] - chunks_before[begin]);
        const float time =
            best[begin] + kernel_time(speed, shares_blocks, *this, chunks, work[begin],
                                      work_before[end] - work_before[begin],
                                      detail::min(slots_from[begin], at_once));
        if (time >= best[end]) continue;
        best[end] = time;
        begins[group][end] = static_cast<std::uint8_t>(begin);
      }
    }
  }

  chosen = {};
  for (std::uint32_t group = tuning::group_count, end = used; group > 0;
       end = begins[--group][end]) {
    chosen.bounds[group] = chunks_before[end];
    chosen.scratch[group - 1] = scratch_from[begins[group - 1][end]];
  }
}

/// Keeps only the largest group of at most `threads`, or else the smallest.
constexpr group_planner force_group(group_planner gpu, std::uint32_t threads) noexcept {
  std::uint32_t chosen = 0;
  for (std::uint32_t group = 0; group < tuning::group_count; ++group) {
    if (!gpu.has(group)) continue;
    chosen = group;
    if (tuning::group_at(gpu.limit, group).threads <= threads) break;
  }
  gpu.usable_groups = 1U << chosen;
  return gpu;
}

inline constexpr std::uint32_t no_group = tuning::group_count;

/// A group that can start all `count` chunks at once and leaves a plan little to gain, or
/// `no_group`.
constexpr std::uint32_t obvious_group(const group_planner& gpu, std::size_t count) noexcept {
  bool largest = true;
  for (std::uint32_t group = 0; group < tuning::group_count; ++group) {
    if (!gpu.has(group)) continue;
    const bool ample =
        largest || tuning::group_at(gpu.limit, group).threads >= tuning::ample_threads;
    if (ample && count <= gpu.resident(group)) return group;
    largest = false;
  }
  return no_group;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
