// Cuts a sorted batch into sets, for blocks of threads that each take several chunks at once.
//
// A block works best on as many chunks as it can take, all of one size. But no set gets much more
// than a block's share of the whole batch, or the other blocks would stand idle. The few chunks
// that come near such a share alone would end long after the rest, so they are outliers, which get
// a larger block each.
#pragma once

#include <cmath>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/dispatch/buckets.hpp>
#include <cudec/detail/dispatch/selection.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Chunks that are next to each other in the sorted order.
struct chunk_set {
  std::size_t first;
  std::uint32_t count;
};

struct set_plan {
  struct run {
    unsigned long long first_chunk;
    unsigned long long first_set;
    std::uint32_t each; ///< Chunks to a set.
  };

  /// One for each size of set that is in use, in the chunks' order. Then one of size 0 for the end.
  run runs[bucket_count + 1];

  /// How many of the first chunks are in no set.
  [[nodiscard]] CUDEC_HOST_DEVICE std::size_t outlier_count() const noexcept {
    return runs[0].first_chunk;
  }

  /// Past the last set, its count is 0.
  [[nodiscard]] CUDEC_HOST_DEVICE chunk_set at(std::size_t number) const noexcept {
    const run* own = runs;
    while (own->each != 0 && number >= own[1].first_set) ++own;
    if (own->each == 0) return {};
    const unsigned long long first = own->first_chunk + (number - own->first_set) * own->each;
    return {first, static_cast<std::uint32_t>(
                       min<unsigned long long>(own->each, own[1].first_chunk - first))};
  }
};

struct set_planner {
  using plan_type = set_plan;
  static constexpr bool reads_weights = true;

  std::uint32_t blocks;
  std::uint32_t max_chunks; ///< To a set.
  std::uint32_t most_outliers = 0;

  CUDEC_HOST_DEVICE void make_plan(const bucket_total* buckets, set_plan& chosen) const noexcept {
    float share = share_from(buckets, 0);
    unsigned long long chunks = 0;
    std::uint32_t bucket = 0;
    for (; bucket < bucket_count && chunks + buckets[bucket].chunks <= most_outliers; ++bucket) {
      if (buckets[bucket].chunks != 0 &&
          mean_of(buckets[bucket]) < max(share / 2, least_outlier_weight()))
        break;
      chunks += buckets[bucket].chunks;
    }
    if (chunks != 0) share = share_from(buckets, bucket);

    set_plan::run* next = chosen.runs;
    set_plan::run current{};
    const auto start_run = [&](std::uint32_t each) {
      if (current.each != 0)
        current.first_set += parts_of(chunks - current.first_chunk, current.each);
      current = {chunks, current.first_set, each};
      *next++ = current;
    };
    for (; bucket < bucket_count; ++bucket) {
      if (buckets[bucket].chunks == 0) continue;
      const auto each = static_cast<std::uint32_t>(
          min(std::ceil(share / mean_of(buckets[bucket])), static_cast<float>(max_chunks)));
      if (each != current.each) start_run(each);
      chunks += buckets[bucket].chunks;
    }
    if (next == chosen.runs + 1) {
      // Blocks take equal sets in step. If few chunks are left after their last full turn, they
      // share those. With more, a smaller set would take as long as a full one.
      const unsigned long long count = chunks - current.first_chunk;
      const unsigned long long left = count % (std::uint64_t{blocks} * current.each);
      if (left != 0 && left != count && left <= std::uint64_t{blocks} * (current.each / 4)) {
        chunks -= left;
        start_run(static_cast<std::uint32_t>(parts_of(left, blocks)));
        chunks += left;
      }
    }
    start_run(0);
  }

 private:
  /// A smaller chunk has too few blocks of its format to gain from more threads.
  CUDEC_HOST_DEVICE static constexpr float least_outlier_weight() noexcept {
    return static_cast<float>(weight_of(least_outlier_work));
  }

  CUDEC_HOST_DEVICE static float mean_of(const bucket_total& bucket) noexcept {
    return static_cast<float>(bucket.weight) / static_cast<float>(bucket.chunks);
  }

  /// A block's share of the buckets from `first` on.
  [[nodiscard]] CUDEC_HOST_DEVICE float share_from(const bucket_total* buckets,
                                                   std::uint32_t first) const noexcept {
    float total = 0;
    for (std::uint32_t i = first; i < bucket_count; ++i)
      total += static_cast<float>(buckets[i].weight);
    return total / static_cast<float>(blocks);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
