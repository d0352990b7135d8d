// Searches chunks for bytes that look like the start of a member, and holds what is found.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// How a member begins: with `magic` in the bits of `mask`, and so that the rest `is_likely`. A
/// batch has a piece for each `piece_bytes` that it may decode to, and at least `least_pieces`.
///
/// If it `states_sizes`, `size_before(input, at)` is that of a member which ends at `at`.
/// `seems_stored(group, input, at)` is optional. If it is true on any thread, the mark is data.
template <class Marks>
concept member_marks = requires(const_byte_span rest) {
  { Marks::magic & Marks::mask } -> std::same_as<std::uint32_t>;
  { Marks::is_likely(rest) } -> std::same_as<bool>;
  { Marks::piece_bytes + Marks::least_pieces } -> std::same_as<std::size_t>;
  { Marks::states_sizes } -> std::convertible_to<bool>;
};

/// The marks in one of the equal stretches of a chunk. It begins as zeros.
struct stretch_marks {
  unsigned long long from_end; ///< Of the chunk, to the first.
  unsigned long long last;
  unsigned long long stated_bytes; ///< Of the members that end at them.
};

struct piece {
  std::uint64_t input_at;
  std::uint64_t output_at;
};

struct cut_chunk {
  std::uint64_t stretch_bytes;
  std::uint32_t first; ///< Of its places in the arrays. It has one for each stretch.
  std::uint32_t stretches;
  std::uint32_t count; ///< Of its pieces.
  bool was_run;        ///< Whether they had their outputs in the last batch.
  bool is_done;
};

struct piece_table {
  static constexpr std::uint32_t most_chunks = 256;

  any_inputs inputs;
  any_outputs outputs;
  cut_chunk* chunks;
  stretch_marks* marks;
  piece* pieces;
  sub_batch batch;
};

/// Each block works out the stretches for itself. All of them then search each chunk.
template <class Marks>
struct find_marks {
  static constexpr std::uint32_t threads = piece_table::most_chunks;
  static constexpr std::uint32_t blocks_per_sm = 6;

  template <class Block>
  struct shared {
    scan_storage<Block> sums;
    cut_chunk chunks[threads];
  };

  piece_table table;
  std::size_t least_stretch;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      shared<Block>& memory) const noexcept {
    const auto count = static_cast<std::uint32_t>(table.inputs.size());
    const bool has_chunk = group.rank() < count;
    const chunk<const void> own = has_chunk ? table.inputs[group.rank()] : chunk<const void>{};
    const std::uint64_t size = own.valid() && own.size < std::size_t{1} << 40 ? own.size : 0;
    const std::uint64_t total = scan(group, size, memory.sums).total;
    const auto stretch =
        max<std::uint64_t>(total / (table.batch.inputs.count - count) + 1, least_stretch);
    const auto stretches = static_cast<std::uint32_t>(has_chunk ? size / stretch + 1 : 0);
    const cut_chunk cut{stretch, scan(group, stretches, memory.sums).before, stretches, 0, false,
                        false};
    memory.chunks[group.rank()] = cut;
    if (has_chunk && at.block == 0) table.chunks[group.rank()] = cut;
    group.sync();
    // The chunks begin with different blocks, since a short one has work for only a few.
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < count; ++i) {
      if (memory.chunks[i].stretches < least_stretches) continue;
      const std::size_t turn = (at.block + i * (at.blocks / count)) % at.blocks;
      search(span_of(table.inputs[i]), memory.chunks[i], turn * threads + group.rank(),
             std::size_t{at.blocks} * threads);
    }
  }

 private:
  static constexpr std::uint32_t least_stretches = 2;

  CUDEC_DETAIL_INLINE void search(const_byte_span input, const cut_chunk& cut, std::size_t own,
                                  std::size_t all) const noexcept {
    const std::uint32_t skew = misalignment(input.data(), vector_bytes);
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t at = own * vector_bytes; at < skew + input.size(); at += all * vector_bytes) {
      const auto from = static_cast<std::int64_t>(at - skew);
      const words<4> bytes = load_padded<4>(input, from);
      const std::uint32_t next = load_padded<1>(input, from + vector_bytes).at[0];
      std::uint32_t found = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < vector_bytes; ++i) {
        const std::uint32_t word =
            funnel_shift(bytes.at[i / 4], i < 12 ? bytes.at[(i / 4 + 1) % 4] : next, 8 * i);
        if ((word & Marks::mask) == Marks::magic) found |= 1U << i;
      }
      CUDEC_DETAIL_NO_UNROLL
      for (; found != 0; found &= found - 1) {
        const std::size_t mark = at - skew + static_cast<std::size_t>(bit::countr_zero(found));
        if (mark - 1 >= input.size() || !Marks::is_likely(input.subspan(mark))) continue;
        stretch_marks& marks = table.marks[cut.first + mark / cut.stretch_bytes];
        raise_bound(marks.from_end, input.size() - mark);
        raise_bound(marks.last, mark);
        if constexpr (Marks::states_sizes)
          add_to_counter(marks.stated_bytes, Marks::size_before(input, mark));
      }
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
