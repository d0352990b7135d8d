// The last step: turns a page's references to strings into Arrow's offsets and bytes.
//
// Most strings are too short to share among threads. So threads share the output, 16 bytes each,
// and look up which strings those come from.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/parquet/work.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

class join_strings {
  static constexpr std::uint32_t per_thread = 4;

 public:
  /// A tile of strings.
  template <class Group>
  struct storage {
    static constexpr std::uint32_t size = per_thread * Group::size;

    std::uint64_t ends[size]; ///< In the leaf's text.
    string_ref strings[size];
    scan_storage<Group> sums;
  };

  CUDEC_HOST_DEVICE static bool wants(const page_plan& page, const leaf_plan& leaf) noexcept {
    return page.header.is_data() && leaf.format.how == conversion::reference;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause run(Group group, const page_task& task,
                                       storage<Group>& memory) noexcept {
    const std::uint64_t slots = task.leaf.slots(task.page.header.entries, task.report.items);
    const offset_array offsets = task.all.nodes[task.leaf.end_node - 1].offsets;
    std::uint64_t begin = task.all.text_starts[task.index];
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint64_t first = 0; first < slots; first += storage<Group>::size) {
      const auto count =
          static_cast<std::uint32_t>(min<std::uint64_t>(slots - first, storage<Group>::size));
      const std::uint64_t slot = task.page.first_slot + first;
      const std::uint64_t end =
          load_tile(group, task.leaf.values + slot * sizeof(string_ref), count, begin, memory);
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t i = group.rank(); i < count; i += Group::size)
        offsets.set(slot + i + 1, memory.ends[i]);
      copy_tile(group, as_global(task.page.text), as_global(task.leaf.text), begin, end, memory);
      group.sync();
      begin = end;
    }
    return cause::none;
  }

 private:
  /// Returns where the tile's strings end. Ends with a barrier.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint64_t load_tile(Group group, const std::uint8_t* references,
                                                     std::uint32_t count, std::uint64_t begin,
                                                     storage<Group>& memory) noexcept {
    const std::uint32_t first = per_thread * group.rank();
    string_ref own[per_thread] = {};
    std::uint64_t bytes = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < per_thread; ++k) {
      if (first + k < count)
        own[k] = bit_cast<string_ref>(load_words<2>(references + (first + k) * sizeof(string_ref)));
      bytes += own[k].length;
    }
    const auto all = scan(group, bytes, memory.sums);
    std::uint64_t end = begin + all.before;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < per_thread; ++k) {
      memory.strings[first + k] = own[k];
      memory.ends[first + k] = end += own[k].length;
    }
    group.sync();
    return begin + all.total;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void copy_tile(Group group, const std::uint8_t* from, std::uint8_t* to,
                                            std::uint64_t begin, std::uint64_t end,
                                            const storage<Group>& memory) noexcept {
    if constexpr (Group::size == 1) {
      for (std::uint32_t i = 0; i < storage<Group>::size; ++i) {
        const string_ref own = memory.strings[i];
        if (own.length != 0)
          copy_bytes(group, to + memory.ends[i] - own.length, from + own.begin, own.length);
      }
    } else {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint64_t at = (begin / vector_bytes + group.rank()) * vector_bytes; at < end;
           at += Group::size * vector_bytes) {
        const auto first = static_cast<std::uint32_t>(max(begin, at) - at);
        const auto last = static_cast<std::uint32_t>(min<std::uint64_t>(end - at, vector_bytes));
        if (first != last) store_part(to + at, gather(from, at, first, last, memory), first, last);
      }
    }
  }

  /// Bytes `first` to `last` of the vector that begins `at` in the leaf's text.
  template <class Group>
  CUDEC_DETAIL_INLINE static words<4> gather(const std::uint8_t* from, std::uint64_t at,
                                             std::uint32_t first, std::uint32_t last,
                                             const storage<Group>& memory) noexcept {
    static_assert(bit::has_single_bit(storage<Group>::size));
    std::uint32_t index = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t span = storage<Group>::size / 2; span != 0; span /= 2)
      index += memory.ends[index + span - 1] <= at + first ? span : 0;
    // The rest of a string is `left` bytes, from `next` on.
    auto left = static_cast<std::uint32_t>(memory.ends[index] - (at + first));
    std::uint32_t next = memory.strings[index].begin + memory.strings[index].length - left;
    std::uint32_t bytes[vector_bytes] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < vector_bytes; ++i) {
      if (i < first || i >= last) continue;
      CUDEC_DETAIL_NO_UNROLL
      while (left == 0) {
        const string_ref own = memory.strings[++index];
        next = own.begin;
        left = own.length;
      }
      bytes[i] = from[next++];
      --left;
    }
    return {pack_bytes(bytes), pack_bytes(bytes + 4), pack_bytes(bytes + 8),
            pack_bytes(bytes + 12)};
  }

  /// The rest of the vector is another tile's.
  CUDEC_DETAIL_INLINE static void store_part(std::uint8_t* to, words<4> bytes, std::uint32_t first,
                                             std::uint32_t last) noexcept {
    if (last - first == vector_bytes) {
      store_words(to, bytes);
      return;
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < vector_bytes; ++i) {
      if (i >= first && i < last)
        to[i] = static_cast<std::uint8_t>(byte_of(bytes.at[i / 4], i % 4));
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
