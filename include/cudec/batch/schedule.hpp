// Sorts a batch by work and plans it, all on the GPU, where its sizes are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/group/block.hpp>

namespace cudec::detail {

/// Starts as zeros.
struct schedule_state {
  unsigned long long counts[bucket_count];
  unsigned long long listed[bucket_count]; ///< How many of each bucket are in the order.
  unsigned long long
      pulled[tuning::group_count]; ///< How many chunks each group's kernel has asked for.
  plan shares;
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
  return this_item() < count ? bucket_of(chunks.work(this_item())) : bucket_count;
}

template <class Chunks>
__global__ void count_buckets(std::size_t count, Chunks chunks, schedule_state* state) {
  __shared__ std::uint32_t counts[bucket_count + 1];
  count_in_block(this_bucket(count, chunks), counts);
  if (threadIdx.x < bucket_count && counts[threadIdx.x] != 0) {
    atomicAdd(&state->counts[threadIdx.x], counts[threadIdx.x]);
  }
}

template <class Chunks>
__global__ void sort_and_plan(std::size_t count, Chunks chunks, hardware gpu, schedule sorted) {
  __shared__ std::uint32_t counts[bucket_count + 1];
  __shared__ unsigned long long totals[bucket_count];
  __shared__ unsigned long long firsts[bucket_count];
  if (threadIdx.x < bucket_count) totals[threadIdx.x] = sorted.state->counts[threadIdx.x];
  const std::uint32_t bucket = this_bucket(count, chunks);
  const std::uint32_t place = count_in_block(bucket, counts);
  if (threadIdx.x < bucket_count && counts[threadIdx.x] != 0) {
    unsigned long long first = atomicAdd(&sorted.state->listed[threadIdx.x], counts[threadIdx.x]);
    for (std::uint32_t earlier = 0; earlier < threadIdx.x; ++earlier) first += totals[earlier];
    firsts[threadIdx.x] = first;
  }
  block<items_per_block>::sync();
  if (bucket != bucket_count) sorted.order[firsts[bucket] + place] = this_item();
  if (this_item() == 0) sorted.state->shares = make_plan(totals, gpu);
}

/// `chunks.work(i)` weighs chunk i of `count`.
template <class Chunks>
schedule make_schedule(call& context, std::size_t count, const Chunks& chunks,
                       const hardware& gpu) noexcept {
  const schedule sorted{context.allocate<schedule_state>(1), context.allocate<std::size_t>(count)};
  context.clear(sorted.state);
  context.launch_per_item(count_buckets<Chunks>, count, chunks, sorted.state);
  context.launch_per_item(sort_and_plan<Chunks>, count, chunks, gpu, sorted);
  return sorted;
}

#endif

} // namespace cudec::detail
