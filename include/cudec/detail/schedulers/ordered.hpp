// Encodes a batch of a format that writes pieces (`matches/pieces.hpp`), in one kernel.
//
// A block takes a chunk, and then its pieces in turn. Once no chunk is left, it helps with the
// pieces of other blocks' chunks. If the pieces before its own are not yet in place, it writes a
// draft to scratch, and copies that when they hand it the end of the stream. Pieces are taken in
// order, by blocks that are running, so that wait ends.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/multi_block_group.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/matches/encoding.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What the blocks at work on one chunk share. It begins as zeros.
struct stream_progress {
  std::uint32_t taken;  ///< Pieces that a block has begun.
  std::uint32_t placed; ///< Pieces that the next two fields account for.
  std::uint32_t carry;
  std::size_t size;
};

/// Which chunks the blocks have. It begins as zeros.
struct chunk_claims {
  static constexpr std::size_t most_multiprocessors = 144;
  static constexpr std::uint32_t most_blocks_per_sm = 4;

  unsigned long long taken; ///< Beyond each block's first.
  std::uint64_t moved[most_multiprocessors *
                      most_blocks_per_sm]; ///< From a block's first chunk to its latest.
};

/// What a format's blocks take.
template <matches::piece_writer Format>
struct writer_shape {
  /// By the size of the hash table. What they leave of shared memory caches their input.
  static constexpr std::uint32_t blocks_per_sm =
      Format::search.table_bits <= 12 ? chunk_claims::most_blocks_per_sm : 3;
  static constexpr std::size_t most_blocks = chunk_claims::most_multiprocessors * blocks_per_sm;

  /// A block's scratch is a draft, and then the format's own.
  static constexpr std::size_t draft_bytes = slot_bytes(Format::max_piece_bytes);

  static constexpr std::size_t scratch_bytes(const matches::settings& given) noexcept {
    return draft_bytes + slot_bytes(Format::scratch_bytes(given, Format::max_bytes));
  }
};

/// If `Fastest`, all chunks have the default `settings`, and the kernel has no code for others.
template <class Job, bool Fastest>
struct encode_pieces {
  using format = matches::writer_t<typename Job::engine>;
  using shape = writer_shape<format>;
  static constexpr std::uint32_t threads = 256;
  static constexpr std::uint32_t blocks_per_sm = shape::blocks_per_sm;

  template <class Block>
  struct shared {
    matches::storage_with_table<format, Block> work;
    scan_storage<Block> scans;
    stream_progress seen; ///< As the first thread found it; `taken` is the block's own piece.
    std::size_t index;    ///< Of the chunk.
    std::uint32_t pieces; ///< Of the chunk, or 0 until the block has tried it.
  };

  static_assert(sizeof(shared<block<threads>>) <= 64 << 10, "sm_75 has no more");

  Job job;
  result* results;
  chunk_claims* claims;
  stream_progress* streams;
  std::uint8_t* pool;
  std::size_t scratch_bytes; ///< Of each block.

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    if (group.rank() == 0) turn_to(at.block, memory);
    for (bool owns = true;;) {
      if (!group.sync_any(group.rank() == 0 && take_piece(at, memory, owns))) {
        if (find_chunk(group, at, memory)) continue;
        return;
      }
      const std::size_t index = memory.index;
      const result outcome = job.with_spans(index, [&](const_byte_span input, byte_span output) {
        return write_piece(group, as_global(pool + at.block * scratch_bytes), memory, input,
                           output);
      });
      if (group.rank() == 0 && memory.seen.taken + 1 == memory.pieces) results[index] = outcome;
      group.sync();
    }
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE format writer_at(std::size_t index) const noexcept {
    format writer = job.engine_at(index).writer();
    if constexpr (Fastest) writer.given = {};
    return writer;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause refusal(std::size_t index,
                                                  const_byte_span input) const noexcept {
    return matches::refusal(writer_at(index), input.size(), scratch_bytes - shape::draft_bytes);
  }

  /// 1 for a chunk that is refused.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t piece_count(std::size_t index) const noexcept {
    const result count = job.with_spans(index, [&](const_byte_span input, byte_span /*output*/) {
      return success(
          refusal(index, input) != cause::none ? 1 : matches::piece_count<format>(input.size()));
    });
    return max(static_cast<std::uint32_t>(count.bytes), 1U);
  }

