// Runs a codec that decodes several chunks with one block of threads. Each block pulls a set of
// chunks of about one size, and has its own part of the scratch, which it reuses for the next.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/dispatch/selection.hpp>
#include <cudec/detail/dispatch/work_list.hpp>
#include <cudec/detail/schedulers/multi_chunk/chunk_sets.hpp>
#include <cudec/detail/schedulers/single_group/tuning.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `open` starts one of the `max_chunks` `chunks` of a `set_storage`, and a `set_runner` takes so
/// many of them to their `outcome()`. `scratch_bytes(SIZE_MAX)` is enough for any set.
template <class Engine>
concept set_decoder =
    requires(const Engine engine, typename Engine::template set_storage<thread>& memory,
             typename Engine::template set_runner<thread, true>& runner, const_byte_span input,
             byte_span output, std::uint32_t count) {
      engine.open(memory.chunks[0], input, output);
      runner.run(count);
      { memory.chunks[0].outcome() } -> std::same_as<result>;
    };

/// The sizes of block. The smallest fits in every GPU's shared memory. Two of the middle one leave
/// an H100 an L1 cache of 60 KiB, and two of 512 threads only 28, which slows the writers.
inline constexpr std::uint32_t most_set_threads = 1024;
inline constexpr std::uint32_t usual_set_threads = 448;
inline constexpr std::uint32_t fewest_set_threads = 256;

/// Each block starts on the set of its own number, then pulls the next that nobody has.
template <std::uint32_t Threads, class Job>
struct decode_sets {
  using engine = typename Job::engine;
  static constexpr std::uint32_t threads = Threads;
  static constexpr std::uint32_t blocks_per_sm = most_set_threads / Threads;

  template <class Block>
  struct shared {
    typename engine::template set_storage<Block> storage;
    unsigned long long next_turn;
  };

  Job job;
  result* results;
  work_list<set_plan> list;
  std::uint8_t* pool;
  std::size_t scratch_bytes; ///< Of each block.
  selection chosen;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const byte_span scratch{as_global(pool + at.block * scratch_bytes), scratch_bytes};
    const typename engine::template set_runner<Block, Job::writes> runner{group, memory.storage,
                                                                          scratch};
    const bool pulls = list.is_sorted() && !takes_outliers();
    std::size_t first = at.block;
    if (!starts(group, first)) return;

    for (std::size_t turn = first;; turn = memory.next_turn) {
      const chunk_set own = pulls ? list.plan->at(turn) : chunk_set{turn, 1};
      if (own.count == 0) return;
      const auto index = [&] {
        return list.is_sorted() ? list.order[own.first + group.rank()] : own.first;
      };
      if (group.rank() < own.count) {
        auto& chunk = memory.storage.chunks[group.rank()];
        const engine each = job.engine_at(index());
        each.open(chunk, {}, {}); // it stays empty if the job refuses it
        static_cast<void>(job.with_spans(index(), [&](const_byte_span input, byte_span output) {
          each.open(chunk, input, output);
          return result{};
        }));
      }
      runner.run(own.count);
      if (group.rank() < own.count) {
        results[index()] = job.with_spans(index(), [&](auto... /*spans*/) {
          return memory.storage.chunks[group.rank()].outcome();
        });
      }
      if (!pulls) return;
      if (group.rank() == 0) memory.next_turn = list.pull(0, at.block, at.blocks);
      group.sync();
    }
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE bool takes_outliers() const noexcept {
    return Job::writes && chosen.takes == selection::outlying;
  }

  /// Turns a block's number into its first turn. Returns false if it has none.
  template <class Block>
  CUDEC_DETAIL_INLINE bool starts(Block group, std::size_t& turn) const noexcept {
    if (list.is_sorted()) return !takes_outliers() || turn < list.plan->outlier_count();
    if (!takes_outliers())
      return !Job::writes || !chosen.leaves(group.this_warp(), job, job.size(), turn);
    const outliers large = chosen.outliers_in(group, job, job.size());
    if (turn >= large.count) return false;
    turn = large.find(group.this_warp(), job, job.size(), static_cast<std::uint32_t>(turn));
    return true;
  }
};

