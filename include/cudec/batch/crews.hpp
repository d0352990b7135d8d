// Gives each of a few large chunks a crew of blocks (`lz/legs.hpp`). Empty in plain C++.
//
// There are more blocks than multiprocessors. Those that start late join the crews that are still
// at work, so the GPU goes to the largest chunks. A crew's board is the chunk's `result`, until the
// last block to leave writes that.
#pragma once

#ifdef __CUDACC__

#include <cstddef>
#include <cstdint>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/crew.hpp>

namespace cudec::detail {

using crew_block = block<tuning::crew_threads>;

template <class Codec>
union crew_memory {
  storage_t<Codec, crew<crew_block>> in_crew;
  storage_t<Codec, crew_block> alone;
};

/// Runs chunk `index` as block `member` of at most `most`.
template <class Batch>
__device__ __forceinline__ void join_crew(const Batch& batch, std::size_t index,
                                          std::uint32_t member, std::uint32_t most,
                                          result& reported) {
  static_assert(sizeof(crew_board) == sizeof(result) && alignof(crew_board) == alignof(result));
  const auto members = static_cast<std::uint32_t>(
      min<std::size_t>(most, batch.job.inputs[index].size / tuning::crew_member_bytes + 1));
  if (member >= members) return;

  auto& memory = *dynamic_shared<crew_memory<typename Batch::codec>>();
  const auto& codec = codec_at(batch.codecs, index);
  if (members == 1) {
    const result outcome = batch.job.run(codec, crew_block{}, index, memory.alone, {});
    if (crew_block::rank() == 0) reported = outcome;
  } else {
    const crew<crew_block> group{{}, reinterpret_cast<crew_board*>(&reported)};
    const result outcome = batch.job.run(codec, group, index, memory.in_crew, {});
    if (crew_block::rank() == 0 && group.board->leave() == members) reported = outcome;
  }
  crew_block::sync();
}

/// Takes the share of the plan's first group.
template <class Batch>
__global__ void __launch_bounds__(crew_block::size, 1)
    crew_per_chunk(const __grid_constant__ Batch batch, result* results, schedule sorted) {
  assume_flat_block();
  const std::size_t count =
      sorted.state != nullptr ? sorted.state->shares.bounds[1] : batch.job.inputs.size();
  if (count == 0) return;
  // A 64-bit division is a call, whose result the compiler takes for divergent.
  const auto crews = static_cast<std::uint32_t>(min<std::size_t>(count, gridDim.x));
  const std::uint32_t share = min(gridDim.x / crews, tuning::most_crew_blocks);
  const std::uint32_t most = share < tuning::least_crew_share ? 1 : share;
  for (std::size_t place = blockIdx.x % crews; place < count; place += crews) {
    const std::size_t index = sorted.state != nullptr ? sorted.order[place] : place;
    join_crew(batch, index, blockIdx.x / crews, most, results[index]);
  }
}

/// The results of its chunks must be zeros.
template <class Batch>
void launch_crews(call& context, std::uint32_t multiprocessors, const Batch& batch, result* results,
                  schedule sorted) noexcept {
  const std::size_t count = batch.job.inputs.size();
  context.launch(crew_per_chunk<Batch>,
                 {min<std::size_t>(count * tuning::most_crew_blocks, 2 * multiprocessors),
                  crew_block::size, sizeof(crew_memory<typename Batch::codec>)},
                 batch, results, sorted);
}

} // namespace cudec::detail

#endif
