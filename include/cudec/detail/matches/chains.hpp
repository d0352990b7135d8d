// The earlier places of each position of a piece, for the stronger levels.
//
// A link leads to an earlier position whose four bytes hash alike. As in `table.hpp`, positions go
// in a step at a time, and a slot keeps the largest key, so the threads' order does not matter. The
// table is small, so each of several passes takes a share of the hashes.
//
// Where a format reaches further than a link, samples of the far bytes give each segment an offset.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::detail::matches {

template <effort Effort>
class chains {
  static constexpr std::uint32_t slots = hash_table<Effort>::slots;
  static constexpr std::uint32_t linked_history = min(Effort.farthest, max_offset);

 public:
  static constexpr bool reaches_far = Effort.farthest > max_offset;
  static constexpr std::uint32_t far_span = 64;

  /// For a piece with that much history. It is a multiple of 16.
  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(std::uint32_t history,
                                                                 std::uint32_t piece) noexcept {
    return (far_bytes(piece) + 2 * (min(history, +linked_history) + piece)) / vector_bytes *
               vector_bytes +
           vector_bytes;
  }

  CUDEC_DETAIL_INLINE chains(const window& input, std::uint8_t* scratch) noexcept
      : far_{reinterpret_cast<std::uint32_t*>(scratch)},
        links_{reinterpret_cast<std::uint16_t*>(scratch + far_bytes(input.piece_bytes()))},
        first_{input.begin - min(input.begin, +linked_history)} {}

  /// Needs a barrier before and after.
  template <class Group>
  CUDEC_DETAIL_INLINE void build(Group group, const window& input,
                                 hash_table<Effort>& table) const noexcept {
    const std::uint32_t passes = passes_for((input.end - first_) / positions_per_slot);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t pass = 0; pass < passes; ++pass) {
      clear(group, table.data());
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t step = first_; step < input.end; step += link_step)
        link(group, input, step, {table.data(), pass, passes});
    }
    if constexpr (reaches_far) sample_far(group, input, table.data());
  }

  /// How far before `at` the next position of its chain is, or 0.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t gap_at(std::uint32_t at) const noexcept {
    return links_[at - first_];
  }

  /// An offset that is likely to match in that `far_span` of the piece, or 0.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t far_offset(std::uint32_t span) const noexcept {
    return far_[span];
  }

 private:
  static constexpr std::uint32_t link_step = 256;
  static constexpr std::uint32_t positions_per_slot = 4; // with more, links are spent on collisions
  static constexpr std::uint32_t most_passes = 4;

  /// The table, while it stands for one share of a larger one.
  struct table_share {
    std::uint32_t* keys;
    std::uint32_t pass;
    std::uint32_t passes;

    /// Null if the hash is another pass's.
    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t* slot_of(std::uint32_t hash) const noexcept {
      const std::uint32_t place = hash / (UINT32_MAX / (slots * most_passes) + 1);
      return (place / slots & (passes - 1)) == pass ? keys + place % slots : nullptr;
    }
  };

  CUDEC_HOST_DEVICE static constexpr std::uint32_t far_bytes(std::uint32_t piece) noexcept {
    return reaches_far ? 4 * (piece / far_span + 2) : 0;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t passes_for(std::uint32_t entries) noexcept {
    return entries > 2 * slots ? most_passes : 1 + (entries > slots ? 1 : 0);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void clear(Group group, std::uint32_t* keys) noexcept {
    group.sync();
    for (std::uint32_t i = 4 * group.rank(); i < slots; i += 4 * Group::size)
      store_words(keys + i, words<4>{});
    group.sync();
  }

  /// A position links to the first like it in its step, or else in the latest step that has one.
  template <class Group>
  CUDEC_DETAIL_INLINE void link(Group group, const window& input, std::uint32_t step,
                                table_share table) const noexcept {
    constexpr std::uint32_t turns = parts_of(link_step, Group::size);
    constexpr std::uint32_t reversed = link_step - 1;
    std::uint32_t* own[turns];
    std::uint32_t earlier[turns];
    // A key counts from a step before the first position, so 0 is none.
    const auto for_each_key = [&](auto work) {
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t turn = 0; turn < turns; ++turn) {
        const std::uint32_t nth = turn * Group::size + group.rank();
        if (nth < min(+link_step, input.end - step)) work(turn, step - first_ + link_step + nth);
      }
    };

    for_each_key([&](std::uint32_t turn, std::uint32_t key) {
      own[turn] = table.slot_of(input.load_word(first_ + key - link_step) * 0x9e37'79b1);
      earlier[turn] = own[turn] != nullptr ? *own[turn] : 0;
    });
    group.sync();
    for_each_key([&](std::uint32_t turn, std::uint32_t key) {
      if (own[turn] != nullptr) raise_to<Group>(*own[turn], key ^ reversed);
    });
    group.sync();
    for_each_key([&](std::uint32_t turn, std::uint32_t key) {
      if (own[turn] == nullptr) return;
      const std::uint32_t found = *own[turn] != (key ^ reversed) ? *own[turn] : earlier[turn];
      const std::uint32_t gap = key - (found ^ reversed);
      links_[key - link_step] =
          static_cast<std::uint16_t>(found != 0 && gap <= max_offset ? gap : 0);
    });
  }

  /// Every position of the piece looks for its eight bytes among those of every `stride`th.
  template <class Group>
  CUDEC_DETAIL_INLINE void sample_far(Group group, const window& input,
                                      std::uint32_t* keys) const noexcept {
    constexpr std::uint32_t tags = 1 << 15;
    const auto hash_at = [&](std::uint32_t at) {
      return input.load_word(at) * 0x9e37'79b1 + input.load_word(at + 4) * 0x85eb'ca77;
    };
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < far_bytes(input.piece_bytes()) / 4; i += Group::size)
      far_[i] = 0;
    if (input.end <= max_offset + 1) return;
    const std::uint32_t sampled = input.end - max_offset;
    const std::uint32_t stride = max(sampled / (slots * most_passes), 8U) | 1;
    const std::uint32_t passes = passes_for(sampled / stride);
    CUDEC_DETAIL_NO_UNROLL
    for (table_share table{keys, 0, passes}; table.pass < passes; ++table.pass) {
      clear(group, keys);
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t nth = group.rank(); nth * stride < sampled; nth += Group::size) {
        const std::uint32_t hash = hash_at(nth * stride);
        if (std::uint32_t* const slot = table.slot_of(hash); slot != nullptr)
          raise_to<Group>(*slot, (nth + 1) * tags + hash / 4 % tags);
      }
      group.sync();
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t at = input.begin + group.rank(); at < input.end; at += Group::size) {
        const std::uint32_t hash = hash_at(at);
        const std::uint32_t* const slot = table.slot_of(hash);
        if (slot == nullptr || *slot < tags || *slot % tags != hash / 4 % tags) continue;
        const std::uint32_t offset = at - (*slot / tags - 1) * stride;
        if (offset > max_offset && offset <= Effort.farthest)
          raise_to<Group>(far_[(at - input.begin) / far_span], offset);
      }
    }
  }

  std::uint32_t* far_;
  std::uint16_t* links_;
  std::uint32_t first_; // of the positions that have a link
};

} // namespace cudec::detail::matches