struct multi_chunk {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& /*engine*/,
                                               const batch_shape& shape) noexcept {
    return measure([&](arena& memory) { return describe<Op, Engine>(memory, shape, true); });
  }

  /// Most size queries only read headers, which takes less than forming teams does.
  template <class Job>
  static constexpr long_rule narrowed(long_rule wanted, const device_limits& /*gpu*/) noexcept {
    return {wanted.least_bytes, Job::writes ? wanted.most_chunks : min(wanted.most_chunks, 16U)};
  }

  template <executor Executor, class Job>
    requires set_decoder<typename Job::engine>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    // Most size queries only read headers, which does not earn them more than one kernel.
    constexpr std::uint32_t largest = Job::writes ? most_set_threads : fewest_set_threads;
    const std::uint32_t threads =
        context.group_size != 0 ? context.group_size : best_threads<Job>(job.size(), gpu.limits());
    run_within<largest, largest>(gpu, job, context, threads);
  }

 private:
  /// The pool has this much for each warp, of at most this many.
  static constexpr std::size_t warp_scratch = std::size_t{72} << 10;
  static constexpr std::size_t most_warps = 4608;

  /// Mapping a MiB takes about a microsecond, which a short batch would notice. So the pool has no
  /// more than the first, and the second for each chunk.
  static constexpr std::size_t pool_base = std::size_t{64} << 20;
  static constexpr std::size_t pool_growth = std::size_t{256} << 10;

  /// With this much, a block can decode any chunk.
  template <class Engine>
  static constexpr std::size_t least_scratch = slot_bytes(Engine::scratch_bytes(SIZE_MAX));

  struct arrays {
    work_list<set_plan> list;
    byte_span pool;
  };

  /// The pool has a limit, whatever the batch.
  template <operation Op, class Engine>
  static constexpr std::size_t wanted_pool(const batch_shape& shape) noexcept {
    constexpr std::size_t most_each = most_set_threads / warp::size * warp_scratch;
    constexpr std::size_t most_blocks = most_warps / (fewest_set_threads / warp::size);
    const std::size_t at_once = min(shape.chunks, most_warps);
    const std::size_t limit = min(most_warps * warp_scratch, pool_base + at_once * pool_growth);
    return Op == operation::size
               ? 0
               : max(min(shape.chunks, most_blocks) * least_scratch<Engine>,
                     min(at_once * slot_bytes(min(shape.max_chunk_bytes, most_each)), limit));
  }

  template <operation Op, class Engine>
  static constexpr arrays describe(arena& memory, const batch_shape& shape, bool sorts) noexcept {
    return {sorts ? work_list<set_plan>::in(memory, shape.chunks) : work_list<set_plan>{},
            memory.take_pool(wanted_pool<Op, Engine>(shape))};
  }

  template <class Kernel>
  static constexpr std::uint32_t resident_blocks(const device_limits& gpu) noexcept {
    return tuning::resident_blocks({Kernel::threads, 1, Kernel::blocks_per_sm},
                                   shared_bytes_of<Kernel>, gpu.shared_per_sm);
  }

  /// The largest block that lets every chunk have its own does best, and else the middle one on
  /// full sets. In between, a block writes one chunk after another, and small ones wait less. But
  /// one that leaves much of shared memory unused has too few streams in flight.
  template <class Job>
  static constexpr std::uint32_t best_threads(std::size_t chunks,
                                              const device_limits& gpu) noexcept {
    const std::size_t multiprocessors = gpu.multiprocessors;
    if (chunks <= multiprocessors) return most_set_threads;
    if constexpr (Job::writes) {
      const std::uint32_t of_usual =
          usual_set_threads * resident_blocks<decode_sets<usual_set_threads, Job>>(gpu);
      const std::uint32_t of_fewest =
          fewest_set_threads * resident_blocks<decode_sets<fewest_set_threads, Job>>(gpu);
      if (4 * min(of_usual, of_fewest) < 3 * max(of_usual, of_fewest))
        return of_usual > of_fewest ? usual_set_threads : fewest_set_threads;
    }
    return chunks <= 2 * multiprocessors || chunks > 12 * multiprocessors ? usual_set_threads
                                                                          : fewest_set_threads;
  }

  /// Takes the largest block of at most `threads` that fits, or else the smallest. `Largest` is the
  /// largest that fits.
  template <std::uint32_t Largest, std::uint32_t Threads, class Executor, class Job>
  static void run_within(Executor& gpu, const Job& job, const job_context& context,
                         [[maybe_unused]] std::uint32_t threads) noexcept {
    const bool fits = shared_bytes_of<decode_sets<Threads, Job>> <= gpu.limits().shared_per_block;
    if constexpr (Threads > fewest_set_threads) {
      constexpr std::uint32_t next =
          Threads > usual_set_threads ? usual_set_threads : fewest_set_threads;
      if (!fits) return run_within<next, next>(gpu, job, context, threads);
      if (Threads > threads) return run_within<Largest, next>(gpu, job, context, threads);
    }
    if (!fits) return gpu.report(status::unsupported);
    launch<decode_sets<Largest, Job>, decode_sets<Threads, Job>>(gpu, job, context);
  }

  template <class Largest, class Kernel, class Executor, class Job>
  static void launch(Executor& gpu, const Job& job, const job_context& context) noexcept {
    using engine = typename Job::engine;
    const device_limits limits = gpu.limits();
    const std::size_t count = job.size();
    const std::size_t least = Job::writes ? least_scratch<engine> : 0;
    auto blocks = min<std::size_t>(count, resident_blocks<Kernel>(limits) * limits.multiprocessors);

    // With little scratch there are fewer blocks, so that each has enough for any chunk.
    const std::size_t available =
        context.workspace.data != nullptr
            ? context.workspace.bytes - min<std::size_t>(context.workspace.bytes, line_bytes)
            : wanted_pool<Job::op, engine>(job.shape());
    const bool sorts = count > blocks || available < blocks * least;
    scratch_scope scope{gpu, context.workspace};
    const arrays held = scope.carve(
        [&](arena& memory) { return describe<Job::op, engine>(memory, job.shape(), sorts); });
    blocks = min(blocks, slot_count(held.pool.size(), least));

    // Outliers get a launch of their own, if a block there has more threads or more scratch.
    auto most_outliers = static_cast<std::uint32_t>(min<std::size_t>(
        held.pool.size() / (Largest::threads / warp::size * warp_scratch), limits.multiprocessors));
    if (!Job::writes || context.group_size != 0 ||
        (Largest::threads == Kernel::threads && most_outliers >= blocks))
      most_outliers = 0;

    if (sorts) {
      // Work is only an estimate, so no set has more than a block's share of the chunks either.
      const auto most =
          min<std::size_t>(engine::template set_storage<block<Kernel::threads>>::max_chunks,
                           parts_of(count, blocks));
      sort_and_plan(gpu, count, chunk_weights{job.inputs, job.outputs},
                    set_planner{static_cast<std::uint32_t>(blocks),
                                static_cast<std::uint32_t>(most), most_outliers},
                    held.list);
    }
    const auto share_of = [&](std::size_t parts) {
      return parts <= 1 ? held.pool.size() : held.pool.size() / parts / line_bytes * line_bytes;
    };
    const selection rest{most_outliers != 0 ? selection::ordinary : selection::all, most_outliers};
    gpu.launch(Kernel{job, context.results, held.list, held.pool.data(), share_of(blocks), rest},
               blocks);
    gpu.launch(Largest{job,
                       context.results,
                       held.list,
                       held.pool.data(),
                       share_of(most_outliers),
                       {selection::outlying, most_outliers}},
               most_outliers);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
