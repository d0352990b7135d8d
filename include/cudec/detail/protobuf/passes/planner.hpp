// Makes a call's plan from the column counts, and describes the arrays that it filled.
//
// A column that no row has is not a member, and costs nothing: all such share one buffer of zeros.
#pragma once

#include <algorithm>
#include <cudec/core/bytes.hpp>
#include <cudec/detail/arrow/memory.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>
#include <cudec/detail/protobuf/passes/runs.hpp>
#include <cudec/detail/protobuf/schema/layout.hpp>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// A level, and the extent of its launches.
struct level_shape {
  level tables;
  std::size_t tiles = 0;
  std::size_t bands = 0; ///< Of its largest table.
  std::size_t run_parts = 0;
  bool has_maps = false;
  bool has_offsets = false;
};

/// One column of the output.
struct array_parts {
  std::size_t length;
  std::size_t nulls;
  const void* buffers[3];           ///< Validity, values or offsets, and bytes.
  std::size_t bytes = 0;            ///< Of its strings.
  const void* byte_buffers[2] = {}; ///< Of those bytes as an array, which has no validity.
};

class planner {
 public:
  /// The parts of a call's memory.
  struct arenas {
    arrow::arena zeroed; ///< Of the output.
    arrow::arena output;
    arrow::arena scratch;
  };

  /// `folded` is what `fold_step` wrote, and `tile` is the size of a team.
  planner(const layout& schema, std::vector<counter> folded, std::size_t rows, std::uint32_t tile)
      : member_of(schema.columns.size(), none),
        schema_{schema},
        folded_{std::move(folded)},
        tile_{tile} {
    queue_table(0, rows, none, 0);
    for (std::uint32_t index = 0; index < tables.size(); ++index) {
      add_members(index);
      table& added = tables[index];
      if (added.depth == levels.size()) levels.push_back({{index, index}});
      level_shape& shape = levels.back();
      added.first_tile = shape.tiles;
      shape.tables.end_table = index + 1;
      shape.tiles += parts_of(added.capacity, tile);
      shape.bands = max(shape.bands, parts_of(added.capacity, band_tiles * tile));
      shape.has_maps |= added.has_maps;
      for (std::uint32_t i = added.first_member; i < added.end_member; ++i) {
        shape.has_offsets |= has_offsets(members[i].kind);
        if (members[i].kind == column_kind::list &&
            schema.rules[members[i].rule].wire == wire_type::varint) {
          shape.run_parts += amount_of(column_of_[i] + 1);
        }
      }
    }
  }

  /// Sets every pointer.
  void lay_out(arenas& memory) {
    zeros_ = memory.zeroed.take<std::uint64_t>(longest_absent_ + 1);
    run_parts = memory.scratch.take<run_part>(
        std::ranges::max(levels, {}, &level_shape::run_parts).run_parts);
    for (table& each : tables) {
      if (each.list != none) each.records = reinterpret_cast<record*>(members[each.list].payload);
      if (each.words > 1) {
        each.presence = memory.scratch.take<std::uint64_t>(each.stride(), each.words);
      }
      for (std::uint32_t i = each.first_member; i < each.end_member; ++i) {
        lay_out(members[i], column_of_[i], each.capacity, memory);
      }
    }
  }

  /// A column whose offsets cannot hold `total_of(member)`, or `none`.
  template <class TotalOf>
  [[nodiscard]] std::uint32_t overflowing(TotalOf total_of) const {
    for (std::uint32_t i = 0; i < members.size(); ++i) {
      if (!members[i].wide && total_of(i) > INT32_MAX) return column_of_[i];
    }
    return none;
  }

  /// How many entries were sent for a member, if it is a map.
  [[nodiscard]] std::size_t entries_sent(std::uint32_t index) const {
    return members[index].kind == column_kind::map ? amount_of(column_of_[index]) : 0;
  }

  /// By column.
  [[nodiscard]] std::vector<array_parts> arrays(const findings* found) const {
    std::vector<array_parts> all(schema_.columns.size());
    all[0].length = tables[0].capacity;
    for (std::uint32_t index = 0; index < all.size(); ++index) {
      const column& own = schema_.columns[index];
      const array_parts parent = all[own.parent];
      const std::uint32_t list = member_of[own.parent];
      array_parts& parts = all[index] = {parent.length, parent.length, {zeros_, zeros_, zeros_}};
      if (is_list(schema_.columns[own.parent].kind)) {
        parts = {0, 0, {nullptr, zeros_, zeros_}};
        if (list != none) parts = {found[list].total, 0, {nullptr, members[list].payload}};
      } else if (own.follows_parent) {
        parts.nulls = parent.nulls;
        parts.buffers[0] = parent.buffers[0];
      }
      if (member_of[index] == none) continue;
      const member& filled = members[member_of[index]];
      parts.buffers[1] = filled.values;
      parts.buffers[2] = filled.payload;
      parts.bytes = found[member_of[index]].total;
      if (filled.validity == nullptr) continue;
      parts.nulls = parts.length - found[member_of[index]].valid;
      parts.buffers[0] = filled.validity;
    }
    return all;
  }

  std::vector<table> tables;
  std::vector<member> members;
  std::vector<std::uint32_t> member_of;
  std::vector<level_shape> levels;
  run_part* run_parts = nullptr; ///< Of each level in turn.

 private:
  [[nodiscard]] std::size_t amount_of(std::uint32_t index) const {
    return folded_[index] == 0 ? 0 : folded_[index] - 1;
  }

  /// Whether a list's elements form a table.
  [[nodiscard]] bool has_records(std::uint32_t list) const {
    const column_kind kind = schema_.columns[list + 1].kind;
    return kind == column_kind::structure || has_offsets(kind);
  }

