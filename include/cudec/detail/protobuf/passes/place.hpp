// A level's last pass: writes offsets, strings and lists. The lists' records are the next level.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/protobuf/passes/collect.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>
#include <cudec/detail/protobuf/wire/field_walker.hpp>
#include <cudec/detail/protobuf/wire/names.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

struct place_step {
  plan all;
  level tables;
  run_queue runs;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    const element own = element::at(all, tables, team, tile);
    if (!own.tile_exists || all.overflowed_by(own.within->depth)) return;
    const record source = own.read(all, own.is_valid(all));
    const word_reader bytes{own.bytes(all, source)};
    bool has_elements = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = own.within->first_member; i < own.within->end_member; ++i) {
      const member& to = all.members[i];
      if (!has_offsets(to.kind)) continue;
      const extent cell = own.exists ? as_global(to.cells)[own.index] : extent{};
      const std::uint64_t offset = to.band_sums[own.tile / band_tiles] + to.sums[own.tile] +
                                   scan_sizes(team, cell.size).before;
      if (to.kind == column_kind::bytes) {
        place_bytes(team, to, bytes, cell, as_global(to.payload) + offset);
      } else if (cell.size != 0) {
        place_other(to, own.index, cell, offset);
        has_elements |= to.kind == column_kind::list;
      }
      if (own.exists) store_number(to.values, to.wide, own.index, offset);
    }
    if (!own.within->has_lists) return;
    walk_stack stack;
    walk fields{all.book, bytes, stack};
    collector<Team, column_kind::list>{all, own, bytes, source.row, runs}.run(team, fields,
                                                                              has_elements);
  }

 private:
  template <class Team>
  CUDEC_DETAIL_INLINE void place_bytes(Team team, const member& of, const word_reader& bytes,
                                       extent cell, std::uint8_t* to) const noexcept {
    const bool asks = cell.at != none && is_long<Team>(cell.size);
    if (cell.at == none) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < cell.size; ++i) to[i] = all.book.text[of.default_text.at + i];
    } else if (!asks) {
      bytes.copy(cell.at, cell.size, to);
    }
    help_each(team, asks, [&](shared_by<Team> owner) {
      const const_byte_span payload = owner.part(bytes, cell.at, cell.size);
      copy_bytes(team, byte_at<true>(owner(address_of(to))), payload.data(),
                 static_cast<std::uint32_t>(payload.size()));
    });
  }

  CUDEC_DETAIL_INLINE void place_other(const member& to, std::size_t index, extent cell,
                                       std::uint64_t offset) const noexcept {
    if (to.kind == column_kind::enum_name) {
      write_name(all.book, to.rule, cell.at, to.payload + offset);
    } else if (to.kind == column_kind::list) {
      to.cells[index].size = 0;
    } else {
      const record* const kept = as_global(to.entries) + load_offset(to, index);
      record* const records = as_global(reinterpret_cast<record*>(to.payload)) + offset;
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t i = 0; i < cell.size; ++i) records[i] = kept[i];
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
