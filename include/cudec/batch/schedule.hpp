// Sorts a batch by work and plans it, all on the GPU, where its sizes are.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cudec/batch/bundling.hpp>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/memory.hpp>

namespace cudec::detail {

/// How many chunks some groups have asked for. It has a cache line to itself.
struct alignas(line_bytes) pull_counter {
  unsigned long long chunks;
};

/// Starts as zeros.
struct schedule_state {
  bucket_total buckets[bucket_count];
  unsigned long long listed[bucket_count]; ///< How many of each bucket are in the order.
  pull_counter pulled[tuning::group_count][tuning::pull_counters];
  union { // whichever the kernels go by
    plan shares;
    bundle_plan bundles;
  };
};

/// Both null for a batch that is taken as it comes.
struct schedule {
  schedule_state* state;
  std::size_t* order; ///< The chunks' indices, most work first.
};

#ifdef __CUDACC__

/// Counts a block's chunks by bucket, and returns this thread's place among those of its bucket.
/// A thread with no chunk passes `bucket_count`.
__device__ inline std::uint32_t count_in_block(std::uint32_t bucket,
                                               std::uint32_t (&counts)[bucket_count + 1]) {
  if (threadIdx.x <= bucket_count) counts[threadIdx.x] = 0;
  block<items_per_block>::sync();
  const std::uint32_t place = atomicAdd(&counts[bucket], 1);
  block<items_per_block>::sync();
  return place;
}

template <class Chunks>
__device__ std::uint32_t this_bucket(std::size_t count, const Chunks& chunks) {
  if (this_item() >= count) return bucket_count;
  if constexpr (requires { chunks.is_done(count); }) {
    if (chunks.is_done(this_item())) return bucket_count;
  }
  return bucket_of(chunks.work(this_item()));
}

template <class Chunks, bool Weighs>
__global__ void count_buckets(std::size_t count, Chunks chunks, schedule_state* state) {
  __shared__ std::uint32_t counts[bucket_count + 1];
  const std::uint32_t bucket = this_bucket(count, chunks);
  count_in_block(bucket, counts);
  if (threadIdx.x < bucket_count && counts[threadIdx.x] != 0) {
    atomicAdd(&state->buckets[threadIdx.x].chunks, counts[threadIdx.x]);
  }
  if constexpr (requires { chunks.scratch(count); }) {
    if (bucket != bucket_count)
      atomicMax(&state->buckets[bucket].scratch, chunks.scratch(this_item()));
  }
  if constexpr (Weighs) {
    __shared__ unsigned long long work[bucket_count];
    if (threadIdx.x < bucket_count) work[threadIdx.x] = 0;
    block<items_per_block>::sync();
    if (bucket != bucket_count)
      atomicAdd(&work[bucket], bundling::weight(chunks.work(this_item())));
    block<items_per_block>::sync();
    if (threadIdx.x < bucket_count && work[threadIdx.x] != 0) {
      atomicAdd(&state->buckets[threadIdx.x].work, work[threadIdx.x]);
    }
  }
}

__device__ inline void store_plan(const bucket_total* buckets, const hardware& gpu,
                                  schedule_state& state) {
  state.shares = make_plan(buckets, gpu);
}

__device__ inline void store_plan(const bucket_total* buckets, bundling limits,
                                  schedule_state& state) {
  make_plan(buckets, limits, state.bundles);
}

template <class Chunks, class Limits>
__global__ void sort_and_plan(std::size_t count, Chunks chunks, Limits limits, schedule sorted) {
  __shared__ std::uint32_t counts[bucket_count + 1];
  __shared__ bucket_total totals[bucket_count];
  __shared__ unsigned long long firsts[bucket_count];
  if (threadIdx.x < bucket_count) totals[threadIdx.x] = sorted.state->buckets[threadIdx.x];
  const std::uint32_t bucket = this_bucket(count, chunks);
  const std::uint32_t place = count_in_block(bucket, counts);
  if (threadIdx.x < bucket_count && counts[threadIdx.x] != 0) {
    unsigned long long first = atomicAdd(&sorted.state->listed[threadIdx.x], counts[threadIdx.x]);
    for (std::uint32_t earlier = 0; earlier < threadIdx.x; ++earlier) {
      first += totals[earlier].chunks;
    }
    firsts[threadIdx.x] = first;
  }
  block<items_per_block>::sync();
  if (bucket != bucket_count) sorted.order[firsts[bucket] + place] = this_item();
  if (this_item() == 0) store_plan(totals, limits, *sorted.state);
}

inline schedule allocate_schedule(call& context, std::size_t count) noexcept {
  return {context.allocate<schedule_state>(1), context.allocate<std::size_t>(count)};
}

/// `chunks.work(i)` weighs chunk i of `count`, and `chunks.scratch(i)`, if any, is what it needs.
/// It is left out if `chunks.is_done(i)`, if any.
template <class Chunks, class Limits>
void fill_schedule(call& context, schedule sorted, std::size_t count, const Chunks& chunks,
                   const Limits& limits) noexcept {
  context.clear(sorted.state);
  context.launch_per_item(count_buckets<Chunks, std::same_as<Limits, bundling>>, count, chunks,
                          sorted.state);
  context.launch_per_item(sort_and_plan<Chunks, Limits>, count, chunks, limits, sorted);
}

#endif

} // namespace cudec::detail
