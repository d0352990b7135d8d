// Encodes a batch of a format that writes pieces (`matches/pieces.hpp`), in one kernel.
//
// A block takes a chunk, and then its pieces in turn. Once no chunk is left, it helps with the
// pieces of other blocks' chunks. If the pieces before its own are not yet in place, it writes a
// draft to scratch, and copies that when they hand it the end of the stream. Pieces are taken in
// order, by blocks that are running, so that wait ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/std/utility>
#include <cudec/batch/options.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/matches/pieces.hpp>

#ifdef __CUDACC__
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/signals.hpp>
#endif

namespace cudec::detail {

template <class Codec>
using writer_t = decltype(cuda::std::declval<const engine_t<Codec>&>().writer());

template <class Codec>
concept writes_pieces = matches::piece_writer<writer_t<Codec>>;

/// What the blocks at work on one chunk share. It begins as zeros.
struct baton {
  std::uint32_t taken;  ///< Pieces that a block has begun.
  std::uint32_t placed; ///< Pieces that the next two fields account for.
  std::uint32_t pending;
  std::size_t size;
};

/// A call's scratch: this, a baton for each chunk, and a slot for each block.
struct relay_board {
  unsigned long long chunks_taken;                ///< Beyond each block's first.
  std::uint64_t moved[tuning::most_relay_blocks]; ///< From a block's first chunk to its latest.
};

/// A draft, and then the format's own scratch.
template <class Format>
struct relay_slot {
  static constexpr std::size_t draft_bytes =
      parts_of(Format::max_piece_bytes, line_bytes) * line_bytes;
  static constexpr std::size_t bytes =
      draft_bytes +
      parts_of(Format::scratch_bytes(Format::search.piece_bytes), line_bytes) * line_bytes;
};

template <class Format>
constexpr std::size_t relay_bytes(const batch_shape& shape) noexcept {
  const std::size_t most = tuning::relay_blocks(Format::search.table_bits);
  const std::size_t pieces =
      min(shape.chunks, most) * min(matches::piece_count<Format>(shape.max_chunk_bytes), most);
  const std::size_t batons = min(shape.chunks, SIZE_MAX / sizeof(baton)) * sizeof(baton);
  return saturating_add(
      batons, sizeof(relay_board) + 2 * line_bytes + min(pieces, most) * relay_slot<Format>::bytes);
}

#ifdef __CUDACC__

template <class Codecs, class Job>
struct relay {
  using format = writer_t<codec_t<Codecs>>;
  using group = block<tuning::relay_threads>;

  struct storage {
    matches::storage_with_table<format, group> work;
    scan_storage<group> scans;
    baton seen;        ///< As the first thread found it; `taken` is the block's own piece.
    std::size_t index; ///< Of the chunk.
  };

  static_assert(sizeof(storage) <= 64 << 10, "sm_75 has no more");

  Codecs codecs;
  Job job;
  result* results;
  relay_board* board;
  baton* batons;
  std::uint8_t* slots;

  /// 1 for a chunk that is refused.
  [[nodiscard]] __device__ std::uint32_t piece_count(std::size_t index) const {
    const result count = job.with_spans(index, [](const_byte_span input, byte_span /*output*/) {
      return success(input.size() > format::max_bytes ? 1
                                                      : matches::piece_count<format>(input.size()));
    });
    return max(static_cast<std::uint32_t>(count.bytes), 1U);
  }

  /// Takes the next piece of the block's chunk, or else of a new one. Returns false if none is
  /// left.
  __device__ bool take_piece(storage& memory, bool& owns) const {
    const std::size_t count = job.inputs.size();
    while (memory.index >= count || !try_piece(memory)) {
      if (!owns) return false;
      memory.index = gridDim.x + add_to_counter(board->chunks_taken, 1);
      owns = memory.index < count;
      if (owns) post(board->moved[blockIdx.x], memory.index - blockIdx.x);
    }
    return true;
  }

  __device__ bool try_piece(storage& memory) const {
    baton& shared = batons[memory.index];
    const std::uint32_t pieces = piece_count(memory.index);
    const std::uint32_t piece = fetch_add<group>(shared.taken, 1);
    if (piece >= pieces) return false;
    memory.seen = {piece, 0, 0, 0};
    if (piece != 0) look(shared, memory.seen);
    return true;
  }

  /// Returns whether it is the turn of `seen.taken`, and if so reads the end of the stream.
  __device__ static bool look(baton& shared, baton& seen) {
    seen.placed = acquire(shared.placed);
    if (seen.placed != seen.taken) return false;
    seen.pending = shared.pending;
    seen.size = shared.size;
    return true;
  }

  __device__ static void hand_on(baton& shared, std::uint32_t piece, const matches::stream& out) {
    shared.pending = out.pending;
    shared.size = out.size;
    release(shared.placed, piece + 1);
  }