  /// Whether a column, whose parent is a member, may differ from zeros or may fail a row.
  [[nodiscard]] bool matters(std::uint32_t index) const {
    const column& own = schema_.columns[index];
    const bool has_content = own.default_bits != 0 || own.default_text.size != 0 ||
                             own.kind == column_kind::enum_name ||
                             own.kind == column_kind::structure;
    return folded_[index] != 0 || own.required || (own.follows_parent && has_content);
  }

  void queue_table(std::uint32_t element, std::size_t capacity, std::uint32_t list,
                   std::uint32_t depth) {
    tables.push_back({.capacity = capacity, .depth = depth, .list = list});
    elements_.push_back(element);
  }

  void add_members(std::uint32_t index) {
    const std::uint32_t element = elements_[index];
    const auto first = static_cast<std::uint32_t>(members.size());
    std::uint32_t bits = 0;
    for (std::uint32_t next = element; next < schema_.columns[element].end;) {
      const column& own = schema_.columns[next];
      if (next != element && !matters(next)) {
        longest_absent_ = max(longest_absent_, tables[index].capacity);
        next = own.end;
        continue;
      }
      member_of[next] = static_cast<std::uint32_t>(members.size());
      column_of_.push_back(next);
      members.push_back({.kind = own.kind,
                         .required = own.required,
                         .wide = schema_.large_offsets && own.kind != column_kind::map,
                         .bit = bits,
                         .parent_bit = next == element ? 0 : valid_bit_of(own.parent),
                         .rule = own.rule,
                         .default_bits = own.default_bits,
                         .default_text = own.default_text,
                         .table = index});
      bits += own.kind == column_kind::boolean ? 2 : 1;
      tables[index].has_lists |= own.kind == column_kind::list;
      tables[index].has_maps |= own.kind == column_kind::map;
      if (is_list(own.kind) && has_records(next)) {
        queue_table(next + 1, amount_of(next), member_of[next], tables[index].depth + 1);
      }
      next = is_list(own.kind) ? own.end : next + 1;
    }
    tables[index].first_member = first;
    tables[index].end_member = static_cast<std::uint32_t>(members.size());
    tables[index].words = (bits + 63) / 64;
    bound_oneofs(first, bits);
  }

  [[nodiscard]] std::uint32_t valid_bit_of(std::uint32_t structure) const {
    const member& own = members[member_of[structure]];
    return schema_.columns[structure].follows_parent ? own.parent_bit : own.bit;
  }

  /// A oneof's members, with all that lies in them, have consecutive bits.
  void bound_oneofs(std::uint32_t first, std::uint32_t bits) {
    std::map<std::uint32_t, std::pair<std::uint32_t, std::uint32_t>> ranges;
    for (std::uint32_t i = first; i < members.size(); ++i) {
      const column& own = schema_.columns[column_of_[i]];
      if (own.oneof == none) continue;
      std::uint32_t after = i + 1;
      while (after < members.size() && column_of_[after] < own.end) ++after;
      ranges.try_emplace(own.oneof, members[i].bit, 0).first->second.second =
          after < members.size() ? members[after].bit : bits;
    }
    for (std::uint32_t i = first; i < members.size(); ++i) {
      const std::uint32_t oneof = schema_.columns[column_of_[i]].oneof;
      if (oneof != none) std::tie(members[i].oneof_begin, members[i].oneof_end) = ranges[oneof];
    }
  }

  static std::uint8_t* take_values(arrow::arena& from, column_kind kind, std::size_t count) {
    if (kind == column_kind::boolean) return from.take<std::uint8_t>(parts_of(count, 32), 4);
    return from.take<std::uint8_t>(count, kind == column_kind::fixed_64 ? 8 : 4);
  }

  void lay_out(member& own, std::uint32_t index, std::size_t slots, arenas& memory) const {
    const column& described = schema_.columns[index];
    if (own.kind == column_kind::ghost) return;
    if (!described.follows_parent) {
      own.validity = memory.output.take<std::uint32_t>(parts_of(slots, 32));
    }
    if (own.kind == column_kind::structure) return;
    if (!has_offsets(own.kind)) {
      own.values = take_values(memory.output, own.kind, slots);
      return;
    }
    own.values = memory.output.take<std::uint8_t>(slots + 1, own.wide ? 8 : 4);
    own.cells = memory.scratch.take<extent>(slots);
    own.sums = memory.scratch.take<std::uint64_t>(parts_of(slots, tile_));
    own.band_sums = memory.scratch.take<std::uint64_t>(parts_of(slots, band_tiles * tile_));
    const std::size_t amount = amount_of(index);
    if (!is_list(own.kind)) {
      // Two arrays in a row, so that the arena checks both sizes.
      own.payload = memory.output.take<std::uint8_t>(amount);
      static_cast<void>(
          memory.output.take<std::uint8_t>(slots, own.default_text.size + described.longest_name));
    } else if (has_records(index)) {
      own.payload = memory.scratch.take<std::uint8_t>(amount, sizeof(record));
    } else {
      const column_kind item = schema_.columns[index + 1].kind;
      own.payload =
          take_values(item == column_kind::boolean ? memory.zeroed : memory.output, item, amount);
    }
    if (own.kind != column_kind::map) return;
    own.entries = memory.scratch.take<record>(amount);
    own.keys = memory.scratch.take<std::uint64_t>(amount);
    own.slots = memory.scratch.take<std::uint32_t>(amount, 2);
  }

  const layout& schema_;
  std::vector<counter> folded_;
  std::uint32_t tile_;
  std::vector<std::uint32_t> elements_;  // each table's column
  std::vector<std::uint32_t> column_of_; // by member
  std::size_t longest_absent_ = 0;
  const void* zeros_ = nullptr;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
