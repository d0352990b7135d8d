// Cuts a chunk that holds many members or frames between them, and hands the pieces to `Long`, a
// `sliced` scheduler, as a batch.
//
// A cut is only a guess, at bytes that look like a header. The pieces are measured first. If each
// is then a whole run of members, all cuts are right. Otherwise the chunk goes on in one piece.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/schedulers/sliced/scheduler.hpp>

namespace cudec::detail {

/// How a member begins: with `magic` in the bits of `mask`, and so that the rest `is_likely`. A
/// batch has a piece for each `piece_bytes` that it may decode to, and at least `least_pieces`.
///
/// If it `states_sizes`, `size_before(input, at)` is that of a member which ends at `at`.
/// `seems_stored(group, input, at)` is optional. If it is true on any thread, the mark is data.
template <class Marks>
concept member_marks = requires(const_byte_span rest) {
  { Marks::magic & Marks::mask } -> std::same_as<std::uint32_t>;
  { Marks::is_likely(rest) } -> std::same_as<bool>;
  { Marks::piece_bytes + Marks::least_pieces } -> std::same_as<std::size_t>;
  { Marks::states_sizes } -> std::convertible_to<bool>;
};

/// The marks in one of the equal stretches of a chunk. It begins as zeros.
struct stretch_marks {
  unsigned long long from_end; ///< Of the chunk, to the first.
  unsigned long long last;
  unsigned long long stated_bytes; ///< Of the members that end at them.
};

struct piece {
  std::uint64_t input_at;
  std::uint64_t output_at;
};

struct cut_chunk {
  std::uint64_t stretch_bytes;
  std::uint32_t first; ///< Of its places in the arrays. It has one for each stretch.
  std::uint32_t stretches;
  std::uint32_t count; ///< Of its pieces.
  bool was_run;        ///< Whether they had their outputs in the last batch.
  bool is_done;
};

struct piece_table {
  static constexpr std::uint32_t most_chunks = 256;

  any_inputs inputs;
  any_outputs outputs;
  cut_chunk* chunks;
  stretch_marks* marks;
  piece* pieces;
  sub_batch batch;
};

/// Each block works out the stretches for itself. All of them then search each chunk.
template <class Marks>
struct find_marks {
  static constexpr std::uint32_t threads = piece_table::most_chunks;
  static constexpr std::uint32_t blocks_per_sm = 6;

  template <class Block>
  struct shared {
    scan_storage<Block> sums;
    cut_chunk chunks[threads];
  };

  piece_table table;
  std::size_t least_stretch;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const auto count = static_cast<std::uint32_t>(table.inputs.size());
    const bool has_chunk = group.rank() < count;
    const chunk<const void> own = has_chunk ? table.inputs[group.rank()] : chunk<const void>{};
    const std::uint64_t size = own.valid() && own.size < std::size_t{1} << 40 ? own.size : 0;
    const std::uint64_t total = scan(group, size, memory.sums).total;
    const auto stretch =
        max<std::uint64_t>(total / (table.batch.inputs.count - count) + 1, least_stretch);
    const auto stretches = static_cast<std::uint32_t>(has_chunk ? size / stretch + 1 : 0);
    const cut_chunk cut{stretch, scan(group, stretches, memory.sums).before, stretches, 0, false,
                        false};
    memory.chunks[group.rank()] = cut;
    if (has_chunk && at.block == 0) table.chunks[group.rank()] = cut;
    group.sync();
    // The chunks begin with different blocks, since a short one has work for only a few.
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < count; ++i) {
      if (memory.chunks[i].stretches < least_stretches) continue;
      const std::size_t turn = (at.block + i * (at.blocks / count)) % at.blocks;
      search(span_of(table.inputs[i]), memory.chunks[i], turn * threads + group.rank(),
             std::size_t{at.blocks} * threads);
    }
  }

 private:
  static constexpr std::uint32_t least_stretches = 2;

  CUDEC_DETAIL_INLINE void search(const_byte_span input, const cut_chunk& cut, std::size_t own,
                                  std::size_t all) const noexcept {
    const std::uint32_t skew = misalignment(input.data(), vector_bytes);
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t at = own * vector_bytes; at < skew + input.size(); at += all * vector_bytes) {
      const auto from = static_cast<std::int64_t>(at - skew);
      const words<4> bytes = load_padded<4>(input, from);
      const std::uint32_t next = load_padded<1>(input, from + vector_bytes).at[0];
      std::uint32_t found = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < vector_bytes; ++i) {
        const std::uint32_t word =
            funnel_shift(bytes.at[i / 4], i < 12 ? bytes.at[(i / 4 + 1) % 4] : next, 8 * i);
        if ((word & Marks::mask) == Marks::magic) found |= 1U << i;
      }
      CUDEC_DETAIL_NO_UNROLL
      for (; found != 0; found &= found - 1) {
        const std::size_t mark =
            at - skew + static_cast<std::size_t>(cuda::std::countr_zero(found));
        if (mark - 1 >= input.size() || !Marks::is_likely(input.subspan(mark))) continue;
        stretch_marks& marks = table.marks[cut.first + mark / cut.stretch_bytes];
        raise_bound(marks.from_end, input.size() - mark);
        raise_bound(marks.last, mark);
        if constexpr (Marks::states_sizes)
          add_to_counter(marks.stated_bytes, Marks::size_before(input, mark));
      }
    }
  }
};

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

