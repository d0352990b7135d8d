// Gives each chunk of a job a warp or a block: one heavy kernel per codec, job and group. Empty in
// plain C++.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/scratch.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/warp.hpp>
#include <type_traits>
#include <utility>

namespace cudec::detail {

/// One row of the tuning table, as constants.
template <std::uint32_t Index>
struct tuned {
  static constexpr std::uint32_t threads = tuning::group_at(Index).threads;
  static constexpr std::uint32_t groups_per_block = tuning::group_at(Index).groups_per_block;
  using group = std::conditional_t<threads == warp::size, warp, block<threads>>;
};

/// A group's shared memory.
template <class Codec, class Job, class Group>
struct group_memory {
  typename Job::template storage<Codec, Group> storage;
  unsigned long long next_turn;
};

template <class Codec, class Job, std::uint32_t Index>
inline constexpr std::uint32_t block_shared_bytes =
    sizeof(group_memory<Codec, Job, typename tuned<Index>::group>) * tuned<Index>::groups_per_block;

/// Where shared memory allows fewer blocks, each may have more registers.
template <class Codec, class Job, std::uint32_t Index>
inline constexpr std::uint32_t blocks_per_sm = tuning::resident_blocks(
    Index, block_shared_bytes<Codec, Job, Index>, tuning::most_shared_per_sm);

/// A job, with all that its chunks need.
template <class Codecs, class Job>
struct equipped {
  using codec = codec_t<Codecs>;
  static constexpr bool needs_scratch = Job::template needs_scratch<codec>;

  Codecs codecs;
  Job job;
  scratch_pool pool;

  [[nodiscard]] __device__ std::size_t work(std::size_t index) const { return job.work(index); }

  [[nodiscard]] __device__ unsigned long long scratch(std::size_t index) const {
    return pool.share_of(codecs, job, index);
  }

  /// The scratch that a chunk of the largest size needs.
  [[nodiscard]] std::size_t most_scratch() const noexcept {
    return Job::scratch_for(representative(codecs), pool.max_chunk_bytes);
  }

  void allocate_pool(call& context) noexcept {
    const byte_span memory = context.allocate_rest(pool_bytes(job.inputs.size(), most_scratch()));
    pool = {memory.data(), memory.size(), pool.max_chunk_bytes};
  }
};

/// Each group starts on the chunk of its own number, then pulls the next that nobody has.
template <std::uint32_t Index, class Batch>
__global__ void __launch_bounds__(tuned<Index>::threads* tuned<Index>::groups_per_block,
                                  blocks_per_sm<typename Batch::codec, decltype(Batch::job), Index>)
    group_per_chunk(const __grid_constant__ Batch batch, result* results, schedule sorted) {
  using group = typename tuned<Index>::group;
  constexpr std::uint32_t per_block = tuned<Index>::groups_per_block;
  assume_flat_block();
  const std::uint32_t in_block = per_block == 1 ? 0 : warp::shuffle(threadIdx.x / group::size, 0);
  auto& memory =
      dynamic_shared<group_memory<typename Batch::codec, decltype(Batch::job), group>>()[in_block];

  const std::uint32_t number = blockIdx.x * per_block + in_block;
  std::size_t groups = gridDim.x * per_block;
  std::size_t slot = 0;
  if constexpr (Batch::needs_scratch) {
    const std::size_t needed = sorted.state->shares.scratch[Index];
    groups = min(groups, slot_count(batch.pool.bytes, needed));
    if (number >= groups) return;
    slot = number * slot_bytes(needed);
  }

  for (std::size_t turn = number;; turn = memory.next_turn) {
    std::size_t index = turn;
    if (sorted.state != nullptr) {
      const std::size_t place = sorted.state->shares.bounds[Index] + turn;
      if (place >= sorted.state->shares.bounds[Index + 1]) return;
      index = sorted.order[place];
    }
    if (index >= batch.job.inputs.size()) return;
    const result outcome =
        batch.pool.run(batch.codecs, batch.job, group{}, index, memory.storage, slot);
    if (group::rank() == 0) results[index] = outcome;
    if (sorted.state == nullptr) return;

    group::sync();
    if (group::rank() == 0) {
      const std::uint32_t counters = groups >= tuning::many_groups ? tuning::pull_counters : 1;
      const std::uint32_t own = number & (counters - 1);
      memory.next_turn =
          groups + own + counters * atomicAdd(&sorted.state->pulled[Index][own].chunks, 1);
    }
    group::sync();
  }
}

/// Calls `visit(index, shared_bytes)` for each tuned group that `Job` can run `Codec` on, largest
/// first. The index is an `integral_constant`, and the bytes are a block's.
template <class Codec, class Job, std::uint32_t Index = 0, class Visit>
void for_each_group(Visit visit) noexcept {
  if constexpr (Index < tuning::group_count) {
    if constexpr (Job::template runs_on<Codec, typename tuned<Index>::group>) {
      visit(std::integral_constant<std::uint32_t, Index>{}, block_shared_bytes<Codec, Job, Index>);
    }
    for_each_group<Codec, Job, Index + 1>(visit);
  }
}

/// The groups that `Job` can run `Codec` with on this GPU, which may be none.
template <class Codec, class Job>
hardware find_groups(call& context, std::uint32_t group_size) noexcept {
  hardware gpu{context.attribute(cudaDevAttrMultiProcessorCount), 0, tuning::bottleneck_of<Codec>};
  const std::uint32_t shared_limit = context.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for_each_group<Codec, Job>([&](std::uint32_t index, std::uint32_t shared_bytes) {
    if (shared_bytes <= shared_limit) gpu.usable_groups |= 1U << index;
  });
  return gpu.usable_groups != 0 && group_size != 0 ? force_group(gpu, group_size) : gpu;
}

template <class Codecs, class Job>
void launch_schedule(call& context, const hardware& gpu, const equipped<Codecs, Job>& batch,
                     result* results, schedule sorted) noexcept {
  using codec = codec_t<Codecs>;
  const std::size_t count = batch.job.inputs.size();
  const std::size_t shared_per_sm = context.attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  // The host cannot know which groups the plan uses, so it launches them all.
  for_each_group<codec, Job>([&]<class Constant>(Constant /*index*/, std::uint32_t shared_bytes) {
    constexpr std::uint32_t index = Constant::value;
    if (!gpu.has(index)) return;
    constexpr std::uint32_t per_block = tuned<index>::groups_per_block;
    std::size_t blocks = parts_of(count, per_block);
    if (sorted.state != nullptr) { // a block that starts late would end long after the rest
      blocks = min(blocks, std::size_t{gpu.multiprocessors} *
                               tuning::resident_blocks(index, shared_bytes, shared_per_sm));
    }
    context.launch(group_per_chunk<index, equipped<Codecs, Job>>,
                   {blocks, tuned<index>::threads * per_block, shared_bytes}, batch, results,
                   sorted);
  });
}

} // namespace cudec::detail

#endif
