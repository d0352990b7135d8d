// What the host tells the steps about columns and pages, and what they report.
//
// A page's *entries* each have levels. An entry may begin a *row*; it is an *item* if the leaf's
// array has a *slot* for it; and it has a *value* if nothing on its path is null or empty.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/parquet/page_header.hpp>
#include <cudec/parquet/columns.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

using cudec::parquet::physical_type;

/// How a stored value becomes Arrow's.
enum class conversion : std::uint8_t {
  none,       ///< The type is Arrow's null.
  bit,        ///< A boolean.
  integer,    ///< Of 32 or 64 bits, cut or extended to the width. Floats keep their bits so.
  bytes,      ///< As they are.
  big_endian, ///< A decimal, of any length.
  int96,      ///< Nanoseconds, and a Julian day.
  reference,  ///< A string becomes a `string_ref`, until its column's size is known.
};

/// A string in its page's `text`.
struct alignas(8) string_ref {
  std::uint32_t begin;
  std::uint32_t length;
};

struct value_format {
  physical_type type;
  conversion how;
  std::uint32_t stored_bytes; ///< Or 0 for bits and byte arrays.
  std::uint32_t bytes;        ///< Of a slot, or 0 for bits.
  std::uint32_t tick = 1;     ///< Of a timestamp from `int96`, in nanoseconds.
};

/// An array of offsets, of either of Arrow's widths.
struct offset_array {
  void* data = nullptr;
  bool is_large = false;

  CUDEC_DETAIL_INLINE void set(std::uint64_t index, std::uint64_t offset) const noexcept {
    if (is_large) {
      static_cast<std::uint64_t*>(data)[index] = offset;
    } else {
      static_cast<std::uint32_t*>(data)[index] = static_cast<std::uint32_t>(offset);
    }
  }
};

/// One array of the result. The first leaf under it fills it.
struct node_plan {
  std::uint32_t defined_at = 0; ///< The definition level from which it is not null.
  bool is_in_list = false;
  unsigned long long* validity = nullptr; ///< All ones at first. Null if it can have no nulls.
  offset_array offsets = {};              ///< Of a list or of strings.
};

struct leaf_plan {
  value_format format;
  std::uint32_t max_definition;
  std::uint32_t item_level; ///< The definition level of a list's items, or 0 outside a list.
  bool has_fixed_lists;     ///< A null list then has slots too.
  std::uint32_t list_size;  ///< Of those.
  std::uint32_t first_node; ///< The arrays that it fills. Its own is the last.
  std::uint32_t end_node;
  std::uint8_t* values = nullptr; ///< A slot for each item.
  std::uint8_t* text = nullptr;   ///< The bytes of its strings.

  [[nodiscard]] CUDEC_HOST_DEVICE bool has_list() const noexcept { return item_level != 0; }

  /// The slots of so many entries, of which so many are items.
  [[nodiscard]] CUDEC_HOST_DEVICE std::uint64_t slots(std::uint32_t entries,
                                                      std::uint32_t items) const noexcept {
    return items + (has_fixed_lists ? std::uint64_t{entries - items} * list_size : 0);
  }
};

/// A data page, or a dictionary page. That is as a plain page with no levels, whose slots are in
/// scratch.
struct page_plan {
  page_header header;
  std::uint32_t leaf;
  std::uint32_t body_size;
  const std::uint8_t* body;   ///< Decompressed, and without the levels of version 2.
  const result* decompressed; ///< Or null if it is stored.

  // The rest is set once the entries are counted.
  std::uint64_t first_row;
  std::uint64_t first_slot;
  std::uint8_t* values;     ///< The leaf's, or a dictionary's own.
  std::size_t dictionary;   ///< The index of that page, if it `has_codes`.
  bool is_last;             ///< Of its leaf.
  std::uint8_t* levels;     ///< Room for two bytes an entry, or null if each is a row and a value.
  std::uint32_t* slots;     ///< Of each value, from `first_slot`. Null if each slot has one.
  std::uint8_t* unpacked;   ///< Room for the strings of a delta encoding, and its scratch.
  const std::uint8_t* text; ///< The `body`, the dictionary's `body`, or `unpacked`.

  [[nodiscard]] CUDEC_HOST_DEVICE bool has_codes() const noexcept {
    return header.is_data() && (header.values == encoding::plain_dictionary ||
                                header.values == encoding::rle_dictionary);
  }

  [[nodiscard]] CUDEC_HOST_DEVICE bool has_delta_strings() const noexcept {
    return header.values == encoding::delta_length_byte_array ||
           header.values == encoding::delta_byte_array;
  }
};

/// It begins as zeros.
struct page_report {
  cause fault;
  std::uint32_t rows;
  std::uint32_t items;
  std::uint32_t values;
  std::uint64_t unpacked_bytes; ///< What a delta encoding of strings decodes to.
  std::uint64_t text_bytes;     ///< Of its strings in all.
  bool continues_row;           ///< Its first entry begins none.
};

/// All arrays are where the call runs.
struct work {
  const leaf_plan* leaves;
  const node_plan* nodes;
  const page_plan* pages;
  page_report* reports;
  unsigned long long* nulls;        ///< Of each node.
  const std::uint64_t* text_starts; ///< Of each page's strings, in its leaf's `text`.
};

/// One page, as a step sees it.
struct page_task {
  const work& all;
  std::size_t index;
  const page_plan& page;
  const leaf_plan& leaf;
  page_report& report; ///< Only the first thread writes to it.
};

/// A step that a group runs on each page that it `wants`. All threads return the same cause.
template <class Step, class Group>
concept page_step =
    requires(Group group, const page_task& task, typename Step::template storage<Group>& memory) {
      { Step::wants(task.page, task.leaf) } -> std::same_as<bool>;
      { Step::run(group, task, memory) } -> std::same_as<cause>;
    };

/// A page keeps its first fault, and later steps pass over it.
template <class Step, class Group>
  requires page_step<Step, Group>
CUDEC_DETAIL_INLINE void run_step(Group group, const work& all, std::size_t index,
                                  typename Step::template storage<Group>& memory) noexcept {
  const page_plan& page = all.pages[index];
  const page_task task{all, index, page, all.leaves[page.leaf], all.reports[index]};
  if (!Step::wants(page, task.leaf) || task.report.fault != cause::none) return;
  const cause fault = Step::run(group, task, memory);
  group.sync();
  if (group.rank() == 0) task.report.fault = fault;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