  /// Picks a chunk that has pieces left, if any has. Blocks spread evenly over those.
  __device__ bool find_chunk(storage& memory) const {
    std::size_t found = 0;
    std::uint32_t open = 0;
    for (std::uint32_t owner = group::rank(); owner < gridDim.x; owner += group::size) {
      const std::size_t index = owner + peek(board->moved[owner]);
      if (index >= job.inputs.size()) continue;
      const std::uint32_t taken = peek(batons[index].taken);
      if (max(taken, 1U) >= piece_count(index)) continue; // a lone piece is its owner's
      // Where a thread sees several, blocks differ in which they keep.
      if (open == 0 || (owner ^ blockIdx.x) / group::size % 2 == 0) found = index;
      open = 1;
    }
    const auto all = scan(group{}, open, memory.scans);
    if (open != 0 && all.before == blockIdx.x % all.total) memory.index = found;
    group::sync();
    return all.total != 0;
  }

  /// Returns the chunk's result if this is its last piece.
  __device__ result write_piece(storage& memory, const_byte_span input, byte_span output) const {
    if (input.size() > format::max_bytes) return failure(cause::size_limit);
    const format writer = engine_of(codec_at(codecs, memory.index)).writer();
    const std::uint32_t index = memory.seen.taken;
    const matches::window piece = matches::piece_of<format>(input, index);
    std::uint8_t* const slot = as_global(slots + blockIdx.x * relay_slot<format>::bytes);
    const bool is_next = memory.seen.placed == index;

    matches::stream out{{output, memory.seen.size}, memory.seen.pending};
    if (index == 0) writer.open(group{}, input, out);
    if (!is_next) out = {{{slot, relay_slot<format>::draft_bytes}}};
    out.output = {as_global(out.output.data()), out.output.size()};
    if (!out.overflowed()) {
      writer.write(group{}, piece, out,
                   matches::workbench<format, group>{memory.work.table, memory.work.rest,
                                                     slot + relay_slot<format>::draft_bytes});
    }
    group::sync();
    if (!is_next) {
      out = place(memory, piece, out, output);
    } else if (group::rank() == 0 && !piece.is_last) {
      hand_on(batons[memory.index], index, out);
    }
    if (piece.is_last) writer.close(group{}, input, out);
    return out.outcome();
  }

  /// The next piece learns where it begins before this one is copied.
  __device__ matches::stream place(storage& memory, const matches::window& piece,
                                   const matches::stream& draft, byte_span output) const {
    if (group::rank() == 0) {
      baton& shared = batons[memory.index];
      while (!look(shared, memory.seen)) {
      }
      matches::stream counted{{{}, memory.seen.size}, memory.seen.pending};
      matches::join<format>(thread{}, piece, draft, counted);
      hand_on(shared, memory.seen.taken, counted);
    }
    group::sync();
    matches::stream out{{output, memory.seen.size}, memory.seen.pending};
    matches::join<format>(group{}, piece, draft, out);
    return out;
  }
};

template <class Relay>
inline constexpr std::uint32_t relay_blocks_per_sm =
    tuning::relay_blocks_per_sm(Relay::format::search.table_bits);

template <class Relay>
__global__ void __launch_bounds__(Relay::group::size, relay_blocks_per_sm<Relay>)
    encode_pieces(const __grid_constant__ Relay batch) {
  using group = typename Relay::group;
  assume_flat_block();
  auto& memory = *dynamic_shared<typename Relay::storage>();
  if (group::rank() == 0) memory.index = blockIdx.x;
  for (bool owns = true;;) {
    if (!group::sync_any(group::rank() == 0 && batch.take_piece(memory, owns))) {
      if (batch.find_chunk(memory)) continue;
      return;
    }
    const std::size_t index = memory.index;
    const result outcome =
        batch.job.with_spans(index, [&](const_byte_span input, byte_span output) {
          return batch.write_piece(memory, input, output);
        });
    if (group::rank() == 0 && memory.seen.taken + 1 == batch.piece_count(index)) {
      batch.results[index] = outcome;
    }
    group::sync();
  }
}

template <class Codecs, class Job>
void launch_relay(call& context, const Codecs& codecs, const Job& job, result* results) noexcept {
  using batch = relay<Codecs, Job>;
  using slot = relay_slot<typename batch::format>;
  constexpr std::size_t head = parts_of(sizeof(relay_board), sizeof(baton));
  const std::size_t count = head + job.inputs.size();
  auto* const batons = context.allocate<baton>(count);
  context.clear(batons, count);

  const auto wanted = min<std::size_t>(
      context.attribute(cudaDevAttrMultiProcessorCount) * relay_blocks_per_sm<batch>,
      tuning::relay_blocks(batch::format::search.table_bits));
  const byte_span pool = context.allocate_rest(wanted * slot::bytes);
  const std::size_t blocks = min(wanted, pool.size() / slot::bytes);
  if (context.ok() && blocks == 0) context.report(status::invalid_argument);
  if (!context.ok()) return;
  context.launch(encode_pieces<batch>,
                 {blocks, batch::group::size, sizeof(typename batch::storage)},
                 batch{codecs, job, results, reinterpret_cast<relay_board*>(batons), batons + head,
                       pool.data()});
}

#endif

} // namespace cudec::detail
