// Lists the blocks of all containers, and hands those of each codec to that codec's scheduler. So a
// container has its codecs' speed, and shares their kernels.
//
// The host cannot know how many blocks there are, so it sizes the list by the batch's shape.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/chains/block_engine.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/schedulers/flattened/block_table.hpp>
#include <cudec/detail/schedulers/flattened/unshuffling.hpp>
#include <cudec/detail/schedulers/single_group/scheduler.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A job that seldom has work, and so is compiled for one size of group.
template <class Job>
struct on_small_blocks : Job {
  template <class Group>
  static constexpr bool runs_on = Group::size == 128;
};

struct flattened {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& engine,
                                               const batch_shape& shape) noexcept {
    using list = typename Engine::list_type;
    const batch_shape blocks{capacity_for<list>(shape), shape.max_chunk_bytes, 0, shape.is_frugal};
    std::size_t inner = typename Engine::codecs{}.most([&](const auto& codec) {
      return max(workspace_for<Op>(codec, blocks), workspace_for<operation::size>(codec, blocks));
    });
    if (Op == operation::decode && list::shuffles)
      inner = max(inner, unshuffling::workspace_bytes(blocks.chunks, shape));
    return saturating_add(
        measure([&](arena& memory) { return describe(memory, shape.chunks, blocks.chunks); }),
        max(inner, single_group<>::workspace_bytes<Op>(engine, shape)));
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    using list = typename Job::engine::list_type;
    // A workspace may have been sized for smaller chunks than the options allow.
    const std::size_t served = largest_where(job.max_chunk_bytes, [&](std::size_t bytes) {
      return context.workspace.data == nullptr ||
             workspace_bytes<Job::op>(detail::representative(job.codecs),
                                      {job.size(), bytes, 0, true}) <= context.workspace.bytes;
    });
    scratch_scope scope{gpu, context.workspace};
    block_table table = scope.carve([&](arena& memory) {
      return describe(memory, job.size(), capacity_for<list>({job.size(), served}));
    });
    table.inputs = job.inputs;
    table.outputs = job.outputs;
    table.writes = Job::writes;
    if constexpr (Job::writes && list::measures_slowly) table.groups = resident_groups<Job>(gpu);
    const job_context inner{table.batch.results, scope.rest(), context.group_size};
    const rounds<Executor, typename Job::engine::codecs, list::usual_codec> blocks{
        gpu, table, inner, job.max_chunk_bytes};

    const bool guesses = job.exact && !list::sizes_blocks;
    gpu.clear(table.counts, sizeof(block_counts));
    const auto spacing = static_cast<std::uint32_t>(min<std::size_t>(
        parts_of(std::size_t{gpu.limits().multiprocessors} * items_per_block, job.size()),
        warp::size));
    detail::for_each_item(gpu, job.size() * spacing,
                          list_blocks<decltype(Job::codecs)>{table, job.codecs, guesses, spacing});
    if constexpr (Job::writes) {
      if (guesses) {
        blocks.template run<operation::decode>();
        detail::for_each_item(gpu, job.size(), retract_guess{table});
      }
    }
    if constexpr (!Job::writes || !list::sizes_blocks) {
      blocks.template run<operation::size>();
      detail::for_each_item(gpu, job.size(), place_measured{table});
    }
    if constexpr (Job::writes) blocks.template run<operation::decode>();
    if constexpr (Job::writes && list::shuffles)
      unshuffling::run(gpu, table, job.shape(), inner.workspace);

    sub_batch marked = table.batch;
    marked.inputs.count = marked.outputs.count = job.size();
    detail::for_each_item(gpu, job.size(), report_listed{table, context.results, job.exact});
    const auto rest = marked.job<Job::op>(job.codecs, job.max_chunk_bytes);
    if (gpu.outcome() == status::ok)
      single_group<>::run(gpu, on_small_blocks<std::remove_const_t<decltype(rest)>>{rest}, inner);
    detail::collect(gpu, marked, job, context.results);
  }

 private:
  /// The list is for at most so many decoded bytes, beyond each chunk's `usual_blocks`.
  static constexpr std::size_t most_listed_bytes = std::size_t{4} << 30;

  template <class Job, class Executor>
  static std::uint32_t resident_groups(Executor& gpu) noexcept {
    constexpr tuning::group row = tuning::group_at(bottleneck::lookups, 2);
    using group = block<row.threads>;
    static_assert(on_small_blocks<Job>::template runs_on<group>);
    return gpu.limits().multiprocessors *
           tuning::resident_blocks(row, sizeof(typename Job::template storage<group>),
                                   gpu.limits().shared_per_sm);
  }

  /// The default `max_chunk_bytes` tells nothing, since most codecs take larger chunks all the
  /// same.
  template <class List>
  static constexpr std::size_t capacity_for(const batch_shape& shape) noexcept {
    const bool is_stated = shape.max_chunk_bytes < batch_options{}.max_chunk_bytes;
    const std::size_t bytes =
        is_stated ? saturating_multiply(shape.chunks, shape.max_chunk_bytes) : SIZE_MAX;
    return saturating_add(saturating_multiply(shape.chunks, List::usual_blocks),
                          min(bytes, most_listed_bytes) / List::usual_block_bytes);
  }

  static constexpr block_table describe(arena& memory, std::size_t chunks,
                                        std::size_t capacity) noexcept {
    return {equal_view<const void>{},
            no_outputs,
            false,
            memory.take<listed_chunk>(chunks),
            memory.take<listed_block>(capacity),
            memory.take<block_counts>(),
            sub_batch::in(memory, capacity)};
  }

  template <class Executor, class Codecs, std::uint32_t First>
  struct rounds {
    Executor& gpu;
    block_table table;
    job_context context;
    std::size_t max_chunk_bytes;

    /// Writes or measures the blocks that have that task, a codec at a time.
    template <operation Op, std::uint32_t Index = First>
    void run() const noexcept {
      const auto codec = Codecs{}.template engine_at<Index>();
      if constexpr (Op == operation::decode || !std::same_as<decltype(codec), const copy>) {
        constexpr block_task task =
            Op == operation::decode ? block_task::write : block_task::measure;
        detail::for_each_item(gpu, table.capacity(), take_blocks{table, task, Index});
        detail::dispatch(gpu, table.batch.job<Op>(codec, max_chunk_bytes), context);
        detail::for_each_item(gpu, table.capacity(), tally_blocks{table});
      }
      if constexpr (constexpr std::uint32_t next = (Index + 1) % Codecs::count; next != First)
        run<Op, next>();
    }
  };
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
