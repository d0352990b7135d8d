// Gives each of a batch's few long streams a team of blocks, and the rest to another scheduler.
// That also gets any stream at which its team stops, and so alone names errors.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/schedulers/sliced/kernel.hpp>
#include <cudec/detail/schedulers/sliced/team.hpp>
#include <cudec/detail/slicing/slices.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What lies around the body of a codec's stream, which its `slicer` takes.
///
/// - `open` gets a task for a whole chunk, and cuts it to the body. It returns false for a chunk
///   that is faulty, or that it leaves to the other scheduler.
/// - `close`, with a thread or a warp, tells whether all the chunk is valid once the body has
/// ended.
/// - `least_bytes` and `most_chunks` make its `long_rule`.
template <class Wrapper, class Engine>
concept stream_wrapper =
    requires(const Engine& engine, slicing::task<typename Wrapper::slicer>& job) {
      { Wrapper::open(engine, job) } -> std::same_as<bool>;
      { Wrapper::close(engine, thread{}, job) } -> std::same_as<bool>;
      { Wrapper::least_bytes + Wrapper::most_chunks } -> std::same_as<std::uint32_t>;
    };

/// Whether a stream at which its team stops is read again to name its fault, or only fails.
enum class faults : std::uint8_t { named, unnamed };

template <class Wrapper>
struct long_chunks {
  std::uint32_t count;
  std::size_t indices[Wrapper::most_chunks];
  bool are_done[Wrapper::most_chunks];
  slicing::team<typename Wrapper::slicer> teams[Wrapper::most_chunks];
};

/// One block finds the long chunks, and deals the teams' blocks out by their sizes.
template <class Wrapper, class Job>
struct form_teams {
  using slicer = typename Wrapper::slicer;
  static constexpr std::uint32_t threads = 1024;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  struct shared {
    scan_storage<Block> sums;
    std::size_t indices[Wrapper::most_chunks];
    std::uint32_t count;
  };

  Job job;
  long_chunks<Wrapper>* chosen;
  slicing::team_grid<slicer> grid;
  long_rule rule;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position /*at*/,
                                      shared<Block>& memory) const noexcept {
    if (group.rank() == 0) memory.count = 0;
    std::uint64_t total = 0;
    std::uint64_t candidates = 0;
    CUDEC_DETAIL_UNROLL_4
    for (std::size_t i = group.rank(); i < job.size(); i += threads) {
      total += size_of(i);
      candidates += size_of(i) >= rule.least_bytes ? 1U : 0U;
    }
    const std::uint32_t most = min(rule.most_chunks, grid.blocks);
    std::uint64_t least = rule.least_bytes;
    if (scan(group, candidates, memory.sums).total > most)
      least = max(least, scan(group, total, memory.sums).total / (most + 1) + 1);
    CUDEC_DETAIL_UNROLL_4
    for (std::size_t i = group.rank(); i < job.size(); i += threads) {
      if (size_of(i) < least) continue;
      // Chunks that overlap can make the total wrap.
      if (const std::uint32_t place = fetch_add<Block>(memory.count, 1); place < most)
        memory.indices[place] = i;
    }
    group.sync();

    slicing::task<slicer> own;
    const bool is_long = group.rank() < min(memory.count, most);
    const std::size_t index = is_long ? memory.indices[group.rank()] : 0;
    const bool is_open = is_long && open(index, own);
    const auto numbers = scan(group, is_open ? 1U : 0U, memory.sums);
    const auto sizes = scan(group, is_open ? std::uint64_t{size_of(index)} : 0, memory.sums);
    if (group.rank() == 0) chosen->count = numbers.total;
    if (!is_open) return;
    const auto spare = [&](std::uint64_t bytes) {
      return static_cast<std::uint32_t>((grid.blocks - numbers.total) * bytes / sizes.total);
    };
    chosen->indices[numbers.before] = index;
    chosen->teams[numbers.before] =
        grid.team_for(own, numbers.before + spare(sizes.before),
                      1 + spare(sizes.before + size_of(index)) - spare(sizes.before));
  }

 private:
  /// The sum of the long ones does not wrap, even times the number of blocks.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t size_of(std::size_t index) const noexcept {
    const chunk<const void> input = job.input(index);
    return input.valid() && input.size < std::size_t{1} << 40 ? input.size : 0;
  }

  CUDEC_DETAIL_INLINE bool open(std::size_t index, slicing::task<slicer>& own) const noexcept {
    const chunk<void> output = job.output(index);
    own.input = span_of(job.input(index));
    own.output = static_cast<std::uint8_t*>(output.data);
    own.capacity = Job::writes ? output.size : UINT64_MAX;
    return output.valid() && own.capacity != 0 && Wrapper::open(job.engine_at(index), own);
  }
};