  template <class Block>
  CUDEC_DETAIL_INLINE static void turn_to(std::size_t index, shared<Block>& memory) noexcept {
    memory.index = index;
    memory.pieces = 0;
  }

  /// Takes the next piece of the block's chunk, or else of a new one. Returns false if none is
  /// left.
  template <class Block>
  CUDEC_DETAIL_INLINE bool take_piece(grid_position at, shared<Block>& memory,
                                      bool& owns) const noexcept {
    while (memory.index >= job.size() || !try_piece(memory)) {
      if (!owns) return false;
      turn_to(at.blocks + add_to_counter(claims->taken, 1), memory);
      owns = memory.index < job.size();
      if (owns) post(claims->moved[at.block], memory.index - at.block);
    }
    return true;
  }

  template <class Block>
  CUDEC_DETAIL_INLINE bool try_piece(shared<Block>& memory) const noexcept {
    stream_progress& stream = streams[memory.index];
    if (memory.pieces != 0 && memory.seen.taken + 1 == memory.pieces) return false;
    memory.pieces = piece_count(memory.index);
    const std::uint32_t piece = memory.pieces == 1 ? 0 : fetch_add<Block>(stream.taken, 1);
    if (piece >= memory.pieces) return false;
    memory.seen = {piece, 0, 0, 0};
    if (piece != 0) look(stream, memory.seen);
    return true;
  }

  /// Returns whether it is the turn of `seen.taken`, and if so reads the end of the stream.
  CUDEC_DETAIL_INLINE static bool look(stream_progress& stream, stream_progress& seen) noexcept {
    seen.placed = acquire(stream.placed);
    if (seen.placed != seen.taken) return false;
    seen.carry = stream.carry;
    seen.size = stream.size;
    return true;
  }

  CUDEC_DETAIL_INLINE static void hand_on(stream_progress& stream, std::uint32_t piece,
                                          const matches::stream& out) noexcept {
    stream.carry = out.carry;
    stream.size = out.size;
    release(stream.placed, piece + 1);
  }

  /// Picks a chunk that has pieces left, if any has. Blocks spread evenly over those.
  template <class Block>
  CUDEC_DETAIL_INLINE bool find_chunk(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    std::size_t found = 0;
    std::uint32_t open = 0;
    for (std::uint32_t owner = group.rank(); owner < at.blocks; owner += Block::size) {
      const std::size_t index = owner + peek(claims->moved[owner]);
      if (index >= job.size()) continue;
      const std::uint32_t taken = peek(streams[index].taken);
      if (max(taken, 1U) >= piece_count(index)) continue; // a lone piece is its owner's
      // Where a thread sees several, blocks differ in which they keep.
      if (open == 0 || (owner ^ at.block) / Block::size % 2 == 0) found = index;
      open = 1;
    }
    const auto all = scan(group, open, memory.scans);
    if (open != 0 && all.before == at.block % all.total) turn_to(found, memory);
    group.sync();
    return all.total != 0;
  }

  /// Returns the chunk's result if this is its last piece.
  template <class Block>
  CUDEC_DETAIL_INLINE result write_piece(Block group, std::uint8_t* slot, shared<Block>& memory,
                                         const_byte_span input, byte_span output) const noexcept {
    if (const cause broken = refusal(memory.index, input); broken != cause::none)
      return failure(broken);
    const format writer = writer_at(memory.index);
    const std::uint32_t index = memory.seen.taken;
    const matches::window piece = matches::piece_of<format>(input, index);
    const bool is_next = memory.seen.placed == index;

    matches::stream out{{output, memory.seen.size}, memory.seen.carry};
    if (index == 0) writer.open(group, input, out);
    std::size_t begin = out.size;
    if (!is_next) out = {{{slot, shape::draft_bytes}}};
    out.output = {as_global(out.output.data()), out.output.size()};
    if (!out.overflowed()) {
      writer.write(group, piece, out,
                   matches::workbench<format, Block>{memory.work.table, memory.work.rest,
                                                     slot + shape::draft_bytes});
    }
    group.sync();
    if (!is_next) {
      out = place(group, memory, piece, out, output);
      begin = memory.seen.size;
    } else if (group.rank() == 0 && !piece.is_last) {
      hand_on(streams[memory.index], index, out);
    }
    matches::record<format>(group, piece, begin, out);
    if (piece.is_last) writer.close(group, input, out);
    return out.verdict();
  }

