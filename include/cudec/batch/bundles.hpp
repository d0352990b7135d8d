// Runs a codec that decodes several chunks with one block of threads. Each block pulls a bundle of
// chunks of about one size, and has its own part of the scratch, which it reuses for the next.
//
// The codec's engine has:
// - `bundle_storage<Group>`, with `max_chunks` and an array `chunks`;
// - `open(chunk, input, output)`, which starts one of those, and `chunk.outcome()`;
// - `bundle_runner<Group, Write>{group, storage, scratch}.run(count)`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::detail {

template <class Codec>
concept runs_bundles = requires { typename engine_t<Codec>::template bundle_storage<thread>; };

/// With this much, a block can decode any chunk.
template <class Codec>
inline constexpr std::size_t least_bundle_scratch =
    slot_bytes(engine_t<Codec>::scratch_bytes(SIZE_MAX));

/// The scratch for a batch of a codec that `runs_bundles`. It has a limit, whatever the batch.
template <class Codec>
constexpr std::size_t bundle_pool_bytes(std::size_t chunks, std::size_t max_chunk_bytes) noexcept {
  constexpr std::size_t most_each =
      tuning::bundle_threads_per_sm / warp::size * tuning::bundle_warp_scratch;
  constexpr std::size_t most_blocks =
      tuning::most_bundle_warps / (tuning::fewest_bundle_threads / warp::size);
  const std::size_t at_once = min(chunks, tuning::most_bundle_warps);
  const std::size_t limit = min(tuning::most_bundle_warps * tuning::bundle_warp_scratch,
                                tuning::bundle_pool_base + at_once * tuning::bundle_pool_growth);
  return max(min(chunks, most_blocks) * least_bundle_scratch<Codec>,
             min(at_once * slot_bytes(min(max_chunk_bytes, most_each)), limit));
}

#ifdef __CUDACC__

template <class Codec, class Group>
struct bundle_memory {
  typename engine_t<Codec>::template bundle_storage<Group> storage;
  unsigned long long next_turn;
};

template <class Codecs, class Job>
struct bundled {
  Codecs codecs;
  Job job;
  std::uint8_t* pool;
  std::size_t scratch_bytes; ///< Of each block.
};

/// Each block starts on the bundle of its own number, then pulls the next that nobody has.
template <std::uint32_t Threads, class Codecs, class Job>
__global__ void __launch_bounds__(Threads, tuning::bundle_threads_per_sm / Threads)
    block_per_bundle(const __grid_constant__ bundled<Codecs, Job> batch, result* results,
                     schedule sorted) {
  using codec = codec_t<Codecs>;
  using group = block<Threads>;
  assume_flat_block();
  auto& memory = *dynamic_shared<bundle_memory<codec, group>>();
  const byte_span scratch{as_global(batch.pool + blockIdx.x * batch.scratch_bytes),
                          batch.scratch_bytes};
  const typename engine_t<codec>::template bundle_runner<group, Job::writes> runner{
      group{}, memory.storage, scratch};

  for (std::size_t turn = blockIdx.x;; turn = memory.next_turn) {
    const bundle own = sorted.state == nullptr ? bundle{turn, 1} : sorted.state->bundles.at(turn);
    if (own.count == 0) return;
    const auto index = [&] {
      return sorted.state == nullptr ? own.first : sorted.order[own.first + group::rank()];
    };
    if (group::rank() < own.count) {
      auto& chunk = memory.storage.chunks[group::rank()];
      const auto each = engine_of(codec_at(batch.codecs, index()));
      each.open(chunk, {}, {}); // it stays empty if the job refuses it
      static_cast<void>(batch.job.with_spans(index(), [&](const_byte_span input, byte_span output) {
        each.open(chunk, input, output);
        return result{};
      }));
    }
    runner.run(own.count);
    if (group::rank() < own.count) {
      results[index()] = batch.job.with_spans(index(), [&](auto... /*spans*/) {
        return memory.storage.chunks[group::rank()].outcome();
      });
    }
    if (sorted.state == nullptr) return;
    if (group::rank() == 0) {
      memory.next_turn = gridDim.x + atomicAdd(&sorted.state->pulled[0][0].chunks, 1);
    }
    group::sync();
  }
}

