// Cuts a sorted batch into bundles, for blocks of threads that each take several chunks at once.
//
// A block works best on as many chunks as it can take, all of one size. But no bundle gets much
// more than a block's share of the whole batch, or the other blocks would stand idle.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cudec/batch/plan.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

namespace cudec::detail {

/// Chunks that are next to each other in the sorted order.
struct bundle {
  std::size_t first;
  std::uint32_t count;
};

struct bundle_plan {
  struct run {
    unsigned long long first_chunk;
    unsigned long long first_bundle;
    std::uint32_t each; ///< Chunks to a bundle.
  };

  /// One for each size of bundle that is in use, smallest first. Then one of size 0 for the end.
  run runs[bucket_count + 1];

  /// Past the last bundle, its count is 0.
  [[nodiscard]] CUDEC_HOST_DEVICE bundle at(std::size_t number) const noexcept {
    const run* own = runs;
    while (own->each != 0 && number >= own[1].first_bundle) ++own;
    if (own->each == 0) return {};
    const unsigned long long first = own->first_chunk + (number - own->first_bundle) * own->each;
    return {first, static_cast<std::uint32_t>(
                       min<unsigned long long>(own->each, own[1].first_chunk - first))};
  }
};

struct bundling {
  std::uint32_t blocks;
  std::uint32_t max_chunks; ///< To a bundle.

  /// What a chunk adds to its bucket's `work`. It is never 0, and sums of it do not wrap.
  CUDEC_HOST_DEVICE static constexpr unsigned long long weight(std::size_t work) noexcept {
    return min<std::size_t>(work / 64, 1 << 24) + 1;
  }
};

CUDEC_HOST_DEVICE inline void make_plan(const bucket_total* buckets, bundling limits,
                                        bundle_plan& chosen) noexcept {
  float share = 0;
  for (std::uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    share += static_cast<float>(buckets[bucket].work);
  }
  share /= static_cast<float>(limits.blocks);

  bundle_plan::run* next = chosen.runs;
  bundle_plan::run current{};
  unsigned long long chunks = 0;
  const auto start_run = [&](std::uint32_t each) {
    if (current.each != 0)
      current.first_bundle += parts_of(chunks - current.first_chunk, current.each);
    current = {chunks, current.first_bundle, each};
    *next++ = current;
  };
  for (std::uint32_t bucket = 0; bucket < bucket_count; ++bucket) {
    if (buckets[bucket].chunks == 0) continue;
    const float mean =
        static_cast<float>(buckets[bucket].work) / static_cast<float>(buckets[bucket].chunks);
    const auto each = static_cast<std::uint32_t>(
        min(std::ceil(share / mean), static_cast<float>(limits.max_chunks)));
    if (each != current.each) start_run(each);
    chunks += buckets[bucket].chunks;
  }
  start_run(0);
}

} // namespace cudec::detail