template <class Marks, class Long>
struct split {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& engine,
                                               const batch_shape& shape) noexcept {
    const std::size_t whole = Long::template workspace_bytes<Op>(engine, shape);
    if (Long::scratch_for(shape) == 0) return whole;
    const auto chunks = min<std::size_t>(shape.chunks, piece_table::most_chunks);
    return max(whole, bytes_for<Op>(engine, shape, chunks, stretches_for(shape)));
  }

  template <executor Executor, class Job>
    requires member_marks<Marks>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    // A piece could not find its chunk's own codec.
    if constexpr (is_one_codec<decltype(Job::codecs)>) {
      if (job.size() <= piece_table::most_chunks && Long::may_be_long(job, context)) {
        const spare_workspace held{gpu, context.workspace,
                                   workspace_bytes<Job::op>(job.codecs, Long::shape_of(job))};
        return run_in(gpu, job, {context.results, held.get(), 0});
      }
    }
    Long::run(gpu, job, context);
  }

  /// With a workspace that has less to spare, there are fewer pieces.
  template <executor Executor, class Job, class... Limits>
  static void run_in(Executor& gpu, const Job& job, const job_context& context,
                     std::size_t least_stretch = 16 << 10, Limits... of_long) noexcept {
    batch_shape shape = Long::shape_of(job);
    const auto most =
        min<std::size_t>(stretches_for(shape), stretches_per_sm * gpu.limits().multiprocessors);
    shape.is_frugal = true;
    const std::size_t stretches = largest_where(most, [&](std::size_t count) {
      return bytes_for<Job::op>(job.codecs, shape, job.size(), count) <= context.workspace.bytes;
    });
    if (stretches == 0) return Long::run_in(gpu, job, context, faults::named, of_long...);

    scratch_scope scope{gpu, context.workspace};
    piece_table table =
        scope.carve([&](arena& memory) { return describe(memory, job.size(), stretches); });
    table.inputs = job.inputs;
    table.outputs = job.outputs;
    const bool guesses = Marks::states_sizes && job.exact;
    const auto step = [&](pieces_are so_far) {
      gpu.launch(piece_step<Marks>{table, context.results, so_far, Job::writes, job.exact, guesses},
                 job.size());
    };
    const auto run_pieces = [&]<operation Op>(std::integral_constant<operation, Op>,
                                              faults wanted) {
      if (gpu.outcome() != status::ok) return;
      Long::run_in(gpu, table.batch.job<Op>(job.codecs, shape.max_chunk_bytes),
                   {table.batch.results, scope.rest(), 0}, wanted, of_long...);
    };

    gpu.clear(table.marks, table.batch.inputs.count * sizeof(stretch_marks));
    gpu.launch(find_marks<Marks>{table, least_stretch},
               std::size_t{find_marks<Marks>::blocks_per_sm} * gpu.limits().multiprocessors);
    step(pieces_are::unlisted);
    if (guesses) {
      run_pieces(std::integral_constant<operation, Job::op>{}, faults::unnamed);
      step(pieces_are::guessed);
    }
    run_pieces(std::integral_constant<operation, operation::size>{}, faults::unnamed);
    step(pieces_are::measured);
    run_pieces(std::integral_constant<operation, Job::op>{}, faults::named);
    step(pieces_are::run);
  }

 private:
  static constexpr std::size_t most_stretches = 32768;
  static constexpr std::size_t stretches_per_sm = 248;

  static constexpr std::size_t stretches_for(const batch_shape& shape) noexcept {
    const std::size_t bytes = saturating_multiply(shape.chunks, shape.max_chunk_bytes);
    return min(max(bytes / Marks::piece_bytes, Marks::least_pieces), most_stretches);
  }

  /// A chunk has one more place than it has whole stretches.
  static constexpr piece_table describe(arena& memory, std::size_t chunks,
                                        std::size_t stretches) noexcept {
    return {equal_view<const void>{},
            no_outputs,
            memory.take<cut_chunk>(chunks),
            memory.take<stretch_marks>(chunks + stretches),
            memory.take<piece>(chunks + stretches),
            sub_batch::in(memory, chunks + stretches)};
  }

  template <operation Op, class Engine>
  static constexpr std::size_t bytes_for(const Engine& engine, const batch_shape& shape,
                                         std::size_t chunks, std::size_t stretches) noexcept {
    return saturating_add(
        measure([&](arena& memory) { return describe(memory, chunks, stretches); }),
        Long::template bytes_for<Op>(engine, {chunks + stretches, shape.max_chunk_bytes},
                                     Long::scratch_for(shape)));
  }
};

} // namespace cudec::detail
