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
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/schedulers/sliced/scheduler.hpp>
#include <cudec/detail/schedulers/split/marks.hpp>
#include <cudec/detail/schedulers/split/pieces.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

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
      if (job.size() <= piece_table::most_chunks && Long::may_be_long(job, context, gpu.limits())) {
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

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
