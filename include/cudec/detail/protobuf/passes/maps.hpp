// Finds the entries that each map keeps: the last for each key, at the place of the first.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/protobuf/passes/collect.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>
#include <cudec/detail/protobuf/wire/field_walker.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// The keys of one element's maps. A key is a number, or else a string's place and size.
class key_reader {
 public:
  CUDEC_DETAIL_INLINE key_reader(const plan& all, const member& map,
                                 const word_reader& bytes) noexcept
      : all_{all}, map_{map}, bytes_{bytes} {
    const rulebook& book = all.book;
    is_text_ = book.rules[book.find(book.rules[map.rule].inner, 1)].kind == value_kind::bytes;
  }

  /// Returns false if the entry is dropped, because its closed enum does not declare its value.
  CUDEC_DETAIL_INLINE bool read(walk& fields, const record& entry,
                                std::uint64_t& key) const noexcept {
    const auto at = static_cast<std::uint32_t>(entry.data - bytes_.data());
    bool kept = true;
    key = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (fields.start(map_.rule, at, at + entry.size); fields.running();) {
      occurrence field{};
      if (!fields.step(field)) continue;
      fields.skip(field);
      if (field.number != 1) {
        kept = all_.book.allows(field.how, field.bits);
      } else {
        key = is_text_ ? std::uint64_t{field.at} << 32 | field.size()
                       : value_of(field.how.kind, field.bits);
      }
    }
    return kept;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t hash(std::uint64_t key) const noexcept {
    std::uint64_t state = mix(all_.seed ^ (is_text_ ? size_of(key) : key));
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; is_text_ && i < size_of(key); i += 8) {
      state = mix(state ^ word(key, i));
    }
    return static_cast<std::uint32_t>(mix(state));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool equal(std::uint64_t a, std::uint64_t b) const noexcept {
    if (!is_text_) return a == b;
    bool same = size_of(a) == size_of(b);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; same && i < size_of(a); i += 8) same = word(a, i) == word(b, i);
    return same;
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint32_t size_of(std::uint64_t key) noexcept {
    return static_cast<std::uint32_t>(key);
  }

  CUDEC_DETAIL_INLINE static std::uint64_t mix(std::uint64_t bits) noexcept {
    const __uint128_t product = __uint128_t{bits} * 0x9e37'79b9'7f4a'7c15;
    return static_cast<std::uint64_t>(product ^ product >> 64);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t word(std::uint64_t key,
                                                       std::uint32_t at) const noexcept {
    return first_bytes(bytes_.peek(static_cast<std::uint32_t>(key >> 32) + at), size_of(key) - at);
  }

  const plan& all_;
  const member& map_;
  const word_reader& bytes_;
  bool is_text_;
};

/// Runs between `measure_step` and `band_step`. It leaves each map's entries in `member::entries`,
/// where its offset points, and corrects its size.
struct sift_step {
  plan all;
  level tables;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    const element own = element::at(all, tables, team, tile);
    if (!own.tile_exists || !own.within->has_maps) return;
    const record source = own.read(all, own.is_valid(all));
    const word_reader bytes{own.bytes(all, source)};
    walk_stack stack;
    walk fields{all.book, bytes, stack};
    bool has_entries = false;
    for_each_map(own, [&](std::uint32_t index) { has_entries |= claim(team, own, index); });
    collector<Team, column_kind::map>{all, own, bytes, source.row, {}}.run(team, fields,
                                                                           has_entries);
    for_each_map(own, [&](std::uint32_t index) {
      const member& map = all.members[index];
      std::uint32_t kept = 0;
      if (own.exists) kept = map.cells[own.index].size = sift(map, own.index, bytes, fields);
      const std::uint64_t total = scan_sizes(team, kept).total;
      if (team.rank() == 0) map.sums[own.tile] = total;
    });
  }

 private:
  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each_map(const element& own, Visit visit) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = own.within->first_member; i < own.within->end_member; ++i) {
      if (all.members[i].kind == column_kind::map) visit(i);
    }
  }

  /// Makes room for a map's entries, and tells whether it has any.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE bool claim(Team team, const element& own,
                                               std::uint32_t index) const noexcept {
    const member& map = all.members[index];
    const std::uint32_t count = own.exists ? map.cells[own.index].size : 0;
    const sums<std::uint64_t> place = scan_sizes(team, count);
    std::uint64_t first = 0;
    if (team.rank() == 0) first = add_to_counter(all.found[index].claimed, place.total);
    first = shared_by<Team>{team, 0}(first);
    if (!own.exists) return false;
    store_number(map.values, false, own.index, first + place.before);
    map.cells[own.index].size = 0;
    return count != 0;
  }

  /// Moves the entries that stay to the front, and returns their number.
  CUDEC_DETAIL_INLINE std::uint32_t sift(const member& map, std::size_t index,
                                         const word_reader& bytes, walk& fields) const noexcept {
    const std::uint64_t first = load_offset(map, index);
    const std::uint32_t count = map.cells[index].size;
    record* const entries = as_global(map.entries) + first;
    std::uint64_t* const keys = as_global(map.keys) + first;
    std::uint32_t* const slots = as_global(map.slots) + 2 * first;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < 2 * count; ++i) slots[i] = none;

    const key_reader reader{all, map, bytes};
    std::uint32_t kept = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < count; ++i) {
      const record entry = entries[i];
      std::uint64_t key = 0;
      if (!reader.read(fields, entry, key)) continue;
      auto slot = static_cast<std::uint32_t>(std::uint64_t{reader.hash(key)} * count >> 31);
      std::uint32_t place = slots[slot];
      CUDEC_DETAIL_NO_UNROLL
      while (place != none && !reader.equal(keys[place], key)) {
        slot = slot + 1 == 2 * count ? 0 : slot + 1;
        place = slots[slot];
      }
      if (place == none) {
        slots[slot] = place = kept++;
        keys[place] = key;
      }
      if (place != i) entries[place] = entry;
    }
    return kept;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
