// Where one call's columns are, as the kernels read it.
//
// A table is the rows, or all elements of one list of messages or strings. Its members are the
// columns that have a slot for each of its elements, so singular messages add no table. A lane
// takes an element, and a team takes a tile of them. Tables that lie under equally many lists form
// a level, and share their launches.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/protobuf/passes/input_rows.hpp>
#include <cudec/detail/protobuf/schema/layout.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// The tiles whose sizes one team adds up.
inline constexpr std::size_t band_tiles = 1024;

/// One element of a table, in the input. For an enum's name, `size` is its number.
struct alignas(16) record {
  const std::uint8_t* data;
  std::uint32_t size;
  std::uint32_t row;
};

/// A column that may hold something. Pointers that its kind has no use for are null.
struct member {
  column_kind kind = {};
  bool required = false;
  bool wide = false; ///< Whether its offsets have 64 bits.
  /// Its place among an element's presence bits. A boolean's value is the next.
  std::uint32_t bit = 0;
  std::uint32_t parent_bit = 0; ///< The one that makes its parent valid.
  std::uint32_t oneof_begin = 0;
  std::uint32_t oneof_end = 0;
  std::uint32_t rule = 0;
  std::uint8_t* values = nullptr; ///< Or offsets.
  /// For each element: a string's bytes, an enum's number and name's size, or where a list's first
  /// surviving occurrence is and how many elements it has.
  extent* cells = nullptr;
  std::uint8_t* payload = nullptr;   ///< The strings' bytes, or the lists' values or records.
  std::uint32_t* validity = nullptr; ///< Null if it has none, or shares its parent's.
  /// Of each tile's sizes, and later of those before it in its band.
  std::uint64_t* sums = nullptr;
  std::uint64_t* band_sums = nullptr; ///< The same for whole bands.
  std::uint64_t default_bits = 0;
  extent default_text = {};
  std::uint32_t table = 0;
  // A map's entries before duplicates go: each one's key, and two slots of a hash table.
  record* entries = nullptr;
  std::uint64_t* keys = nullptr;
  std::uint32_t* slots = nullptr;
};

/// What the passes find out about a member.
struct findings {
  counter total; ///< Of its strings' bytes or its lists' elements.
  counter valid;
  counter claimed; ///< Of a map's `entries`. A level's first member has its `run_queue`'s here.
};

/// What went wrong in a call.
struct damage {
  counter bad_rows = 0;
  counter incomplete_rows = 0;          ///< Those that lack a required field.
  counter first = ~counter{0};          ///< The first bad row, times 256, plus its cause.
  counter overflow_depth = ~counter{0}; ///< The first level whose offsets cannot hold a total.
};

struct table {
  std::size_t first_tile = 0; ///< Within its level.
  std::size_t capacity = 0;
  const record* records = nullptr;   ///< Null for the rows.
  std::uint64_t* presence = nullptr; ///< Of all elements, word by word, if they need more than one.
  std::uint32_t words = 0;
  std::uint32_t depth = 0;        ///< Its level.
  std::uint32_t list = 0;         ///< The member that it lies under.
  std::uint32_t first_member = 0; ///< The element itself.
  std::uint32_t end_member = 0;
  bool has_lists = false;
  bool has_maps = false;

  /// Its capacity in whole tiles, since lanes with no element also keep presence bits.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t stride() const noexcept {
    return (capacity + 31) / 32 * 32;
  }
};

struct plan {
  rulebook book = {};
  row_set rows;
  const table* tables = nullptr;
  const member* members = nullptr;
  const std::uint32_t* member_of = nullptr; ///< By column.
  findings* found = nullptr;                ///< By member.
  damage* faults = nullptr;
  std::uint64_t seed = 0;

  /// Whether offsets have overflowed at this level or above. Nothing is then placed.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool overflowed_by(std::uint32_t depth) const noexcept {
    return faults->overflow_depth <= depth;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t count_of(const table& of) const noexcept {
    if (of.list == none) return of.capacity;
    return overflowed_by(of.depth - 1) ? 0 : found[of.list].total;
  }
};

/// A range of `plan::tables`.
struct level {
  std::uint32_t first_table;
  std::uint32_t end_table;
};

/// The calling lane's element.
struct element {
  const table* within;
  std::size_t tile;
  std::size_t index;
  bool exists;
  bool tile_exists;

  template <class Team>
  CUDEC_DETAIL_INLINE static element at(const plan& all, level tables, Team team,
                                        std::size_t tile) noexcept {
    std::uint32_t low = tables.first_table;
    for (std::uint32_t high = tables.end_table; high - low > 1;) {
      const std::uint32_t middle = (low + high) / 2;
      (all.tables[middle].first_tile <= tile ? low : high) = middle;
    }
    const table& own = all.tables[low];
    const std::size_t count = all.count_of(own);
    const std::size_t first = (tile - own.first_tile) * Team::size;
    return {&own, tile - own.first_tile, first + team.rank(), first + team.rank() < count,
            first < count};
  }

  /// Its record, if it is `present`, or else an empty one.
  [[nodiscard]] CUDEC_DETAIL_INLINE record read(const plan& all, bool present) const noexcept {
    if (!present) return {};
    if (within->list != none) return within->records[index];
    const const_byte_span message = span_of(all.rows.messages[index]);
    return {message.data(), static_cast<std::uint32_t>(message.size()),
            static_cast<std::uint32_t>(index)};
  }

  /// Whether it exists and is not null, once it has been measured.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_valid(const plan& all) const noexcept {
    const std::uint32_t* const validity = all.members[within->first_member].validity;
    return exists && (validity == nullptr || (validity[index / 32] >> index % 32 & 1) != 0);
  }

  /// Its bytes, of which an enum's name has none.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span bytes(const plan& all,
                                                          const record& own) const noexcept {
    const bool is_name = all.members[within->first_member].kind == column_kind::enum_name;
    return {as_global(own.data), is_name ? 0 : own.size};
  }
};

CUDEC_DETAIL_INLINE std::uint64_t load_offset(const member& of, std::size_t index) noexcept {
  const std::uint8_t* const offsets = as_global(of.values);
  return of.wide ? load_aligned<std::uint64_t>(offsets, index)
                 : load_aligned<std::uint32_t>(offsets, index);
}

/// Stores element `index` of an array of 32- or 64-bit values.
CUDEC_DETAIL_INLINE void store_number(std::uint8_t* array, bool wide, std::size_t index,
                                      std::uint64_t value) noexcept {
  if (wide) {
    pack<std::uint64_t, 1>{{value}}.store(as_global(array) + 8 * index);
  } else {
    pack<std::uint32_t, 1>{{static_cast<std::uint32_t>(value)}}.store(as_global(array) + 4 * index);
  }
}

/// The sums of `size`, which is below 2^31, over a tile.
template <class Team>
CUDEC_DETAIL_INLINE sums<std::uint64_t> scan_sizes(Team team, std::uint32_t size) noexcept {
  if (ballot_team(team, size >= 1U << 27) == 0) {
    const sums<std::uint32_t> narrow = scan_team(team, size);
    return {narrow.before, narrow.total};
  }
  return scan_team<std::uint64_t>(team, size);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
