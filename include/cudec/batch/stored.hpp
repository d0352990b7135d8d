// Copies the chunks of a batch that are only stored, before the rest are sorted. A decoder's groups
// and storage suit its tokens, and would leave some of the memory's speed unused on these. Empty in
// plain C++.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cuda/std/bit>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/copy.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::detail {

struct chunk_pair {
  chunk<const void> input;
  chunk<void> output;

  /// A guess from the sizes alone, because reading every chunk's header would delay all batches.
  [[nodiscard]] __device__ bool may_be_stored() const {
    return input.valid() && output.valid() && input.size >= tuning::least_stored_bytes &&
           input.size > output.size;
  }
};

template <class Codecs>
inline constexpr tuning::stored_block copier_of = tuning::stored_block_of<codec_t<Codecs>>;

/// Each block takes `each` chunks, at most a warp's worth. Those that it leaves get a failure.
template <class Codecs, class Job>
__global__ void __launch_bounds__(copier_of<Codecs>.threads,
                                  min(copier_of<Codecs>.blocks_per_sm,
                                      threads_per_sm / copier_of<Codecs>.threads))
    copy_stored(const __grid_constant__ Codecs codecs, const __grid_constant__ Job job,
                std::uint32_t each, result* results) {
  constexpr tuning::stored_block tuned = copier_of<Codecs>;
  using group = block<tuned.threads>;
  using form = stored_form<codec_t<Codecs>>;
  __shared__ typename form::template storage<group> memory;
  __shared__ chunk_pair pairs[warp::size];
  __shared__ std::uint32_t slot;
  assume_flat_block();
  const std::size_t first = std::size_t{blockIdx.x} * each;

  const std::uint32_t found = from_first_team(group{}, slot, [&](warp /*lanes*/) {
    bool taken = false;
    if (const std::size_t own = first + warp::rank();
        warp::rank() < each && own < job.inputs.size()) {
      const chunk_pair pair{chunk_at<const void>(job.inputs, own),
                            chunk_at<void>(job.outputs, own)};
      pairs[warp::rank()] = pair;
      taken = pair.may_be_stored();
      if (!taken) results[own] = failure(cause::truncated);
    }
    return warp::ballot(taken);
  });
  for (std::uint32_t left = found; left != 0; left &= left - 1) {
    const auto nth = static_cast<std::uint32_t>(cuda::std::countr_zero(left));
    const const_byte_span input = span_of(pairs[nth].input);
    const byte_span output = span_of(pairs[nth].output);
    prefetch_range(group{}, input, 0, tuned.prefetch_bytes);
    const result outcome =
        form::copy(codec_at(codecs, first + nth), group{}, input, output, memory);
    if (group::rank() == 0) results[first + nth] = held_to(job.exact, output.size(), outcome);
    group::sync();
  }
}

/// The chunks that `copy_stored` left, for a schedule.
template <class Job>
struct uncopied {
  Job job;
  const result* results;

  [[nodiscard]] __device__ std::size_t work(std::size_t index) const { return job.work(index); }
  [[nodiscard]] __device__ bool is_done(std::size_t index) const {
    return results[index].status == status::ok;
  }
};

/// Returns the chunks that are left to do.
template <class Codecs, class Job>
auto copy_stored_chunks([[maybe_unused]] call& context, [[maybe_unused]] const Codecs& codecs,
                        const Job& job, [[maybe_unused]] result* results) noexcept {
  if constexpr (Job::template may_copy<codec_t<Codecs>>) {
    const std::size_t count = job.inputs.size();
    const auto each = static_cast<std::uint32_t>(
        min<std::size_t>(max<std::size_t>(count / tuning::ample_stored_blocks, 1), warp::size));
    context.launch(copy_stored<Codecs, Job>, {parts_of(count, each), copier_of<Codecs>.threads, 0},
                   codecs, job, each, results);
    return uncopied<Job>{job, results};
  } else {
    return job;
  }
}

} // namespace cudec::detail

#endif
