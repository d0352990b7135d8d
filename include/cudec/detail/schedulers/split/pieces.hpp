// The step between two batches of pieces. It judges what the last one gave, and fills the next.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/schedulers/split/marks.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What has been done to the pieces before a step, which decides what is done next.
enum class pieces_are : std::uint8_t { unlisted, guessed, measured, run };

/// A block for each chunk.
template <class Marks>
struct piece_step {
  static constexpr std::uint32_t threads = 1024;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = scan_storage<Block>;

  piece_table table;
  result* results;
  pieces_are so_far;
  bool writes;
  bool exact;
  /// Whether pieces are first written where the stated sizes put them. A wrong guess writes past
  /// the true end, so a chunk must have to fill its output.
  bool guesses;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    view own{table.chunks[at.block], table.inputs[at.block], table.outputs[at.block]};
    own.pieces = table.pieces + own.first;
    bool runs = false; // or else they are to be measured, if there are several
    if (so_far == pieces_are::unlisted) {
      runs = open(group, own, memory);
    } else if (!own.is_done && so_far == pieces_are::measured) {
      keep_if_whole(group, own, memory);
      runs = true;
    } else if (!own.is_done && own.was_run) {
      judge(group, own, memory);
    }
    if (own.has_outcome && group.rank() == 0)
      results[at.block] = held_to(exact, own.output.size, own.outcome);
    if (so_far == pieces_are::run) return;

    const bool measures = !runs && own.count > 1 && (!guesses || so_far != pieces_are::unlisted);
    own.was_run = runs;
    group.sync();
    if (group.rank() == 0) table.chunks[at.block] = own;
    offer(group, own, !own.is_done && (runs || measures) ? own.count : 0,
          at.block + 1 == at.blocks ? table.batch.inputs.count - own.first : own.stretches);
  }

 private:
  struct view : cut_chunk {
    chunk<const void> input;
    chunk<void> output;
    piece* pieces = nullptr;
    result outcome = {};
    bool has_outcome = false;

    CUDEC_DETAIL_INLINE void finish(result last) noexcept {
      outcome = last;
      has_outcome = is_done = true;
    }
  };

  /// Returns whether the pieces are to run where their stated sizes put them.
  template <class Block>
  CUDEC_DETAIL_INLINE bool open(Block group, view& own, shared<Block>& memory) const noexcept {
    const bool is_valid = own.input.valid() && own.output.valid();
    if (!is_valid) own.finish(failure(cause::invalid_chunk));
    own.count = is_valid ? list(group, own, memory) : 1;
    // One false cut spoils all, and measuring the pieces can take longer than decoding the whole.
    if constexpr (requires { Marks::seems_stored(group, const_byte_span{}, 0); }) {
      if (own.count > 1 &&
          group.sync_any(Marks::seems_stored(group, span_of(own.input), own.pieces[1].input_at)))
        own.count = 1;
    }
    return guesses && own.count > 1 && own.pieces[own.count - 1].output_at <= own.output.size;
  }

  /// Keeps the cuts only if each piece has been measured, and they all fit.
  template <class Block>
  CUDEC_DETAIL_INLINE void keep_if_whole(Block group, view& own,
                                         shared<Block>& memory) const noexcept {
    const std::uint64_t total = own.count == 1 ? UINT64_MAX : place(group, own, memory);
    if (!writes && total != UINT64_MAX) own.finish(success(total));
    if (total == UINT64_MAX || total > own.output.size) own.count = 1;
  }

  /// After a guess, only a full output settles the chunk.
  template <class Block>
  CUDEC_DETAIL_INLINE void judge(Block group, view& own, shared<Block>& memory) const noexcept {
    const result* const outcomes = table.batch.results + own.first;
    const std::uint32_t right = count_while(group, own.count - 1, memory, [&](std::uint32_t i) {
      return outcomes[i] == success(own.pieces[i + 1].output_at - own.pieces[i].output_at);
    });
    result outcome = outcomes[right];
    if (outcome.status == status::ok) outcome.bytes += own.pieces[right].output_at;
    if (so_far == pieces_are::run ||
        (right + 1 == own.count && outcome == success(own.output.size)))
      own.finish(outcome);
  }

  /// A stretch is cut at its first mark. One with none stands for the last mark of the stretch
  /// before, so that a long member is a piece of its own. Ends with a barrier.
  template <class Block>
  CUDEC_DETAIL_INLINE std::uint32_t list(Block group, const view& own,
                                         shared<Block>& memory) const noexcept {
    stretch_marks* const marks = table.marks + own.first;
    const auto first_in = [&](std::size_t i) { return own.input.size - marks[i].from_end; };
    const auto cut_in = [&](std::size_t i) -> std::uint64_t {
      if (i == 0) return 0;
      if (marks[i].last != 0) return first_in(i);
      return i == 1 || marks[i - 1].last != first_in(i - 1) ? marks[i - 1].last : 0;
    };
    if constexpr (Marks::states_sizes) {
      prefix_sum<4>(
          group, guesses ? own.stretches : 0, memory,
          [&](std::size_t i) { return marks[i].stated_bytes; },
          [&](std::size_t i, std::uint64_t before) {
            const bool has_mark = i != 0 && marks[i].last != 0;
            marks[i].stated_bytes =
                before + (has_mark ? Marks::size_before(span_of(own.input), first_in(i)) : 0);
          });
      group.sync();
    }
    const auto is_cut = [&](std::size_t i) { return i == 0 || cut_in(i) != 0; };
    const std::uint64_t count = prefix_sum<4>(
        group, own.stretches, memory, [&](std::size_t i) { return is_cut(i) ? 1U : 0U; },
        [&](std::size_t i, std::uint64_t before) {
          if (is_cut(i)) own.pieces[before] = {cut_in(i), i == 0 ? 0 : marks[i].stated_bytes};
        });
    group.sync();
    return static_cast<std::uint32_t>(count);
  }

  /// Returns the pieces' total, or `UINT64_MAX` if one has failed.
  template <class Block>
  CUDEC_DETAIL_INLINE std::uint64_t place(Block group, const view& own,
                                          shared<Block>& memory) const noexcept {
    const result* const sizes = table.batch.results + own.first;
    bool has_failed = false;
    const std::uint64_t total = prefix_sum<4>(
        group, own.count, memory,
        [&](std::size_t i) {
          has_failed = has_failed || sizes[i].status != status::ok || sizes[i].bytes >> 48 != 0;
          return sizes[i].bytes;
        },
        [&](std::size_t i, std::uint64_t before) { own.pieces[i].output_at = before; });
    return group.sync_any(has_failed) ? UINT64_MAX : total;
  }

  /// Fills the chunk's `places` in the batch with its first `count` pieces. The last has all the
  /// rest of the chunk.
  template <class Block>
  CUDEC_DETAIL_INLINE void offer(Block group, const view& own, std::uint32_t count,
                                 std::size_t places) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < places; i += threads) {
      table.batch.skip(own.first + i);
      if (i >= count) continue;
      const piece from = own.pieces[i];
      const piece to = i + 1 < count ? own.pieces[i + 1] : piece{own.input.size, own.output.size};
      chunk<void> room{};
      if (own.was_run && writes) {
        room = {static_cast<std::uint8_t*>(own.output.data) + from.output_at,
                to.output_at - from.output_at};
      }
      static_cast<void>(
          table.batch.take(own.first + i,
                           {static_cast<const std::uint8_t*>(own.input.data) + from.input_at,
                            to.input_at - from.input_at},
                           room));
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