/// A warp for each team.
template <class Wrapper, class Job>
struct close_streams {
  static constexpr std::uint32_t threads = warp::size;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = no_storage;

  Job job;
  long_chunks<Wrapper>* chosen;
  faults wanted;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      no_storage& /*memory*/) const noexcept {
    if (at.block >= chosen->count) return;
    auto own = chosen->teams[at.block].job;
    const bool is_done = own.has_ended ? Wrapper::close(job.engine_at(chosen->indices[at.block]),
                                                        group.this_warp(), own)
                                       : wanted == faults::unnamed;
    if (group.rank() == 0) chosen->are_done[at.block] = is_done;
  }
};

/// Makes the batch of the rest, in which a chunk that is done is empty.
template <class Wrapper>
struct leave_short_chunks {
  any_inputs inputs;
  const long_chunks<Wrapper>* chosen;
  chunk_arrays<const void> rest;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    bool is_done = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < chosen->count; ++i)
      is_done = is_done || (chosen->indices[i] == index && chosen->are_done[i]);
    rest.set(index, is_done ? chunk<const void>{} : inputs[index]);
  }
};

template <class Wrapper>
struct report_long_chunk {
  any_outputs outputs;
  const long_chunks<Wrapper>* chosen;
  result* results;
  bool exact;

  CUDEC_DETAIL_INLINE void operator()(std::size_t team) const noexcept {
    if (team >= chosen->count || !chosen->are_done[team]) return;
    const std::size_t index = chosen->indices[team];
    const slicing::stream& own = chosen->teams[team].job;
    results[index] = own.has_ended ? held_to(exact, outputs[index].size, success(own.produced))
                                   : failure(cause::truncated);
  }
};

template <class Wrapper, class Rest>
struct sliced {
  template <operation Op, class Engine>
  static constexpr std::size_t workspace_bytes(const Engine& engine,
                                               const batch_shape& shape) noexcept {
    return scratch_for(shape) == 0 ? Rest::template workspace_bytes<Op>(engine, shape)
                                   : bytes_for<Op>(engine, shape, scratch_for(shape));
  }

  /// The workspace in which teams get that much `scratch`, or else the least that they can use.
  template <operation Op, class Engine>
  static constexpr std::size_t bytes_for(const Engine& engine, const batch_shape& shape,
                                         std::size_t scratch) noexcept {
    constexpr std::size_t least = 2 * slicing::team_grid<slicer>::least_share;
    return saturating_add(
        measure([&](arena& memory) { return describe(memory, shape.chunks); }),
        max(Rest::template workspace_bytes<Op>(engine, shape), max(scratch, least)));
  }

  /// The host does not know the sizes, and a batch of short chunks would pay for the scratch and
  /// the launches. So it goes by their number, unless the options tell of a very large one.
  template <class Job>
  static bool may_be_long(const Job& job, const job_context& context,
                          const device_limits& gpu) noexcept {
    return context.group_size == 0 && scratch_for(shape_of(job)) != 0 &&
           (job.size() <= rule_for<Job>(gpu).most_chunks ||
            job.max_chunk_bytes > batch_options{}.max_chunk_bytes);
  }

