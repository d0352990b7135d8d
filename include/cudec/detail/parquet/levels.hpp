// Turns a page's levels into Arrow's bitmaps and list offsets, and finds the slot of each value.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/parquet/sections.hpp>
#include <cudec/detail/parquet/survey.hpp>
#include <cudec/detail/parquet/work.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// Pages share words of a bitmap.
CUDEC_DETAIL_INLINE void flip_bit(unsigned long long* bitmap, std::uint64_t index) noexcept {
  flip_bits(bitmap[index / 64], std::uint64_t{1} << index % 64);
}

class place_entries {
 public:
  template <class Group>
  using storage = count_entries::storage<Group>;

  CUDEC_HOST_DEVICE static bool wants(const page_plan& page, const leaf_plan& /*leaf*/) noexcept {
    return page.levels != nullptr;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause run(Group group, const page_task& task,
                                       storage<Group>& memory) noexcept {
    const std::uint32_t entries = task.page.header.entries;
    const page_sections sections{task};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t side = 0; side < (task.leaf.has_list() ? 2U : 1U); ++side) {
      std::uint8_t* const to = task.page.levels + std::size_t{side} * entries;
      read_levels(group, side == 0 ? sections.definitions : sections.repetitions, entries,
                  side == 0 ? task.leaf.max_definition : 1, memory.levels,
                  [&](std::uint32_t index, std::uint8_t level) { to[index] = level; });
    }
    group.sync();
    count_nulls(group, task, memory.sums);
    return first_of(group, place_all(group, task, memory.sums));
  }

 private:
  struct entry {
    std::uint32_t definition;
    bool is_row;
    bool is_item;
    bool is_value;
  };

  /// How many of each kind come before an entry of the page.
  struct position {
    std::uint32_t rows = 0;
    std::uint32_t items = 0;
    std::uint32_t values = 0;

    /// A tile's counts are summed in one word.
    static constexpr std::uint32_t radix = 1024;

    [[nodiscard]] CUDEC_DETAIL_INLINE position plus(std::uint32_t counts) const noexcept {
      return {rows + counts % radix, items + counts / radix % radix,
              values + counts / radix / radix};
    }
  };

  /// A repeated entry with no item comes before a list of the wrong size.
  template <class Group>
  CUDEC_DETAIL_INLINE static cause first_of(Group group, cause own) noexcept {
    if (any_of(group, own == cause::invalid_level)) return cause::invalid_level;
    return any_of(group, own != cause::none) ? cause::size_mismatch : cause::none;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause place_all(Group group, const page_task& task,
                                             scan_storage<Group>& memory) noexcept {
    static_assert(Group::size < position::radix);
    const std::uint32_t entries = task.page.header.entries;
    cause fault = cause::none;
    position tile;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0; first < entries; first += Group::size) {
      const std::uint32_t index = first + group.rank();
      const entry own = index < entries ? entry_at(task, index) : entry{};
      const std::uint32_t counts = (own.is_row ? 1 : 0) + (own.is_item ? position::radix : 0) +
                                   (own.is_value ? position::radix * position::radix : 0);
      const auto all = scan(group, counts, memory);
      if (index < entries) fault = max(fault, place(task, index, own, tile.plus(all.before)));
      tile = tile.plus(all.total);
    }
    if (group.rank() == 0 && task.page.is_last) {
      start_list(task, task.page.first_row + tile.rows,
                 task.page.first_slot + task.leaf.slots(entries, tile.items));
    }
    return fault;
  }

  CUDEC_DETAIL_INLINE static entry entry_at(const page_task& task, std::uint32_t index) noexcept {
    const std::uint8_t* const level = task.page.levels + index;
    return {*level, !task.leaf.has_list() || level[task.page.header.entries] == 0,
            *level >= task.leaf.item_level, *level == task.leaf.max_definition};
  }

  CUDEC_DETAIL_INLINE static cause place(const page_task& task, std::uint32_t index, entry own,
                                         position at) noexcept {
    const leaf_plan& leaf = task.leaf;
    if (!own.is_row && !own.is_item) return cause::invalid_level;
    const std::uint64_t slot_in_page = leaf.slots(index, at.items);
    if (own.is_value && task.page.slots != nullptr)
      task.page.slots[at.values] = static_cast<std::uint32_t>(slot_in_page);

    const std::uint64_t row = task.page.first_row + at.rows;
    const std::uint64_t slot = task.page.first_slot + slot_in_page;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = leaf.first_node; i < leaf.end_node && !own.is_value; ++i) {
      const node_plan& node = task.all.nodes[i];
      if (node.validity != nullptr && is_null_in(node, own))
        flip_bit(node.validity, node.is_in_list ? slot : row);
    }
    if (!own.is_row || !leaf.has_list()) return cause::none;
    start_list(task, row, slot);
    const bool is_empty = own.definition + 1 == leaf.item_level;
    const bool fits = slot == row * leaf.list_size && (!is_empty || leaf.list_size == 0);
    return leaf.has_fixed_lists && !fits ? cause::size_mismatch : cause::none;
  }

  CUDEC_DETAIL_INLINE static bool is_null_in(const node_plan& node, entry own) noexcept {
    return own.definition < node.defined_at && (node.is_in_list ? own.is_item : own.is_row);
  }

  /// If the leaf is the one that fills the list's offsets.
  CUDEC_DETAIL_INLINE static void start_list(const page_task& task, std::uint64_t row,
                                             std::uint64_t slot) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = task.leaf.first_node; i + 1 < task.leaf.end_node; ++i) {
      const offset_array offsets = task.all.nodes[i].offsets;
      if (offsets.data != nullptr) offsets.set(row, slot);
    }
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void count_nulls(Group group, const page_task& task,
                                              scan_storage<Group>& memory) noexcept {
    const std::uint32_t entries = task.page.header.entries;
    if (task.report.values == entries) return;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = task.leaf.first_node; i < task.leaf.end_node; ++i) {
      const node_plan node = task.all.nodes[i];
      if (node.validity == nullptr) continue;
      std::uint32_t nulls = 0;
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t index = group.rank(); index < entries; index += Group::size)
        nulls += is_null_in(node, entry_at(task, index)) ? 1 : 0;
      nulls = scan(group, nulls, memory).total;
      if (group.rank() == 0) add_to_counter(task.all.nulls[i], nulls);
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
