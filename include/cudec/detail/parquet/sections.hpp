// The three sections of a page: its repetition levels, its definition levels and its values.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/formats/parquet/hybrid.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/detail/values/tiles.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// Reads some bytes that follow their 32-bit length.
CUDEC_DETAIL_INLINE bool take_sized(byte_reader& reader, const_byte_span& bytes) noexcept {
  std::uint32_t size = 0;
  return reader.read(size) && reader.take(size, bytes);
}

struct page_sections {
  const_byte_span repetitions;
  const_byte_span definitions;
  const_byte_span values;
  bool is_cut = false;

  CUDEC_DETAIL_INLINE explicit page_sections(const page_task& task) noexcept {
    const page_header& header = task.page.header;
    byte_reader body{{task.page.body, task.page.body_size}};
    if (header.type == page_type::data) {
      is_cut = (task.leaf.has_list() && !take_sized(body, repetitions)) ||
               (task.leaf.max_definition != 0 && !take_sized(body, definitions));
    } else {
      repetitions = {header.stored, header.repetition_bytes};
      definitions = {header.stored + header.repetition_bytes, header.definition_bytes};
    }
    values = body.rest();
  }
};

/// Some thread calls `use(index, value)` for each value of a tree.
template <class Tree, class Group, class Use>
CUDEC_DETAIL_INLINE cause read_each(const Tree& tree, Group group, const_byte_span input,
                                    tile_storage<Tree, Group>& memory, Use use) noexcept {
  const auto use_all = [&]<class Pack>(std::size_t index, const Pack& values, std::uint32_t own,
                                       std::size_t /*end*/) {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < Pack::size; ++k) {
      if (k < own) use(static_cast<std::uint32_t>(index) + k, values[k]);
    }
  };
  return read_packs(tree, group, input, memory, use_all).cause;
}

using level_leaf = hybrid_leaf<std::uint8_t>;

template <class Group>
using level_storage = tile_storage<level_leaf, Group>;

CUDEC_DETAIL_INLINE std::uint32_t level_width(std::uint32_t most) noexcept {
  return static_cast<std::uint32_t>(bit::bit_width(most));
}

/// Some thread calls `use(index, level)` for each of `count` levels, which should be at most
/// `most`. Has a barrier before it uses `memory`.
template <class Group, class Use>
CUDEC_DETAIL_INLINE cause read_levels(Group group, const_byte_span runs, std::uint32_t count,
                                      std::uint32_t most, level_storage<Group>& memory,
                                      Use use) noexcept {
  return read_each(level_leaf{count, level_width(most)}, group, runs, memory, use);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
