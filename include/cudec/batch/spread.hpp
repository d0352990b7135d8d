// Decodes chunks whose pieces are independent. All pieces of the batch form one list, of which each
// warp takes an equal share, so one large chunk fills the GPU as well as many small ones do.
//
// It needs no scratch, because the results serve until the last kernel writes them: `status` is
// `ok` if a chunk has pieces to decode, `bytes` is a running count of pieces, and `cause` is the
// worst fault so far. Empty in plain C++.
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
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::detail {

/// The counts run within each block of chunks, but a block's last covers all blocks so far.
struct piece_list {
  result* results;
  std::size_t chunks;

  [[nodiscard]] __device__ std::uint64_t& block_end(std::size_t index) const {
    return results[min(chunks, (index + 1) * items_per_block) - 1].bytes;
  }

  /// How many pieces the chunks up to and with `index` have.
  [[nodiscard]] __device__ std::uint64_t end(std::size_t index) const {
    const bool complete =
        index < items_per_block || (index + 1) % items_per_block == 0 || index + 1 == chunks;
    return results[index].bytes + (complete ? 0 : block_end(index / items_per_block - 1));
  }

  /// The chunk that has a piece. A warp searches together.
  [[nodiscard]] __device__ std::size_t owner(std::uint64_t piece) const {
    std::size_t first = 0;
    for (std::size_t span = chunks; span > 1;) {
      span = (span - 1) / warp::size + 1;
      const std::size_t last = min(first + (warp::rank() + 1) * span, chunks) - 1;
      first +=
          span * static_cast<std::uint32_t>(cuda::std::popcount(warp::ballot(end(last) <= piece)));
    }
    return first;
  }
};

/// A chunk's result, unless a piece has a fault. Also gives the number of pieces to decode.
template <class Codecs, class Job>
__device__ result expected(const Codecs& codecs, const Job& job, std::size_t index,
                           std::uint64_t& pieces) {
  const auto engine = engine_of(codec_at(codecs, index));
  return job.with_spans(index, [&](const_byte_span input, byte_span output) {
    const result size = engine.expected(input, output.size());
    if (size.status == status::ok) pieces = engine.piece_count(input);
    return size;
  });
}

template <class Codecs, class Job>
__global__ void count_pieces(std::size_t count, const __grid_constant__ Codecs codecs,
                             const __grid_constant__ Job job, result* results) {
  using group = block<items_per_block>;
  __shared__ scan_storage<group> memory;
  std::uint64_t pieces = 0;
  if (this_item() < count) expected(codecs, job, this_item(), pieces);
  const auto listed = max<std::uint64_t>(pieces, 1); // or a warp could pass many chunks
  const std::uint64_t end = scan(group{}, listed, memory).before + listed;
  if (this_item() < count) {
    results[this_item()] = {pieces != 0 ? status::ok : status::invalid_argument, cause::none, end};
  }
}

template <class Group>
__global__ void sum_blocks(piece_list list) {
  __shared__ scan_storage<Group> memory;
  const std::size_t blocks = parts_of(list.chunks, items_per_block);
  std::uint64_t earlier = 0;
  for (std::size_t first = 0; first < blocks; first += Group::size) {
    const std::size_t index = first + Group::rank();
    const auto all = scan(Group{}, index < blocks ? list.block_end(index) : 0, memory);
    if (index < blocks) list.block_end(index) += earlier + all.before;
    earlier += all.total;
  }
}

template <class Codecs>
struct spread_shape {
  using engine = engine_t<codec_t<Codecs>>;
  using storage = typename engine::piece_storage;
  static constexpr std::uint32_t warps = tuning::spread_block_warps(sizeof(storage));
};

template <class Codecs, class Job>
__global__ void __launch_bounds__(spread_shape<Codecs>::warps* warp::size,
                                  min(32 / spread_shape<Codecs>::warps, most_blocks_per_sm))
    decode_pieces(const __grid_constant__ Codecs codecs, const __grid_constant__ Job job,
                  piece_list list) {
  using shape = spread_shape<Codecs>;
  const std::uint32_t in_block = warp::shuffle(threadIdx.x / warp::size, 0);
  auto& memory = dynamic_shared<typename shape::storage>()[in_block];

  // The grid is a power of two, so this needs no division.
  const std::uint64_t total = list.end(list.chunks - 1);
  const std::uint64_t each = (total - 1) / shape::warps >> cuda::std::countr_zero(gridDim.x);
  std::uint64_t piece = (each + 1) * (blockIdx.x * shape::warps + in_block);
  const std::uint64_t stop = min(total, piece + each + 1);
  if (piece >= stop) return;

  std::size_t index = list.owner(piece);
  for (std::uint64_t begin = index == 0 ? 0 : list.end(index - 1); piece < stop; ++index) {
    const std::uint64_t end = list.end(index);
    const auto engine = engine_of(codec_at(codecs, index));
    const const_byte_span input = span_of(job.inputs[index]);
    const byte_span output = span_of(job.outputs[index]);
    if (list.results[index].status == status::ok) {
      const auto first = static_cast<std::uint32_t>(piece - begin);
      const auto last = static_cast<std::uint32_t>(min(stop, end) - begin);
      const cause fault = engine.decode_pieces(warp{}, input, output, first, last, memory);
      if (fault != cause::none) {
        atomicMax(reinterpret_cast<int*>(&list.results[index].cause), static_cast<int>(fault));
      }
    }
    piece = begin = end;
  }
}

template <class Codecs, class Job>
__global__ void report_pieces(std::size_t count, const __grid_constant__ Codecs codecs,
                              const __grid_constant__ Job job, result* results) {
  if (this_item() >= count) return;
  const cause fault = results[this_item()].cause;
  std::uint64_t pieces = 0;
  results[this_item()] =
      fault != cause::none ? failure(fault) : expected(codecs, job, this_item(), pieces);
}

template <class Codecs, class Job>
void launch_pieces(call& context, const Codecs& codecs, const Job& job, result* results) noexcept {
  using shape = spread_shape<Codecs>;
  const piece_list list{results, job.inputs.size()};
  context.launch_per_item(count_pieces<Codecs, Job>, list.chunks, codecs, job, results);
  if (list.chunks > items_per_block) context.launch(sum_blocks<block<1024>>, {1, 1024, 0}, list);
  const std::size_t warps = std::size_t{context.attribute(cudaDevAttrMultiProcessorCount)} *
                            tuning::spread_warps(sizeof(typename shape::storage));
  context.launch(decode_pieces<Codecs, Job>,
                 {cuda::std::bit_ceil(warps / shape::warps), shape::warps * warp::size,
                  shape::warps * sizeof(typename shape::storage)},
                 codecs, job, list);
  context.launch_per_item(report_pieces<Codecs, Job>, list.chunks, codecs, job, results);
}

} // namespace cudec::detail

#endif
