// Copies the chunks of a batch that are only stored, before the rest are sorted. A decoder's groups
// and storage suit its tokens, and would leave some of the memory's speed unused on these.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/schedulers/single_group/scheduler.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A codec's form of incompressible data, which can be read with little `storage`. `copy` takes any
/// input, and either gives what `decode` would, or fails and leaves the chunk to `decode`.
///
/// It runs on blocks of `threads`, which fetch `prefetch_bytes` of a chunk before its headers are
/// read.
template <class Form, class Engine>
concept stored_form = requires(const Engine engine, const_byte_span input, byte_span output,
                               typename Form::template storage<thread>& memory) {
  { Form::copy(engine, thread{}, input, output, memory) } -> std::same_as<result>;
  { Form::threads + Form::blocks_per_sm + Form::prefetch_bytes } -> std::same_as<std::uint32_t>;
};

/// Each block takes `each` chunks, at most a warp's worth. Those that it leaves get zeros.
template <class Form, class Job>
struct copy_stored {
  static constexpr std::uint32_t threads = Form::threads;
  static constexpr std::uint32_t blocks_per_sm = Form::blocks_per_sm;

  /// A smaller chunk would leave most of a block idle.
  static constexpr std::size_t least_bytes = 16384;

  template <class Block>
  struct shared {
    typename Form::template storage<Block> storage;
    chunk<const void> inputs[warp::size];
    chunk<void> outputs[warp::size];
    std::uint32_t found;
  };

  Job job;
  std::uint32_t each;
  result* results;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const std::size_t first = std::size_t{at.block} * each;
    const std::uint32_t found = from_first_team(group, memory.found, [&](auto lanes) {
      bool taken = false;
      if (const std::size_t own = first + lanes.rank(); lanes.rank() < each && own < job.size()) {
        const chunk<const void> input = memory.inputs[lanes.rank()] = job.input(own);
        const chunk<void> output = memory.outputs[lanes.rank()] = job.output(own);
        // A guess from the sizes alone, because reading every header would delay all batches.
        taken = input.valid() && output.valid() && input.size >= least_bytes &&
                input.size > output.size;
        if (!taken) results[own] = {};
      }
      return lanes.ballot(taken);
    });
    for (std::uint32_t left = found; left != 0; left &= left - 1) {
      const auto nth = static_cast<std::uint32_t>(bit::countr_zero(left));
      const const_byte_span input = span_of(memory.inputs[nth]);
      const byte_span output = span_of(memory.outputs[nth]);
      prefetch_range(group, input, 0, Form::prefetch_bytes);
      const result outcome =
          Form::copy(job.engine_at(first + nth), group, input, output, memory.storage);
      if (group.rank() == 0) {
        results[first + nth] =
            outcome.status == status::ok ? held_to(job.exact, output.size(), outcome) : result{};
      }
      group.sync();
    }
  }
};

template <class Form, bottleneck Limit>
struct stored_first : single_group<Limit> {
  /// A block looks at more than one chunk only where that still leaves this many. Most of a sparse
  /// batch's would find nothing.
  static constexpr std::size_t ample_blocks(bool is_sparse) noexcept {
    return is_sparse ? 2048 : 16384;
  }

  template <executor Executor, class Job>
    requires stored_form<Form, typename Job::engine>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    single_group<Limit>::run(gpu, job, context, [&] {
      const auto each = static_cast<std::uint32_t>(min<std::size_t>(
          max<std::size_t>(job.size() / ample_blocks(job.inputs.is_sparse()), 1), warp::size));
      gpu.launch(copy_stored<Form, Job>{job, each, context.results}, parts_of(job.size(), each));
      return context.results;
    });
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
