// Runs each alternative of a `choice` by its own scheduler, over the chunks that have it.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <std::uint32_t Index>
struct alternative {
  CUDEC_DETAIL_INLINE static constexpr auto of(const auto& choices) noexcept {
    return choices.template engine_at<Index>();
  }
};

template <class Job>
struct take_alternative {
  Job job;
  result* results;
  sub_batch part;
  std::uint32_t chosen;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    if (job.engine_at(index).index == chosen) {
      results[index] = part.take(index, job.input(index), job.output(index));
      return;
    }
    part.skip(index);
    if (chosen != 0) return;
    // This stays only if the codec holds no alternative at all.
    results[index] =
        job.with_spans(index, [](auto... /*spans*/) { return failure(cause::invalid_parameter); });
  }
};

struct switched {
  template <operation Op, class Choice>
  static constexpr std::size_t workspace_bytes(const Choice& choices,
                                               const batch_shape& shape) noexcept {
    return saturating_add(
        sub_batch::workspace_bytes(shape.chunks),
        choices.most([&](const auto& engine) { return workspace_for<Op>(engine, shape); }));
  }

  template <executor Executor, class Job>
  static void run(Executor& gpu, const Job& job, const job_context& context) noexcept {
    if constexpr (is_one_codec<decltype(Job::codecs)>) {
      if (job.codecs.index >= Job::engine::count) gpu.report(status::invalid_argument);
      for_each_alternative(job, [&]<class Codec>(const Codec& codec, std::uint32_t index) {
        if (index != job.codecs.index) return;
        detail::dispatch(gpu,
                         batch_job<Job::op, Codec>{codec, job.inputs, job.outputs, job.exact,
                                                   job.max_chunk_bytes},
                         context);
      });
    } else {
      scratch_scope scope{gpu, context.workspace};
      const sub_batch part =
          scope.carve([&](arena& memory) { return sub_batch::in(memory, job.size()); });
      for_each_alternative(job, [&](const auto& codecs, std::uint32_t index) {
        detail::for_each_item(gpu, job.size(),
                              take_alternative<Job>{job, context.results, part, index});
        detail::dispatch(gpu, part.job<Job::op>(codecs, job.max_chunk_bytes),
                         {part.results, scope.rest(), context.group_size});
        detail::collect(gpu, part, job, context.results);
      });
    }
  }

 private:
  template <std::uint32_t Index = 0, class Job, class Visit>
  static void for_each_alternative(const Job& job, Visit visit) noexcept {
    visit(detail::select<alternative<Index>>(job.codecs), Index);
    if constexpr (Index + 1 < Job::engine::count) for_each_alternative<Index + 1>(job, visit);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
