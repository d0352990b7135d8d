// Runs a job on the GPU, in the way that suits its codec. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cudec/batch/bundles.hpp>
#include <cudec/batch/containers.hpp>
#include <cudec/batch/groups.hpp>
#include <cudec/batch/head_start.hpp>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/options.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/relay.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/scratch.hpp>
#include <cudec/batch/spread.hpp>
#include <cudec/batch/stored.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::detail {

/// Each of `threads` threads takes chunks that far apart, and has `slot` bytes of the pool.
template <class Batch>
__global__ void thread_per_chunk(std::size_t threads, Batch batch, std::size_t slot,
                                 result* results) {
  if (this_item() >= threads) return;
  typename decltype(Batch::job)::template storage<typename Batch::codec, thread> storage;
  const scratch_pool own{batch.pool.data + this_item() * slot, min(slot, batch.pool.bytes),
                         batch.pool.max_chunk_bytes};
  for (std::size_t i = this_item(); i < batch.job.inputs.size(); i += threads) {
    results[i] = own.run(batch.codecs, batch.job, thread{}, i, storage, 0);
  }
}

/// Clears the results, and gives the batch a head start if that may pay. Returns the chunks that
/// are left.
template <class Codecs, class Job>
unstarted<Job> launch_head_start(call& context, const hardware& gpu,
                                 const equipped<Codecs, Job>& batch, result* results) noexcept {
  using warps = tuned<codec_t<Codecs>, Job, tuning::group_count - 1>;
  const std::size_t count = batch.job.inputs.size();
  const std::size_t wave = gpu.resident(warps::index);
  context.clear(results, count);
  if (context.workspace().data == nullptr && gpu.has(warps::index) && count >= wave &&
      count <= tuning::most_head_start_waves * wave) {
    context.launch(
        group_per_chunk<warps, equipped<Codecs, Job>>,
        {parts_of(count, warps::groups_per_block), warps::block_threads, warps::shared_bytes()},
        batch, results, schedule{}, true);
  }
  return {batch.job, results};
}

/// Runs each chunk with a warp or a block. Returns false if the codec has none that fits.
template <class Codecs, class Job>
bool launch_groups(call& context, equipped<Codecs, Job> batch, result* results,
                   std::uint32_t group_size) noexcept {
  using codec = codec_t<Codecs>;
  hardware gpu = find_groups<codec, Job>(context, group_size);
  if (gpu.usable_groups == 0) return false;

  const std::size_t count = batch.job.inputs.size();
  constexpr bool of_tokens = limit_of<codec, Job> == tuning::bottleneck::tokens;
  schedule sorted{};
  if constexpr (equipped<Codecs, Job>::needs_scratch) {
    static_assert(!of_tokens, "crews need their results cleared");
    sorted = allocate_schedule(context, count);
    batch.allocate_pool(context);
    gpu.pool_bytes = batch.pool.bytes;
    fill_schedule(context, sorted, count, batch, gpu);
  } else if (const std::uint32_t obvious = obvious_group(gpu, count); obvious != no_group) {
    gpu.usable_groups = 1U << obvious;
    if (of_tokens && obvious == 0) context.clear(results, count); // for crews
  } else {
    // What needs no schedule comes first, so that the GPU works while the host allocates.
    const auto rest = [&] {
      if constexpr (of_tokens) {
        return launch_head_start(context, gpu, batch, results);
      } else {
        return copy_stored_chunks(context, batch.codecs, batch.job, results);
      }
    }();
    sorted = allocate_schedule(context, count);
    fill_schedule(context, sorted, count, rest, gpu);
  }
  launch_schedule(context, gpu, batch, results, sorted);
  return true;
}

template <class Batch>
void launch_threads(call& context, Batch batch, result* results) noexcept {
  std::size_t needed = 0;
  if constexpr (Batch::needs_scratch) {
    needed = batch.most_scratch();
    batch.allocate_pool(context);
  }
  const std::size_t threads = min(batch.job.inputs.size(), slot_count(batch.pool.bytes, needed));
  context.launch_per_item(thread_per_chunk<Batch>, threads, batch, slot_bytes(needed), results);
}

template <class Codecs, class Job>
status launch_job(const Codecs& codecs, const Job& job, result* results,
                  const batch_options& options, stream_ref stream) noexcept {
  using codec = codec_t<Codecs>;
  if (!valid_arguments(codecs, job, results)) return status::invalid_argument;
  if (job.inputs.size() == 0) return status::ok;
  call context{options.workspace, stream};
  const equipped<Codecs, Job> batch{codecs, job, {.max_chunk_bytes = options.max_chunk_bytes}};
  if constexpr (Job::template has_pieces<codec>) {
    launch_pieces(context, codecs, job, results);
  } else if constexpr (Job::template has_parts<codec>) {
    launch_containers(context, codecs, job, results, options.group_size);
  } else if constexpr (Job::encodes && writes_pieces<codec>) {
    launch_relay(context, codecs, job, results);
  } else if constexpr (runs_bundles<codec>) {
    launch_bundles(context, codecs, job, results, options);
  } else if constexpr (Job::template needs_group<codec>) {
    if (!launch_groups(context, batch, results, options.group_size)) {
      // Every GPU has room for a warp of the LZ engine, so that needs no kernel to fall back on.
      if constexpr (!is_lz_stream<codec>) launch_threads(context, batch, results);
    }
  } else {
    launch_threads(context, batch, results);
  }
  return context.outcome();
}

} // namespace cudec::detail

#endif
