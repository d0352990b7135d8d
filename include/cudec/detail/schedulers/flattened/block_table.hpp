// The blocks of a batch's containers, as one list, and the light steps that keep it.
//
// They only find out whether a chunk succeeds. One that has any fault, or no room in the list, is
// marked, and one group then reads it afresh.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/job.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/framing/block_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

enum class block_task : std::uint8_t { nothing, measure, write, unshuffle };

struct listed_block {
  chunk<const void> data;
  std::uint64_t bytes;
  std::uint64_t output_at;
  std::size_t owner;
  framing::shuffled_run run;
  std::uint8_t codec;
  block_task next;
  bool is_open; ///< Whether its container leaves `bytes` to be found.
  bool is_last; ///< Then it may take all the room that is left.
};

struct listed_chunk {
  std::size_t first;
  std::size_t count;
  bool is_marked;
  bool is_placed;
  bool is_guessed; ///< Whether it was placed as if its open blocks were full.
};

/// They begin as 0.
struct block_counts {
  unsigned long long claimed;      ///< It may pass the list's capacity.
  unsigned long long waiting;      ///< In the chunks that cannot be placed until they are measured.
  unsigned long long most_waiting; ///< In one of those.

  /// Whether `groups`, each reading one of those chunks at a time, would seldom be idle.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool occupy(std::uint32_t groups) const noexcept {
    const std::uint64_t wave = most_waiting * groups;
    return wave != 0 && 3 * wave * parts_of(waiting, wave) <= 4 * waiting;
  }
};

struct block_table {
  any_inputs inputs;
  any_outputs outputs;
  bool writes;
  listed_chunk* chunks;
  listed_block* blocks;
  block_counts* counts;
  sub_batch batch; ///< With a place for each block, and so for each chunk.
  /// One group reads a chunk's blocks in turn, and so measures none. This many run at once, or 0
  /// if measuring is the faster way.
  std::uint32_t groups = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE std::size_t capacity() const noexcept {
    return batch.inputs.count;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool measures() const noexcept {
    return !counts->occupy(groups);
  }

  /// Gives a chunk's blocks their places in the output, and has them written. Those that are open
  /// and not last have been measured, unless there is a `guess` at their size.
  CUDEC_DETAIL_INLINE void place(std::size_t index,
                                 std::uint64_t guess = framing::none) const noexcept {
    listed_chunk& own = chunks[index];
    const std::uint64_t room = writes ? outputs[index].size : UINT64_MAX;
    std::uint64_t at = 0;
    own.is_placed = true;
    CUDEC_DETAIL_NO_UNROLL
    for (listed_block& each : blocks_of(own)) {
      if (each.is_open && guess != framing::none) each.bytes = guess;
      if (each.is_open && each.is_last && writes) each.bytes = room - at;
      if (each.bytes > room - at) {
        own.is_marked = true;
        return;
      }
      each.output_at = at;
      each.next = writes ? block_task::write : block_task::nothing;
      at += each.bytes;
    }
  }

  /// Has the blocks measured that `place` waits for.
  CUDEC_DETAIL_INLINE void measure(std::size_t index) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (listed_block& each : blocks_of(chunks[index])) {
      each.next =
          each.is_open && !(each.is_last && writes) ? block_task::measure : block_task::nothing;
    }
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE cuda::std::span<listed_block> blocks_of(
      const listed_chunk& owner) const noexcept {
    return {blocks + owner.first, owner.count};
  }
};

/// The first step: a thread follows each chunk's headers.
template <class Codecs>
struct list_blocks {
  using list_type = typename engine_t<codec_t<Codecs>>::list_type;

  block_table table;
  Codecs codecs;
  /// A wrong guess writes past the true end, so a chunk must have to fill its output.
  bool guesses;
  /// Only one in so many threads works. Few chunks would else wait on one multiprocessor's stores.
  std::uint32_t spacing;

