// Runs two stages over as many chunks as a buffer has room for between them, and then over the
// next.
//
// Only the GPU knows the sizes, so the host launches as many waves as chunks of the largest size
// would take. Most batches need far fewer, and an empty wave takes time too. So there is a limit,
// and the chunks that are left then get one group each for both stages. Where no group can run
// both, the host looks how much room the chunks ask for.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/dispatch/codecs.hpp>
#include <cudec/detail/dispatch/dispatch.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/detail/dispatch/pool.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/values/tree.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A batch of so few chunks gets all the waves that it may need. Another gets at most so many.
inline constexpr std::size_t few_staged_chunks = 64;
inline constexpr std::size_t most_waves = 4;

/// In place of a scheduler for the chunks that are left.
struct more_waves {};

/// What the light kernels of a wave take.
template <class Job>
struct wave_work {
  Job job;
  result* results;
  sub_batch stage;
  byte_span buffer;
  unsigned long long* used; ///< Of the buffer, as chunks ask for it.

  /// The most that a chunk may decode to.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t capacity_of(std::size_t index) const noexcept {
    return Job::writes ? job.output(index).size : max_values;
  }
};

/// Gives a waiting chunk room in the buffer, if there is any left.
template <class Job>
struct place_in_wave : wave_work<Job> {
  std::size_t most_room; ///< That the host has counted on for one chunk.
  bool is_first;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    this->stage.skip(index);
    if (is_first || this->results[index] == waiting()) this->results[index] = place(index);
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE result place(std::size_t index) const noexcept {
    const chunk<const void> input = this->job.input(index);
    const chunk<void> output = this->job.output(index);
    if (!input.valid() || !output.valid()) return failure(cause::invalid_chunk);
    const auto chain = this->job.engine_at(index);
    const std::size_t allowed = this->job.scratch_bytes(index);
    std::size_t room = 0;
    if constexpr (Job::op == operation::encode) {
      room = chain.between(input.size);
      if (room > most_room || allowed < chain.encode_scratch_bytes(input.size)) {
        return failure(cause::scratch_too_small);
      }
    } else {
      room = min(chain.room_to_decode(this->capacity_of(index), allowed), most_room);
    }
    const std::size_t first = room == 0 ? 0 : add_to_counter(*this->used, slot_bytes(room));
    if (first > this->buffer.size() - room) return waiting();
    return this->stage.take(index, input, {this->buffer.data() + first, room});
  }
};

/// Hands what one stage wrote to the other.
template <class Job>
struct pass_on : wave_work<Job> {
  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    result& own = this->results[index];
    if (own != handed_on()) return;
    const result middle = this->stage.results[index];
    const chunk<void> room{this->stage.outputs.pointers[index], this->stage.outputs.sizes[index]};
    const chunk<void> output = this->job.output(index);
    if (middle.status == status::ok) {
      own = this->stage.take(index, {room.data, middle.bytes}, output);
    } else {
      own = Job::op == operation::encode
                ? middle
                : failure_in_room(room.size,
                                  this->job.engine_at(index).between(this->capacity_of(index)),
                                  middle);
      this->stage.skip(index);
    }
  }
};

template <class Job>
struct take_rest : wave_work<Job> {
  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    if (this->results[index] != waiting()) return this->stage.skip(index);
    this->results[index] = this->stage.take(index, this->job.input(index), this->job.output(index));
  }
};

template <operation Op, class Chain>
class staged_waves {
 public:
  constexpr explicit staged_waves(const Chain& chain) noexcept : chain_{chain} {}

  /// Without what the chunks that are left may need.
  [[nodiscard]] constexpr std::size_t workspace_bytes(const batch_shape& shape) const noexcept {
    const std::size_t own = measure([&](arena& memory) { return describe(memory, shape, 0); });
    return saturating_add(saturating_add(sub_batch::workspace_bytes(shape.chunks), own),
                          stage_bytes(shape));
  }

  /// Whether `workspace` lets one wave take any batch of that shape.
  [[nodiscard]] constexpr bool takes_at_once(const batch_shape& shape,
                                             workspace_ref workspace) const noexcept {
    return workspace.data != nullptr &&
           workspace.bytes >= workspace_bytes({shape.chunks, shape.max_chunk_bytes, 0, true}) &&
           saturating_multiply(shape.chunks, slot_of(shape)) <=
               pool_bytes(shape.chunks, slot_of(shape));
  }

