// Runs the steps of `containers/spread.hpp` as kernels. Its passes go through the scheduler, as
// batches of their own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/any_chunks.hpp>
#include <cudec/batch/groups.hpp>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/scratch.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/containers/board.hpp>
#include <cudec/containers/spread.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/warp.hpp>
#include <type_traits>

namespace cudec::detail {

template <class Codec>
inline constexpr std::size_t link_window_bytes =
    containers::has_links<typename engine_t<Codec>::container>
        ? containers::fineness{}.bytes_of_windows()
        : 0;

/// `window_bytes` are the `link_window_bytes`, which a size query does without.
constexpr std::size_t container_workspace(std::size_t chunks, std::size_t window_bytes) noexcept {
  constexpr std::size_t each = sizeof(std::uint32_t) + sizeof(result);
  const std::size_t fixed = sizeof(containers::tables) + window_bytes +
                            containers::most_parts * (sizeof(result) + sizeof(std::size_t)) +
                            line_bytes;
  return workspace_for(chunks,
                       chunks > (SIZE_MAX - fixed) / each ? SIZE_MAX : fixed + chunks * each);
}

#ifdef __CUDACC__

/// A decode or a size query, as one type, so that they share their kernels.
template <class Codecs>
struct container_chunks {
  using codec = codec_t<Codecs>;
  using format_type = typename engine_t<codec>::container;

  Codecs codecs;
  any_inputs inputs;
  any_outputs outputs;
  bool exact;
  bool writes;

  [[nodiscard]] __host__ __device__ std::size_t size() const noexcept { return inputs.size(); }

  [[nodiscard]] __host__ __device__ format_type format(std::size_t index) const noexcept {
    return engine_of(codec_at(codecs, index)).format;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE containers::chunk_spans spans(
      std::size_t index) const noexcept {
    const chunk<const void> input = inputs[index];
    const chunk<void> output = writes ? outputs[index] : chunk<void>{};
    const bool is_valid = input.valid() && output.valid();
    return {span_of(chunk<const void>{input.data, is_valid ? input.size : 0}),
            span_of(chunk<void>{output.data, is_valid ? output.size : 0}), is_valid};
  }
};

/// A pass, as the scheduler and the groups' kernels take a job.
template <class Pass>
struct pass_job {
  Pass inputs;

  template <class Codec, class Group>
  using storage = storage_t<Codec, Group>;

  template <class Codec, class Group>
  static constexpr bool runs_on = true;

  template <class Codec>
  static constexpr bool needs_scratch = false;

  [[nodiscard]] __device__ bool is_done(std::size_t item) const { return !inputs.has_work(item); }

  [[nodiscard]] __device__ std::size_t work(std::size_t item) const {
    const auto extent = inputs.extent_of(item);
    return tuning::work(extent.input, extent.capacity);
  }

  template <class Codec, class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(const Codec& /*codec*/, Group group, std::size_t item,
                                 Storage& memory, byte_span /*scratch*/) const noexcept {
    return inputs.run(group, item, memory);
  }
};

template <class Step, class Board>
__global__ void step_per_chunk(std::size_t count, const __grid_constant__ Board board) {
  if (this_item() < count) Step::run(board, this_item());
}

/// A multiprocessor gets about 8 slices. Saying so leaves a warp the registers to hash at speed.
template <class Step, class Board>
__global__ void __launch_bounds__(Step::threads, min(8U, 1024 / Step::threads))
    step_per_slice(const __grid_constant__ Board board) {
  using group = std::conditional_t<Step::threads == warp::size, warp, block<Step::threads>>;
  __shared__ typename Step::template storage<group> memory;
  assume_flat_block();
  if (board.is_claimed(blockIdx.x)) Step::run(group{}, board, blockIdx.x, memory);
}

template <class Board>
__global__ void report_containers(std::size_t count, const __grid_constant__ Board board,
                                  result* results) {
  if (this_item() >= count) return;
  results[this_item()] = held_to(board.chunks.exact, board.chunks.spans(this_item()).output.size(),
                                 containers::verdict(board, this_item()));
}

template <class Codecs>
struct container_launcher {
  using codec = codec_t<Codecs>;

  call& context;
  containers::board<container_chunks<Codecs>> board;
  schedule sorted;
  std::uint32_t group_size;

  template <class Step>
  void for_chunks(Step /*step*/) noexcept {
    context.launch_per_item(step_per_chunk<Step, decltype(board)>, board.chunks.size(), board);
  }

  template <class Step>
  void for_slices(Step /*step*/) noexcept {
    context.launch(step_per_slice<Step, decltype(board)>, {board.limits.slices, Step::threads, 0},
                   board);
  }

  template <class Pass>
  void run(const Pass& pass) noexcept {
    const equipped<codec, pass_job<Pass>> batch{{}, {pass}, {}};
    const hardware gpu = find_groups<codec, pass_job<Pass>>(context, group_size);
    fill_schedule(context, sorted, pass.size(), batch.job, gpu);
    launch_schedule(context, gpu, batch, board.outcomes, sorted);
  }
};

template <class Codecs, class Job>
void launch_containers(call& context, const Codecs& codecs, const Job& job, result* results,
                       std::uint32_t group_size) noexcept {
  container_chunks<Codecs> chunks{codecs, job.inputs, equal_view<void>{}, false, Job::writes};
  if constexpr (Job::writes) {
    chunks.outputs = job.outputs;
    chunks.exact = job.exact;
  }
  const std::size_t items = chunks.size() + containers::most_parts;
  constexpr std::size_t vectors =
      Job::writes ? link_window_bytes<codec_t<Codecs>> / sizeof(words<4>) : 0;
  container_launcher<Codecs> launcher{
      context,
      {chunks,
       {},
       context.allocate<containers::tables>(1),
       context.allocate<std::uint32_t>(chunks.size()),
       context.allocate<result>(items),
       reinterpret_cast<std::uint8_t*>(vectors == 0 ? nullptr
                                                    : context.allocate<words<4>>(vectors))},
      allocate_schedule(context, items),
      group_size};
  if (!context.ok()) return;
  context.clear(&launcher.board.shared->claimed);
  containers::spread(launcher.board, launcher);
  context.launch_per_item(report_containers<decltype(launcher.board)>, chunks.size(),
                          launcher.board, results);
}

#endif

} // namespace cudec::detail
