// The codes of one Deflate or GDeflate block, made for its list of items: fixed, or its own.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/encode/code.hpp>
#include <cudec/detail/formats/deflate/encode/description.hpp>
#include <cudec/detail/formats/deflate/encode/items.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/io/bit_writer.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

inline constexpr std::uint32_t type_bits = 3; ///< With the one that marks the final block.

template <class Group>
struct block_code_storage {
  code_maker<literal_table::max_bits, max_literal_symbols> literals;
  code_maker<distance_table::max_bits, max_distance_symbols> distances;
  code_description description;
  /// First a count, and then a code with its extra bits. It is padded to whole warps, as nvcc 13.0
  /// lets a warp reach the barrier divided after a loop over 514.
  packed_field by_item[parts_of(item::nothing + 1, warp::size) * warp::size];
  scan_storage<Group> sums;
};

/// All threads call `choose`, and then `make_codes` before they ask for any field.
template <dialect Dialect, class Group>
class block_code {
 public:
  CUDEC_DETAIL_INLINE block_code(Group group, item_list list,
                                 block_code_storage<Group>& memory) noexcept
      : group_{group}, list_{list}, memory_{memory} {}

  /// Returns the block's size in bits. Needs a barrier before it.
  CUDEC_DETAIL_INLINE std::uint32_t choose() noexcept {
    count_symbols();
    memory_.literals.find_lengths(group_, memory_.sums);
    if (team_index(group_) == 0) {
      scan_storage<team_t<Group>> unused;
      memory_.distances.find_lengths(team_of(group_), unused);
      memory_.description.make(team_of(group_), memory_.literals.lengths,
                               memory_.distances.lengths);
    }
    group_.sync();

    std::uint32_t own = 0;
    std::uint32_t fixed = 0;
    for_each_symbol([&](std::uint32_t index, std::uint32_t count, const std::uint8_t& length) {
      const std::uint32_t extra = extra_bits_of(index);
      own += count * (length + extra);
      fixed += count * (fixed_length(index) + extra);
    });
    own = scan(group_, own, memory_.sums).total + memory_.description.bits;
    fixed = scan(group_, fixed, memory_.sums).total;
    type_ = own < fixed ? block_type::dynamic : block_type::fixed;
    return type_bits + min(own, fixed);
  }

  /// The end of the block gets so many `zeros` after it. Ends with a barrier.
  CUDEC_DETAIL_INLINE void make_codes(std::uint32_t zeros) const noexcept {
    if (type_ == block_type::fixed) {
      for_each_symbol([](std::uint32_t index, std::uint32_t /*count*/, std::uint8_t& length) {
        length = static_cast<std::uint8_t>(fixed_length(index));
      });
    }
    group_.sync();
    if (team_index(group_) == 0) memory_.literals.assign_codes(team_of(group_));
    if (team_index(group_) == team_count<Group> - 1)
      memory_.distances.assign_codes(team_of(group_));
    group_.sync();
    for_each_entry([&](item each, packed_field& code) {
      entropy::bit_field field{};
      if (each.packed < item::nothing) {
        const spelling own = each.as_literal<Dialect>();
        field = memory_.literals.code_of(own.symbol).then(own.extra);
      }
      if (each.packed == end_of_block) field.count += zeros;
      code = packed_field::of(field);
    });
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::bit_field first_field(bool is_final) const noexcept {
    return {2 * static_cast<std::uint32_t>(type_) + (is_final ? 1 : 0), type_bits};
  }

  /// How many fields of the `description` follow the first.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t described_fields() const noexcept {
    return type_ == block_type::dynamic ? memory_.description.field_count : 0;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const code_description& description() const noexcept {
    return memory_.description;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE entropy::bit_field field_of(item each) const noexcept {
    const spelling distance = each.as_distance();
    return each.is_distance() ? memory_.distances.code_of(distance.symbol).then(distance.extra)
                              : memory_.by_item[each.packed].unpack();
  }

 private:
  /// Distances count on from the literals, as in a header.
  CUDEC_DETAIL_INLINE static std::uint32_t extra_bits_of(std::uint32_t index) noexcept {
    return symbol{
        index < max_literal_symbols
            ? meaning_of<dialect::deflate, alphabet::literals>(index)
            : meaning_of<dialect::deflate, alphabet::distances>(index - max_literal_symbols)}
        .bits();
  }

  /// Some thread calls `visit(index, count, length)` for each of both codes.
  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each_symbol(Visit visit) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group_.rank(); i < max_literal_symbols; i += Group::size) {
      visit(i, memory_.literals.counts[i], memory_.literals.lengths[i]);
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group_.rank(); i < max_distance_symbols; i += Group::size) {
      visit(max_literal_symbols + i, memory_.distances.counts[i], memory_.distances.lengths[i]);
    }
  }

  /// Some thread calls `visit(item, entry)` for each entry of `by_item`. Ends with a barrier.
  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each_entry(Visit visit) const noexcept {
    constexpr std::uint32_t count = sizeof(memory_.by_item) / sizeof(packed_field);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group_.rank(); i < count; i += Group::size)
      visit(item{i}, memory_.by_item[i]);
    group_.sync();
  }

  /// Ends with a barrier.
  CUDEC_DETAIL_INLINE void count_symbols() const noexcept {
    memory_.literals.clear(group_);
    memory_.distances.clear(group_);
    for_each_entry([](item /*each*/, packed_field& count) { count = {}; });
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t vector = group_.rank(); vector < list_.vectors; vector += Group::size) {
      list_.for_each_in(vector, [&](item each) {
        fetch_add<Group>(each.is_distance() ? memory_.distances.counts[each.as_distance().symbol]
                                            : memory_.by_item[each.packed].packed,
                         1);
      });
    }
    group_.sync();
    for_each_entry([&](item each, packed_field count) {
      if (each.packed >= item::nothing) return;
      fetch_add<Group>(memory_.literals.counts[each.as_literal<Dialect>().symbol], count.packed);
    });
  }

  Group group_;
  item_list list_;
  block_code_storage<Group>& memory_;
  block_type type_ = block_type::fixed;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
