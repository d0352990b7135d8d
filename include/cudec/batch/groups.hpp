// Gives each chunk of a job a warp or a block: one heavy kernel per codec, job and group. Empty in
// plain C++.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cudec/batch/crews.hpp>
#include <cudec/batch/head_start.hpp>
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

template <class Codec, class Job>
inline constexpr tuning::bottleneck limit_of = is_lz_stream<Codec> && requires {
  requires Job::decoding;
} ? tuning::bottleneck::tokens : tuning::bottleneck_of<Codec>;

/// One row of the tuning table, as `Job` runs `Codec` on it.
template <class Codec, class Job, std::uint32_t Index>
struct tuned {
  static constexpr std::uint32_t index = Index;
  static constexpr tuning::group row = tuning::group_at(limit_of<Codec, Job>, Index);
  static constexpr std::uint32_t groups_per_block = row.groups_per_block;
  static constexpr std::uint32_t block_threads = row.threads * groups_per_block;
  static constexpr bool is_crew = Index == 0 && limit_of<Codec, Job> == tuning::bottleneck::tokens;
  static constexpr bool may_start_ahead =
      row.threads == warp::size && limit_of<Codec, Job> == tuning::bottleneck::tokens;
  using group = std::conditional_t<row.threads == warp::size, warp, block<row.threads>>;

  /// A group's shared memory.
  struct memory {
    typename Job::template storage<Codec, group> storage;
    unsigned long long next_turn;
  };

  static constexpr std::uint32_t shared_bytes() noexcept {
    return sizeof(std::conditional_t<is_crew, crew_memory<Codec>, memory>) * groups_per_block;
  }
};

/// Where the GPU holds fewer blocks, each may have more registers.
template <class Tuned>
inline constexpr std::uint32_t blocks_per_sm =
    min(tuning::resident_blocks(Tuned::row, Tuned::shared_bytes(), tuning::most_shared_per_sm),
        threads_per_sm / Tuned::block_threads);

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
template <class Tuned, class Batch>
__global__ void __launch_bounds__(Tuned::block_threads, blocks_per_sm<Tuned>)
    group_per_chunk(const __grid_constant__ Batch batch, result* results, schedule sorted,
                    [[maybe_unused]] bool is_head_start) {
  using group = typename Tuned::group;
  constexpr std::uint32_t per_block = Tuned::groups_per_block;
  assume_flat_block();
  const std::uint32_t in_block = per_block == 1 ? 0 : warp::shuffle(threadIdx.x / group::size, 0);
  auto& memory = dynamic_shared<typename Tuned::memory>()[in_block];

  const std::uint32_t number = blockIdx.x * per_block + in_block;
  if constexpr (Tuned::may_start_ahead) {
    if (is_head_start && !starts_ahead(warp{}, batch.job, batch.job.inputs.size(), number)) return;
  }
  std::size_t groups = gridDim.x * per_block;
  std::size_t slot = 0;
  if constexpr (Batch::needs_scratch) {
    const std::size_t needed = sorted.state->shares.scratch[Tuned::index];
    groups = min(groups, slot_count(batch.pool.bytes, needed));
    if (number >= groups) return;
    slot = number * slot_bytes(needed);
  }

  for (std::size_t turn = number;; turn = memory.next_turn) {
    std::size_t index = turn;
    if (sorted.state != nullptr) {
      const std::size_t place = sorted.state->shares.bounds[Tuned::index] + turn;
      if (place >= sorted.state->shares.bounds[Tuned::index + 1]) return;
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
          groups + own + counters * atomicAdd(&sorted.state->pulled[Tuned::index][own].chunks, 1);
    }
    group::sync();
  }
}

/// Calls `visit` with each `tuned` group that `Job` can run `Codec` on, largest first.
template <class Codec, class Job, std::uint32_t Index = 0, class Visit>
void for_each_group(Visit visit) noexcept {
  if constexpr (Index < tuning::group_count) {
    using row = tuned<Codec, Job, Index>;
    if constexpr (Job::template runs_on<Codec, typename row::group>) visit(row{});
    for_each_group<Codec, Job, Index + 1>(visit);
  }
}

/// The groups that `Job` can run `Codec` with on this GPU, which may be none.
template <class Codec, class Job>
hardware find_groups(call& context, std::uint32_t group_size) noexcept {
  hardware gpu{context.attribute(cudaDevAttrMultiProcessorCount), 0, limit_of<Codec, Job>};
  const std::uint32_t shared_limit = context.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for_each_group<Codec, Job>([&]<class Tuned>(Tuned /*group*/) {
    if (Tuned::shared_bytes() <= shared_limit) gpu.usable_groups |= 1U << Tuned::index;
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
  for_each_group<codec, Job>([&]<class Tuned>(Tuned /*group*/) {
    if (!gpu.has(Tuned::index)) return;
    if constexpr (Tuned::is_crew) {
      launch_crews(context, gpu.multiprocessors, batch, results, sorted);
    } else {
      std::size_t blocks = parts_of(count, Tuned::groups_per_block);
      if (sorted.state != nullptr) { // a block that starts late would end long after the rest
        blocks = min(blocks,
                     std::size_t{gpu.multiprocessors} *
                         tuning::resident_blocks(Tuned::row, Tuned::shared_bytes(), shared_per_sm));
      }
      context.launch(group_per_chunk<Tuned, equipped<Codecs, Job>>,
                     {blocks, Tuned::block_threads, Tuned::shared_bytes()}, batch, results, sorted,
                     false);
    }
  });
}

} // namespace cudec::detail

#endif
