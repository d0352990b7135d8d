// Runs a job on the GPU: one heavy kernel per codec, job and group. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>
#include <type_traits>
#include <utility>

namespace cudec::detail {

/// One row of the tuning table, as constants.
template <std::uint32_t Index>
struct tuned {
  static constexpr std::uint32_t threads = tuning::group_at(Index).threads;
  static constexpr std::uint32_t groups_per_block = tuning::group_at(Index).groups_per_block;
  static constexpr std::uint32_t blocks_per_sm = tuning::group_at(Index).blocks_per_sm;
  using group = std::conditional_t<threads == warp::size, warp, block<threads>>;
};

/// A group's shared memory.
template <class Codec, class Group>
struct group_memory {
  storage_t<Codec, Group> storage;
  unsigned long long next_turn;
};

/// Each group starts on the chunk of its own number, then pulls the next that nobody has.
template <std::uint32_t Index, class Codec, class Job>
__global__ void __launch_bounds__(tuned<Index>::threads* tuned<Index>::groups_per_block,
                                  tuned<Index>::blocks_per_sm)
    group_per_chunk(const __grid_constant__ Codec codec, const __grid_constant__ Job job,
                    result* results, schedule sorted) {
  using group = typename tuned<Index>::group;
  constexpr std::uint32_t per_block = tuned<Index>::groups_per_block;
  assume_flat_block();
  extern __shared__ __align__(128) std::uint8_t cudec_shared[];
  const std::uint32_t in_block = per_block == 1 ? 0 : warp::shuffle(threadIdx.x / group::size, 0);
  auto& memory = reinterpret_cast<group_memory<Codec, group>*>(cudec_shared)[in_block];

  for (std::size_t turn = blockIdx.x * per_block + in_block;; turn = memory.next_turn) {
    std::size_t index = turn;
    if (sorted.state != nullptr) {
      const std::size_t place = sorted.state->shares.bounds[Index] + turn;
      if (place >= sorted.state->shares.bounds[Index + 1]) return;
      index = sorted.order[place];
    }
    if (index >= job.inputs.size()) return;
    const result outcome = job.run(codec, group{}, index, memory.storage);
    if (group::rank() == 0) results[index] = outcome;
    if (sorted.state == nullptr) return;

    group::sync();
    if (group::rank() == 0) {
      memory.next_turn = gridDim.x * per_block + atomicAdd(&sorted.state->pulled[Index], 1);
    }
    group::sync();
  }
}

template <class Codec, class Job>
__global__ void thread_per_chunk(std::size_t count, const __grid_constant__ Codec codec,
                                 const __grid_constant__ Job job, result* results) {
  storage_t<Codec, thread> storage;
  if (this_item() < count) results[this_item()] = job.run(codec, thread{}, this_item(), storage);
}

/// Calls `visit(index, shared_bytes)` for each tuned group that `Codec` works with, largest first.
/// The index is an `integral_constant`, and the bytes are a block's.
template <class Codec, std::uint32_t Index = 0, class Visit>
void for_each_group(Visit visit) noexcept {
  if constexpr (Index < tuning::group_count) {
    using group = typename tuned<Index>::group;
    if constexpr (decoder<Codec, group>) {
      visit(std::integral_constant<std::uint32_t, Index>{},
            std::uint32_t{sizeof(group_memory<Codec, group>) * tuned<Index>::groups_per_block});
    }
    for_each_group<Codec, Index + 1>(visit);
  }
}

/// Runs `job` on each chunk with a warp or a block. Returns false if the codec has none that fits.
template <class Codec, class Job>
bool launch_groups(call& context, const Codec& codec, const Job& job, result* results,
                   std::uint32_t group_size) noexcept {
  hardware gpu{context.attribute(cudaDevAttrMultiProcessorCount), 0, tuning::bottleneck_of<Codec>};
  const std::uint32_t shared_limit = context.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for_each_group<Codec>([&](std::uint32_t index, std::uint32_t shared_bytes) {
    if (shared_bytes <= shared_limit) gpu.usable_groups |= 1U << index;
  });
  if (gpu.usable_groups == 0) return false;
  if (group_size != 0) gpu = force_group(gpu, group_size);

  const std::size_t count = job.inputs.size();
  schedule sorted{};
  if (const std::uint32_t obvious = obvious_group(gpu, count); obvious != no_group) {
    gpu.usable_groups = 1U << obvious;
  } else {
    sorted = make_schedule(context, count, job, gpu);
  }
  // The host cannot know which groups the plan uses, so it launches them all.
  for_each_group<Codec>([&]<class Constant>(Constant /*index*/, std::uint32_t shared_bytes) {
    constexpr std::uint32_t index = Constant::value;
    if (!gpu.has(index)) return;
    constexpr std::uint32_t per_block = tuned<index>::groups_per_block;
    const auto groups = detail::min<std::size_t>(count, gpu.resident(index));
    context.launch(group_per_chunk<index, Codec, Job>,
                   {(groups - 1) / per_block + 1, tuned<index>::threads * per_block, shared_bytes},
                   codec, job, results, sorted);
  });
  return true;
}

template <class Codec, class Job>
status launch_job(const Codec& codec, const Job& job, result* results, const batch_options& options,
                  stream_ref stream) noexcept {
  if (!valid_arguments(job, results)) return status::invalid_argument;
  if (job.inputs.size() == 0) return status::ok;
  call context{options.workspace, stream};
  if constexpr (Job::template needs_group<Codec>) {
    if (launch_groups(context, codec, job, results, options.group_size)) return context.outcome();
  }
  context.launch_per_item(thread_per_chunk<Codec, Job>, job.inputs.size(), codec, job, results);
  return context.outcome();
}

} // namespace cudec::detail

#endif