  /// `Rest` is the scheduler of the chunks that are left.
  template <class Rest, executor Executor, class Job>
  void run(Executor& gpu, const Job& job, const job_context& context) const noexcept {
    scratch_scope scope{gpu, context.workspace};
    const sub_batch stage =
        scope.carve([&](arena& memory) { return sub_batch::in(memory, job.size()); });
    // A workspace may have been sized for smaller chunks than the options allow.
    batch_shape served = job.shape();
    served.max_chunk_bytes = largest_where(job.max_chunk_bytes, [&](std::size_t bytes) {
      return context.workspace.data == nullptr ||
             workspace_bytes({job.size(), bytes, 0, true}) <= context.workspace.bytes;
    });
    served.is_frugal = workspace_bytes(served) > context.workspace.bytes;
    const job_context inner{stage.results, scope.rest(), context.group_size};
    constexpr bool takes_all = std::same_as<Rest, more_waves>;
    [[maybe_unused]] const bool is_done = run_waves<takes_all>(
        gpu, wave_work<Job>{job, context.results, stage, {}, nullptr}, served, inner);
    if constexpr (!takes_all) {
      if (is_done) return;
      detail::for_each_item(gpu, job.size(),
                            take_rest<Job>{{job, context.results, stage, {}, nullptr}});
      Rest::run(gpu, stage.job<Op>(job.codecs, job.max_chunk_bytes), inner);
      detail::collect(gpu, stage, job, context.results);
    }
  }

 private:
  static constexpr operation second_op = Op == operation::encode ? Op : operation::decode;

  struct arrays {
    unsigned long long* used;
    byte_span buffer;
  };

  /// No chunk of that shape takes more of the buffer.
  [[nodiscard]] constexpr std::size_t slot_of(const batch_shape& shape) const noexcept {
    return slot_bytes(chain_.between(shape.max_chunk_bytes));
  }

  /// The stages take turns in one workspace.
  [[nodiscard]] constexpr std::size_t stage_bytes(const batch_shape& shape) const noexcept {
    batch_shape between = shape;
    between.max_chunk_bytes = chain_.between(shape.max_chunk_bytes);
    return max(workspace_for<Op>(chain_.first, shape),
               workspace_for<second_op>(chain_.second, between));
  }

  constexpr arrays describe(arena& memory, const batch_shape& shape,
                            std::size_t leave) const noexcept {
    return {memory.take<unsigned long long>(),
            memory.take_pool(pool_bytes(shape.chunks, slot_of(shape)), leave)};
  }

  /// A wave that leaves a chunk has too little room left for the largest.
  static constexpr std::size_t waves_for(std::size_t asked, std::size_t buffer,
                                         std::size_t most_room) noexcept {
    return saturating_add(parts_of(asked - min(asked, buffer), buffer - most_room + 1), 1);
  }

  /// Returns whether no chunk can be left.
  template <bool TakesAll, class Executor, class Job>
  bool run_waves(Executor& gpu, wave_work<Job> work, const batch_shape& served,
                 job_context inner) const noexcept {
    const Job& job = work.job;
    scratch_scope scope{gpu, inner.workspace};
    const arrays held =
        scope.carve([&](arena& memory) { return describe(memory, served, stage_bytes(served)); });
    work.buffer = held.buffer;
    work.used = held.used;
    inner.workspace = scope.rest();

    const std::size_t most_room = min(held.buffer.size(), slot_of(job.shape()));
    const std::size_t each = min(job.size(), slot_count(held.buffer.size(), most_room));
    const std::size_t enough = parts_of(job.size(), each);
    std::size_t limit = job.size() <= few_staged_chunks ? enough : most_waves;
    if (held.buffer.size() < pool_limit) limit = 1; // it was sized for a whole batch
    if (TakesAll) limit = enough;
    const auto first =
        work.stage.template job<Op>(detail::select<first_stage>(job.codecs), job.max_chunk_bytes);
    const auto second = work.stage.template job<second_op>(detail::select<second_stage>(job.codecs),
                                                           chain_.between(job.max_chunk_bytes));
    for (std::size_t wave = 0; wave < min(enough, limit) && gpu.outcome() == status::ok; ++wave) {
      gpu.clear(held.used, sizeof(*held.used));
      detail::for_each_item(gpu, job.size(), place_in_wave<Job>{work, most_room, wave == 0});
      if (TakesAll && wave % most_waves == 0 && limit - wave > most_waves) {
        const std::uint64_t asked = gpu.read(held.used, UINT64_MAX);
        limit = min(limit, saturating_add(wave, waves_for(asked, held.buffer.size(), most_room)));
      }
      if constexpr (Op == operation::encode) detail::dispatch(gpu, first, inner);
      if constexpr (Op != operation::encode) detail::dispatch(gpu, second, inner);
      detail::for_each_item(gpu, job.size(), pass_on<Job>{work});
      if constexpr (Op == operation::encode) detail::dispatch(gpu, second, inner);
      if constexpr (Op != operation::encode) detail::dispatch(gpu, first, inner);
      detail::collect(gpu, work.stage, job, work.results);
    }
    return enough <= limit;
  }

  Chain chain_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
