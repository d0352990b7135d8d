// Runs chunks whose pieces are independent. All pieces of the batch form one list, of which each
// warp takes an equal share, so one large chunk fills the GPU as well as many small ones do.
//
// It needs no scratch, because the results serve until the last kernel writes them: `status` is
// `ok` if a chunk has pieces to run, `bytes` is a running count of pieces, and `cause` is the worst
// fault so far.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `expected` is a chunk's result, unless a piece has a fault. If that is `ok`, `run_pieces` takes
/// some of its `piece_count`, and returns the worst fault that the calling thread found.
template <class Tiling>
concept tiling =
    requires(const Tiling pieces, const_byte_span input, byte_span output, std::uint32_t number,
             typename Tiling::template piece_storage<thread>& memory) {
      { pieces.expected(input, output.size()) } -> std::same_as<result>;
      { pieces.piece_count(input) } -> std::same_as<std::uint32_t>;
      { pieces.run_pieces(thread{}, input, output, number, number, memory) } -> std::same_as<cause>;
    };

/// The counts run within each block of chunks, but a block's last covers all blocks so far.
struct piece_list {
  result* results;
  std::size_t chunks;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t& block_end(std::size_t index) const noexcept {
    return results[min(chunks, (index + 1) * items_per_block) - 1].bytes;
  }

  /// How many pieces the chunks up to and with `index` have.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t end(std::size_t index) const noexcept {
    const bool complete =
        index < items_per_block || (index + 1) % items_per_block == 0 || index + 1 == chunks;
    return results[index].bytes + (complete ? 0 : block_end(index / items_per_block - 1));
  }

  /// The chunk that has a piece.
  template <class Warp>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t owner(Warp lanes,
                                                      std::uint64_t piece) const noexcept {
    std::size_t first = 0;
    for (std::size_t span = chunks; span > 1;) {
      span = (span - 1) / Warp::size + 1;
      const std::size_t last = min(first + (lanes.rank() + 1) * span, chunks) - 1;
      first += span * count_votes(lanes, end(last) <= piece).total;
    }
    return first;
  }
};

/// Makes each block's last count cover the blocks before it.
struct sum_piece_counts : piece_list {
  static constexpr std::uint32_t threads = 1024;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = scan_storage<Block>;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position /*at*/,
                                      shared<Block>& memory) const noexcept {
    prefix_sum<1>(
        group, parts_of(chunks, items_per_block), memory,
        [&](std::size_t i) { return block_end(i); },
        [&](std::size_t i, std::uint64_t before) { block_end(i) += before; });
  }
};

/// What the kernels of one job take.
template <tiling Tiling, class Job>
struct tiled_work {
  Job job;
  piece_list list;

  /// A chunk's result, unless a piece has a fault. Also gives the number of pieces to run.
  CUDEC_DETAIL_INLINE result expected(std::size_t index, std::uint64_t& pieces) const noexcept {
    const Tiling rules{job.engine_at(index)};
    return job.with_spans(index, [&](const_byte_span input, byte_span output) {
      const result size = rules.expected(input, output.size());
      if (size.status == status::ok) pieces = rules.piece_count(input);
      return size;
    });
  }
};

template <class Tiling, class Job>
struct count_pieces : tiled_work<Tiling, Job> {
  static constexpr std::uint32_t threads = items_per_block;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = scan_storage<Block>;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const std::size_t index = item_of(group, at);
    std::uint64_t pieces = 0;
    if (index < this->list.chunks) this->expected(index, pieces);
    const auto listed = max<std::uint64_t>(pieces, 1); // or a warp could pass many chunks
    const std::uint64_t end = scan(group, listed, memory).before + listed;
    if (index < this->list.chunks) {
      this->list.results[index] = {pieces != 0 ? status::ok : status::invalid_argument, cause::none,
                                   end};
    }
  }
};

template <class Tiling, class Job>
struct run_pieces : tiled_work<Tiling, Job> {
  static constexpr std::size_t storage_bytes =
      sizeof(typename Tiling::template piece_storage<warp>);
  static constexpr std::uint32_t warps =
      storage_bytes <= 4096 ? 4 : 1 + std::uint32_t{storage_bytes <= 12288};
  static constexpr std::uint32_t threads = warps * warp::size;
  static constexpr std::uint32_t blocks_per_sm = 32 / warps;

  template <class Block>
  struct shared {
    typename Tiling::template piece_storage<team_t<Block>> of_warp[warps];
  };

  /// A power of two. More warps end closer together, but each takes time to start.
  static constexpr std::size_t blocks(device_limits gpu) noexcept {
    const std::size_t per_sm = 16 * min<std::size_t>(32, (200 << 10) / storage_bytes + 1);
    return bit::bit_ceil(gpu.multiprocessors * per_sm / warps);
  }

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const piece_list& all = this->list;
    const auto lanes = group.this_warp();
    const std::uint32_t in_block = group.warp_index();
    const std::uint64_t total = all.end(all.chunks - 1);
    const std::uint64_t each = (total - 1) / warps >> bit::countr_zero(at.blocks);
    std::uint64_t piece = (each + 1) * (at.block * warps + in_block);
    const std::uint64_t stop = min(total, piece + each + 1);
    if (piece >= stop) return;

    std::size_t index = all.owner(lanes, piece);
    for (std::uint64_t begin = index == 0 ? 0 : all.end(index - 1); piece < stop; ++index) {
      const std::uint64_t end = all.end(index);
      const Tiling rules{this->job.engine_at(index)};
      const const_byte_span input = span_of(this->job.input(index));
      const byte_span output = span_of(this->job.output(index));
      if (all.results[index].status == status::ok) {
        const auto first = static_cast<std::uint32_t>(piece - begin);
        const auto last = static_cast<std::uint32_t>(min(stop, end) - begin);
        const cause fault =
            rules.run_pieces(lanes, input, output, first, last, memory.of_warp[in_block]);
        if (fault != cause::none) raise_cause(all.results[index].cause, fault);
      }
      piece = begin = end;
    }
  }
};

template <class Tiling, class Job>
struct report_pieces : tiled_work<Tiling, Job> {
  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    result& own = this->list.results[index];
    std::uint64_t pieces = 0;
    own = own.cause != cause::none ? failure(own.cause) : this->expected(index, pieces);
  }
};

template <class Tiling>
struct tiled {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& /*engine*/,
                                               const batch_shape& /*shape*/) noexcept {
    return 0;
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    const tiled_work<Tiling, Job> work{job, {context.results, job.size()}};
    const std::size_t blocks = parts_of(job.size(), items_per_block);
    gpu.launch(count_pieces<Tiling, Job>{work}, blocks);
    if (blocks > 1) gpu.launch(sum_piece_counts{work.list}, 1);
    gpu.launch(run_pieces<Tiling, Job>{work}, run_pieces<Tiling, Job>::blocks(gpu.limits()));
    detail::for_each_item(gpu, job.size(), report_pieces<Tiling, Job>{work});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
