// Runs the steps of `passes.hpp` as kernels. Each pass over the parts is sorted and given groups,
// as a batch of its own.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/buckets.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/work_list.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/schedulers/framed/part_table.hpp>
#include <cudec/detail/schedulers/framed/passes.hpp>
#include <cudec/detail/schedulers/framed/placing.hpp>
#include <cudec/detail/schedulers/single_group/group_plan.hpp>
#include <cudec/detail/schedulers/single_group/launcher.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A decode or a size query, as one type, so that they share their kernels.
template <class Codecs>
struct container_chunks {
  using format_type = decltype(engine_t<codec_t<Codecs>>::format);

  Codecs codecs;
  any_inputs inputs;
  any_outputs outputs;
  bool exact;
  bool writes;

  [[nodiscard]] CUDEC_HOST_DEVICE std::size_t size() const noexcept { return inputs.size(); }

  [[nodiscard]] CUDEC_HOST_DEVICE format_type format(std::size_t index) const noexcept {
    return engine_of(codec_at(codecs, index)).format;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE framing::chunk_spans spans(std::size_t index) const noexcept {
    const chunk<const void> input = inputs[index];
    const chunk<void> output = outputs[index];
    const bool is_valid = input.valid() && output.valid();
    return {span_of(chunk<const void>{input.data, is_valid ? input.size : 0}),
            span_of(chunk<void>{output.data, is_valid ? output.size : 0}), is_valid};
  }
};

/// A pass, as a job for groups and as its `item_weights`.
template <class Pass>
struct pass_job {
  static constexpr operation op = Pass::writes ? operation::decode : operation::size;
  static constexpr bool needs_scratch = false;

  template <class Group>
  using storage = typename Pass::format_type::template storage<Group>;

  template <class Group>
  static constexpr bool runs_on = true;

  Pass pass;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t size() const noexcept { return pass.size(); }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_done(std::size_t item) const noexcept {
    return !pass.has_work(item);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t item) const noexcept {
    const auto extent = pass.extent_of(item);
    return work_of(extent.input, extent.capacity);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE result run(Group group, std::size_t item, storage<Group>& memory,
                                 byte_span /*slot*/) const noexcept {
    return pass.run(group, item, memory);
  }
};

template <class Step, class Table>
struct chunk_step {
  Table table;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept { Step::run(table, index); }
};

template <class Step, class Table>
struct slice_step {
  static constexpr std::uint32_t threads = Step::threads;

  /// Saying how few a multiprocessor gets leaves a warp the registers to hash at speed.
  static constexpr std::uint32_t blocks_per_sm = min(framing::slices_per_sm, 1024 / threads);

  template <class Block>
  using shared = typename Step::template storage<
      std::conditional_t<threads == warp::size, team_t<Block>, Block>>;

  Table table;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    if (!table.is_claimed(at.block)) return;
    if constexpr (threads == warp::size) {
      Step::run(group.this_warp(), table, at.block, memory);
    } else {
      Step::run(group, table, at.block, memory);
    }
  }
};

template <class Table>
struct report_container {
  Table table;
  result* results;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    results[index] = held_to(table.chunks.exact, table.chunks.spans(index).output.size(),
                             framing::verdict(table, index));
  }
};

/// The runner of `framing::run_passes`.
template <class Executor, class Table>
struct pass_launcher {
  Executor& gpu;
  Table table;
  work_list<group_plan> list;
  std::uint32_t group_size;

  template <class Step>
  void for_chunks(Step /*step*/) noexcept {
    detail::for_each_item(gpu, table.chunks.size(), chunk_step<Step, Table>{table});
  }

  template <class Step>
  void for_slices(Step /*step*/) noexcept {
    gpu.launch(slice_step<Step, Table>{table}, table.limits.slices);
  }

  template <class Pass>
  void run(const Pass& pass) noexcept {
    const pass_job<Pass> job{pass};
    group_launcher<bottleneck::instructions, Executor, pass_job<Pass>>{
        gpu, job, {table.outcomes, {}, group_size}}
        .run_sorted(job, list);
  }
};

struct framed {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& /*engine*/,
                                               const batch_shape& shape) noexcept {
    return measure([&](arena& memory) { return describe<Op, Engine>(memory, shape.chunks); });
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    using table_type = framing::part_table<container_chunks<decltype(Job::codecs)>>;
    scratch_scope scope{gpu, context.workspace};
    const arrays held = scope.carve(
        [&](arena& memory) { return describe<Job::op, typename Job::engine>(memory, job.size()); });
    const framing::fineness fine{
        .slices = min(framing::most_slices, framing::slices_per_sm * gpu.limits().multiprocessors)};
    if (gpu.outcome() != status::ok) return;

    const table_type table{{job.codecs, job.inputs, job.outputs, job.exact, Job::writes},
                           fine,
                           held.parts,
                           held.first_slices,
                           held.outcomes,
                           held.windows};
    pass_launcher<Executor, table_type> launcher{gpu, table, held.list, context.group_size};
    gpu.clear(&held.parts->claimed, sizeof(framing::claims));
    framing::run_passes(table, launcher);
    detail::for_each_item(gpu, job.size(), report_container<table_type>{table, context.results});
  }

 private:
  struct arrays {
    framing::part_arrays* parts;
    std::uint32_t* first_slices;
    result* outcomes;
    std::uint8_t* windows;
    work_list<group_plan> list;
  };

  template <operation Op, class Engine>
  static constexpr arrays describe(arena& memory, std::size_t chunks) noexcept {
    constexpr bool links = Op == operation::decode && framing::has_links<decltype(Engine::format)>;
    const std::size_t items = saturating_add(chunks, framing::most_parts);
    return {memory.take<framing::part_arrays>(), memory.take<std::uint32_t>(chunks),
            memory.take<result>(items),
            memory.take<std::uint8_t>(links ? framing::fineness{}.bytes_of_windows() : 0),
            work_list<group_plan>::in(memory, items)};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