  CUDEC_DETAIL_INLINE void operator()(std::size_t item) const noexcept {
    if (item % spacing != 0) return;
    const std::size_t index = item / spacing;
    listed_chunk& own = table.chunks[index];
    const chunk<const void> input = table.inputs[index];
    own = {0, 0, !input.valid() || !table.outputs[index].valid(), true, false};
    if (own.is_marked || input.size == 0) return;
    const list_type blocks{span_of(input), engine_of(codec_at(codecs, index)).given};
    const std::uint64_t count = blocks.fault == cause::none ? count_of(blocks) : framing::none;
    own.is_marked = count > table.capacity();
    if (own.is_marked) return;
    const auto first =
        min<std::uint64_t>(add_to_counter(table.counts->claimed, count), table.capacity());
    const auto held = min<std::size_t>(count, table.capacity() - first);
    own = {first, held, held != count, false, false};

    const bool waits = fill(index, blocks);
    if (own.is_marked) return;
    if (!waits) {
      table.place(index);
    } else if (!guesses) {
      table.measure(index);
      add_to_counter(table.counts->waiting, count);
      raise_bound(table.counts->most_waiting, count);
    } else {
      // Writers fill all blocks but the last, and their size is a power of two.
      own.is_guessed = true;
      table.place(index, bit::bit_ceil(parts_of(table.outputs[index].size, count)));
    }
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint64_t count_of(list_type blocks) noexcept {
    if (blocks.blocks != framing::none) return blocks.blocks;
    std::uint64_t count = 0;
    for (framing::block next; !blocks.empty(); ++count) {
      if (blocks.read(next) != cause::none) return framing::none;
    }
    return count;
  }

  /// Returns whether any block's place depends on a size that is open.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool fill(std::size_t index, list_type blocks) const noexcept {
    const listed_chunk own = table.chunks[index];
    bool is_broken = own.is_marked;
    bool waits = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t i = 0; i < own.count; ++i) {
      framing::block next;
      is_broken = is_broken || blocks.read(next) != cause::none;
      const bool is_open = next.bytes == framing::none;
      const bool is_last = i + 1 == own.count;
      table.blocks[own.first + i] = {
          {next.data.data(), next.data.size()},  next.bytes,          0,       index,  next.run,
          static_cast<std::uint8_t>(next.codec), block_task::nothing, is_open, is_last};
      waits = waits || (is_open && !(is_last && table.writes));
    }
    table.chunks[index].is_marked = is_broken;
    return waits;
  }
};

/// Makes the batch of the blocks that have a task and a codec.
struct take_blocks {
  block_table table;
  block_task task;
  std::uint32_t codec;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    table.batch.skip(index);
    if (index >= table.counts->claimed || (task == block_task::measure && !table.measures()))
      return;
    const listed_block& own = table.blocks[index];
    if (own.next != task || own.codec != codec || table.chunks[own.owner].is_marked) return;
    chunk<void> room{};
    if (task == block_task::write)
      room = {static_cast<std::uint8_t*>(table.outputs[own.owner].data) + own.output_at, own.bytes};
    static_cast<void>(table.batch.take(index, own.data, room));
  }
};

/// Takes in what that batch has done.
struct tally_blocks {
  block_table table;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    if (table.batch.inputs.pointers[index] == nullptr) return;
    listed_block& own = table.blocks[index];
    const result done = table.batch.results[index];
    const bool is_written = own.next == block_task::write;
    if (own.next == block_task::measure || (own.is_open && own.is_last)) own.bytes = done.bytes;
    if (done.status != status::ok || (is_written && done.bytes != own.bytes))
      table.chunks[own.owner].is_marked = true;
    own.next = is_written && own.run.bytes != 0 ? block_task::unshuffle : block_task::nothing;
  }
};

/// A chunk that has failed on a guess is measured.
struct retract_guess {
  block_table table;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    listed_chunk& own = table.chunks[index];
    if (!own.is_guessed || !own.is_marked) return;
    own.is_marked = own.is_placed = false;
    table.measure(index);
  }
};

struct place_measured {
  block_table table;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    listed_chunk& own = table.chunks[index];
    if (own.is_marked || own.is_placed) return;
    own.is_marked = !table.measures();
    if (!own.is_marked) table.place(index);
  }
};

/// The last step: gives each chunk its result, or hands it on if it is marked.
struct report_listed {
  block_table table;
  result* results;
  bool exact;

  CUDEC_DETAIL_INLINE void operator()(std::size_t index) const noexcept {
    const listed_chunk own = table.chunks[index];
    if (own.is_marked) {
      results[index] = table.batch.take(index, table.inputs[index], table.outputs[index]);
      return;
    }
    table.batch.skip(index);
    const listed_block* const end = table.blocks + own.first + own.count;
    const std::uint64_t size = own.count == 0 ? 0 : end[-1].output_at + end[-1].bytes;
    results[index] = held_to(exact, table.outputs[index].size, success(size));
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
