// The batch that one scheduler makes for another, in device memory. It has a place for each chunk
// of the first's, and those that take no part are invalid, and no sort lists them.
#pragma once

#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/per_item.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What a chunk's result holds while it waits its turn, and while a sub-batch has it. No codec
/// gives either.
CUDEC_HOST_DEVICE constexpr result waiting() noexcept {
  return {status::invalid_argument, cause::none, 1};
}
CUDEC_HOST_DEVICE constexpr result handed_on() noexcept {
  return {status::invalid_argument, cause::none, 2};
}

/// One side of a batch, as plain arrays.
template <class Void>
struct chunk_arrays {
  Void** pointers;
  std::size_t* sizes;
  std::size_t count;

  static constexpr chunk_arrays in(arena& memory, std::size_t count) noexcept {
    return {memory.take<Void*>(count), memory.take<std::size_t>(count), count};
  }

  [[nodiscard]] any_chunks<Void> view() const noexcept { return chunks(pointers, sizes, count); }

  CUDEC_DETAIL_INLINE void set(std::size_t index, chunk<Void> bytes) const noexcept {
    pointers[index] = bytes.data;
    sizes[index] = bytes.size;
  }
};

struct sub_batch {
  chunk_arrays<const void> inputs;
  chunk_arrays<void> outputs;
  result* results;

  static constexpr sub_batch in(arena& memory, std::size_t count) noexcept {
    return {chunk_arrays<const void>::in(memory, count), chunk_arrays<void>::in(memory, count),
            memory.take<result>(count)};
  }

  [[nodiscard]] static constexpr std::size_t workspace_bytes(std::size_t count) noexcept {
    return measure([&](arena& memory) { return in(memory, count); });
  }

  /// Returns what the chunk's own result holds meanwhile.
  [[nodiscard]] CUDEC_DETAIL_INLINE result take(std::size_t index, chunk<const void> input,
                                                chunk<void> output) const noexcept {
    inputs.set(index, input);
    outputs.set(index, output);
    return input.valid() ? handed_on() : failure(cause::invalid_chunk);
  }

  CUDEC_DETAIL_INLINE void skip(std::size_t index) const noexcept {
    inputs.set(index, {nullptr, 1});
    outputs.set(index, {});
    results[index] = failure(cause::invalid_chunk);
  }

  template <operation Op, class Codecs>
  [[nodiscard]] batch_job<Op, Codecs> job(const Codecs& codecs,
                                          std::size_t max_chunk_bytes) const noexcept {
    return {codecs, inputs.view().sparse(), outputs.view(), false, max_chunk_bytes};
  }
};

struct collect_result {
  const result* from;
  result* to;
  any_outputs outputs;
  bool exact;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    if (to[index] == handed_on()) to[index] = held_to(exact, outputs[index].size, from[index]);
  }
};

/// Gives the chunks of `job` that were `handed_on` their results from `batch`.
template <executor Executor, class Job>
void collect(Executor& gpu, const sub_batch& batch, const Job& job, result* results) noexcept {
  detail::for_each_item(gpu, job.size(),
                        collect_result{batch.results, results, job.outputs, job.exact});
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