/// Returns false if the GPU has too little shared memory for such a block.
template <std::uint32_t Threads, class Codecs, class Job>
bool launch_bundles_of(call& context, const Codecs& codecs, const Job& job, result* results,
                       std::size_t max_chunk_bytes) noexcept {
  using codec = codec_t<Codecs>;
  using memory = bundle_memory<codec, block<Threads>>;
  if (sizeof(memory) > context.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin)) return false;
  const auto per_sm = min<std::size_t>(
      context.attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / sizeof(memory),
      tuning::bundle_threads_per_sm / Threads);
  const std::size_t count = job.inputs.size();
  std::size_t blocks = min(count, per_sm * context.attribute(cudaDevAttrMultiProcessorCount));

  // With little scratch there are fewer blocks, so that each has enough for any chunk.
  const std::size_t least = least_bundle_scratch<codec>;
  const std::size_t wanted = bundle_pool_bytes<codec>(count, max_chunk_bytes);
  const bool sorts = count > blocks || (Job::writes && context.available(wanted) < blocks * least);
  const schedule sorted = sorts ? allocate_schedule(context, count) : schedule{};
  bundled<Codecs, Job> batch{codecs, job, nullptr, 0};
  if constexpr (Job::writes) {
    const byte_span pool = context.allocate_rest(wanted);
    blocks = min(blocks, slot_count(pool.size(), least));
    batch.pool = pool.data();
    batch.scratch_bytes =
        blocks == 1 ? pool.size() : pool.size() / blocks / line_bytes * line_bytes;
  }
  if (sorts) {
    // Work is only an estimate, so no bundle has more than a block's share of the chunks either.
    const auto most =
        min<std::size_t>(decltype(memory::storage)::max_chunks, parts_of(count, blocks));
    const bundling planner{static_cast<std::uint32_t>(blocks), static_cast<std::uint32_t>(most)};
    fill_schedule(context, sorted, count, job, planner);
  }
  context.launch(block_per_bundle<Threads, Codecs, Job>, {blocks, Threads, sizeof(memory)}, batch,
                 results, sorted);
  return true;
}

/// Takes the largest block of at most `threads` that fits, or else the smallest.
template <std::uint32_t Threads, class Codecs, class Job>
void launch_fitting(call& context, const Codecs& codecs, const Job& job, result* results,
                    std::uint32_t threads, std::size_t max_chunk_bytes) noexcept {
  constexpr bool is_smallest = Threads == tuning::fewest_bundle_threads;
  if ((is_smallest || Threads <= threads) &&
      launch_bundles_of<Threads>(context, codecs, job, results, max_chunk_bytes)) {
    return;
  }
  if constexpr (!is_smallest) {
    launch_fitting<Threads / 2>(context, codecs, job, results, threads, max_chunk_bytes);
  } else if (context.ok()) {
    context.report(status::unsupported);
  }
}

template <class Codecs, class Job>
void launch_bundles(call& context, const Codecs& codecs, const Job& job, result* results,
                    const batch_options& options) noexcept {
  // Most size queries only read headers, which does not earn them more than one kernel.
  constexpr std::uint32_t largest =
      Job::writes ? tuning::bundle_threads_per_sm : tuning::fewest_bundle_threads;
  const std::size_t multiprocessors = context.attribute(cudaDevAttrMultiProcessorCount);
  const std::uint32_t threads = options.group_size != 0
                                    ? options.group_size
                                    : tuning::bundle_threads(job.inputs.size(), multiprocessors);
  launch_fitting<largest>(context, codecs, job, results, threads, options.max_chunk_bytes);
}

#endif

} // namespace cudec::detail