  /// The batch's shape, as far as the host can tell.
  template <class Job>
  static batch_shape shape_of(const Job& job) noexcept {
    return {job.size(), min(job.max_chunk_bytes, Job::writes ? job.outputs.bound() : SIZE_MAX)};
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    if (!may_be_long(job, context, gpu.limits())) return Rest::run(gpu, job, context);
    const spare_workspace held{
        gpu, context.workspace,
        workspace_bytes<Job::op>(detail::representative(job.codecs), shape_of(job))};
    run_in(gpu, job, {context.results, held.get(), 0});
  }

  /// Whatever the batch's shape, but only with a workspace that has something to spare. Any
  /// `least_bytes` stands in for the rule's.
  template <executor Executor, class Job>
    requires stream_wrapper<Wrapper, typename Job::engine>
  static void run_in(Executor& gpu, const Job& job, const job_context& context,
                     faults wanted = faults::named, std::size_t least_bytes = 0) noexcept {
    if (context.workspace.bytes <
        bytes_for<Job::op>(detail::representative(job.codecs), shape_of(job), 0))
      return Rest::run(gpu, job, context);

    scratch_scope scope{gpu, context.workspace};
    const arrays held = scope.carve([&](arena& memory) { return describe(memory, job.size()); });
    const byte_span scratch =
        scratch_scope{gpu, scope.rest()}.carve([](arena& memory) { return memory.take_pool(0); });
    const auto grid = slicing::team_grid<slicer>::in(scratch, gpu.limits());
    if (grid.blocks == 0) return Rest::run(gpu, job, context);

    grid.clear_slices(gpu);
    long_rule rule = rule_for<Job>(gpu.limits());
    if (least_bytes != 0) rule.least_bytes = least_bytes;
    gpu.launch(form_teams<Wrapper, Job>{job, held.chosen, grid, rule}, 1);
    slicing::launch_teams(gpu, held.chosen->teams, &held.chosen->count, grid.blocks);
    gpu.launch(close_streams<Wrapper, Job>{job, held.chosen, wanted}, Wrapper::most_chunks);
    detail::for_each_item(gpu, job.size(),
                          leave_short_chunks<Wrapper>{job.inputs, held.chosen, held.rest});
    Job rest = job;
    rest.inputs = job.inputs.is_sparse() ? held.rest.view().sparse() : held.rest.view();
    if (gpu.outcome() == status::ok) Rest::run(gpu, rest, {context.results, scope.rest(), 0});
    detail::for_each_item(
        gpu, Wrapper::most_chunks,
        report_long_chunk<Wrapper>{job.outputs, held.chosen, context.results, job.exact});
  }

  /// What the teams are to have.
  static constexpr std::size_t scratch_for(const batch_shape& shape) noexcept {
    if (shape.is_frugal || shape.max_chunk_bytes < least_chunk_bytes) return 0;
    const std::size_t of_one = saturating_multiply(shape.max_chunk_bytes, 8);
    return min(min(saturating_multiply(of_one, shape.chunks), max(of_one, most_for_many)),
               most_scratch);
  }

 private:
  using slicer = typename Wrapper::slicer;

  /// One group is done with a smaller chunk by the time that the scratch is mapped.
  static constexpr std::size_t least_chunk_bytes = std::size_t{2} << 20;

  static constexpr std::size_t most_for_many = std::size_t{128} << 20;
  static constexpr std::size_t most_scratch = std::size_t{512} << 20;

  /// The other scheduler may be as fast on more chunks than the wrapper expects.
  template <class Job>
  static long_rule rule_for([[maybe_unused]] const device_limits& gpu) noexcept {
    constexpr long_rule of_format{Wrapper::least_bytes, Wrapper::most_chunks};
    if constexpr (requires { Rest::template narrowed<Job>(of_format, gpu); }) {
      return Rest::template narrowed<Job>(of_format, gpu);
    } else {
      return of_format;
    }
  }

  struct arrays {
    long_chunks<Wrapper>* chosen;
    chunk_arrays<const void> rest;
  };

  static constexpr arrays describe(arena& memory, std::size_t chunks) noexcept {
    return {memory.take<long_chunks<Wrapper>>(), chunk_arrays<const void>::in(memory, chunks)};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