  /// The next piece learns where it begins before this one is copied.
  template <class Block>
  CUDEC_DETAIL_INLINE matches::stream place(Block group, shared<Block>& memory,
                                            const matches::window& piece,
                                            const matches::stream& draft,
                                            byte_span output) const noexcept {
    const auto takes_turn = [&] {
      stream_progress& stream = streams[memory.index];
      // The other threads are better off asleep at the barrier, so this seldom gives up.
      for (std::uint32_t tries = 1024; !look(stream, memory.seen);) {
        if (--tries == 0) return false;
      }
      matches::stream counted{{{}, memory.seen.size}, memory.seen.carry};
      matches::join<format>(thread{}, piece, draft, counted);
      hand_on(stream, memory.seen.taken, counted);
      return true;
    };
    await(group, takes_turn);
    matches::stream out{{output, memory.seen.size}, memory.seen.carry};
    matches::join<format>(group, piece, draft, out);
    return out;
  }
};

struct ordered {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& engine,
                                               const batch_shape& shape) noexcept {
    using format = matches::writer_t<Engine>;
    const std::size_t pieces =
        saturating_multiply(shape.chunks, matches::piece_count<format>(shape.max_chunk_bytes));
    const std::size_t each = writer_shape<format>::scratch_bytes(engine.writer().given);
    return measure(
        [&](arena& memory) { return describe<format>(memory, shape.chunks, pieces, each); });
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    const auto writer = detail::representative(job.codecs).writer();
    if constexpr (is_one_codec<decltype(job.codecs)> && requires { writer.has_fastest_kernel; }) {
      if (writer.given.is_default()) return launch<encode_pieces<Job, true>>(gpu, job, context);
    }
    launch<encode_pieces<Job, false>>(gpu, job, context);
  }

 private:
  template <class Kernel, class Executor, class Job>
  static void launch(Executor& gpu, const Job& job, const job_context& context) noexcept {
    using shape = typename Kernel::shape;
    const auto wanted =
        min<std::size_t>(gpu.limits().multiprocessors * shape::blocks_per_sm, shape::most_blocks);
    // The host cannot read an array of codecs, so those get their share, up to what any can need.
    const std::uint8_t any_dictionary = 0;
    const std::size_t least =
        shape::scratch_bytes(detail::representative(job.codecs).writer().given);
    const std::size_t most = is_one_codec<decltype(job.codecs)>
                                 ? least
                                 : shape::scratch_bytes({max_level, {&any_dictionary, 1}});
    scratch_scope scope{gpu, context.workspace};
    const arrays held = scope.carve([&](arena& memory) {
      return describe<typename Kernel::format>(memory, job.size(), wanted, most);
    });
    const std::size_t share = held.pool.size() / min(wanted, job.size()) / line_bytes * line_bytes;
    const std::size_t each = max(least, min(share, most));
    const std::size_t blocks = min(wanted, held.pool.size() / each);
    if (blocks == 0) return gpu.report(status::invalid_argument);
    gpu.clear(held.claims, address_of(held.streams + job.size()) - address_of(held.claims));
    gpu.launch(Kernel{job, context.results, held.claims, held.streams, held.pool.data(), each},
               blocks);
  }

  struct arrays {
    chunk_claims* claims;
    stream_progress* streams;
    byte_span pool;
  };

  template <class Format>
  static constexpr arrays describe(arena& memory, std::size_t chunks, std::size_t blocks,
                                   std::size_t each) noexcept {
    return {memory.take<chunk_claims>(), memory.take<stream_progress>(chunks),
            memory.take_pool(min(blocks, writer_shape<Format>::most_blocks) * each)};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
