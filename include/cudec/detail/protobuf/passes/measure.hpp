// A level's first pass: stores the singular numbers and all validity, and finds the size of each
// string and list.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>
#include <cudec/detail/protobuf/wire/field_walker.hpp>
#include <cudec/detail/protobuf/wire/names.hpp>
#include <cudec/detail/protobuf/wire/payloads.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Which members an element has. Bit 0 is the element itself. The word in use is in a register.
class presence {
 public:
  CUDEC_DETAIL_INLINE presence(const element& own, bool present) noexcept
      : own_{own}, word_{present ? 1U : 0U} {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 1; i < own.within->words; ++i) stored(i) = 0;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool test(std::uint32_t bit) noexcept {
    return (word_of(bit) >> bit % 64 & 1) != 0;
  }

  CUDEC_DETAIL_INLINE void set(std::uint32_t bit, bool value = true) noexcept {
    std::uint64_t& word = word_of(bit);
    word = (word & ~(std::uint64_t{1} << bit % 64)) | std::uint64_t{value} << bit % 64;
  }

  CUDEC_DETAIL_INLINE void clear(std::uint32_t begin, std::uint32_t end) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (begin < end) {
      const std::uint32_t count = min(end - begin, 64 - begin % 64);
      word_of(begin) &= ~(low_bits<std::uint64_t>(count) << begin % 64);
      begin += count;
    }
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t& stored(std::uint32_t index) const noexcept {
    return as_global(own_.within->presence)[index * own_.within->stride() + own_.index];
  }

  CUDEC_DETAIL_INLINE std::uint64_t& word_of(std::uint32_t bit) noexcept {
    if (bit / 64 != index_) {
      stored(index_) = word_;
      index_ = bit / 64;
      word_ = stored(index_);
    }
    return word_;
  }

  const element& own_;
  std::uint64_t word_;
  std::uint32_t index_ = 0;
};

/// Stores the bit of each element of a tile. Tiles of one element must come in order.
template <class Team>
CUDEC_DETAIL_INLINE void store_bits(Team team, void* bitmap, std::size_t index, bool bit) noexcept {
  const std::uint32_t bits = ballot_team(team, bit);
  std::uint32_t& word = as_global(static_cast<std::uint32_t*>(bitmap))[index / 32];
  if (team.rank() == 0) word = index % 32 == 0 ? bits : word | bits << index % 32;
}

template <class Team>
class measurer {
 public:
  CUDEC_DETAIL_INLINE measurer(const plan& all, const element& own, const word_reader& bytes,
                               bool present) noexcept
      : all_{all}, own_{own}, bytes_{bytes}, has_{own, present} {}

  /// Returns true if the payload is left to `help`.
  CUDEC_DETAIL_INLINE bool visit(walk& fields, const occurrence& field) noexcept {
    const rule& how = field.how;
    if (how.column == none || (!field.is_packed() && !all_.book.allows(how, field.bits))) {
      fields.skip(field);
      return false;
    }
    const member& to = all_.members[all_.member_of[how.column]];
    const bool is_new = !has_.test(to.bit);
    if (is_new && how.has(rule::in_oneof)) has_.clear(to.oneof_begin, to.oneof_end);
    has_.set(to.bit);
    if (to.kind == column_kind::structure) {
      fields.enter(field);
      return false;
    }
    fields.skip(field);
    if (is_list(to.kind)) return count(to, field, is_new);
    store(to, field);
    return false;
  }

  CUDEC_DETAIL_INLINE void help(shared_by<Team> owner, const occurrence& field) noexcept {
    const const_byte_span payload = owner.part(bytes_, field.at, field.size());
    const rule how = all_.book.rules[owner(field.rule_index)];
    const std::uint32_t total = count_allowed(owner.team, payload, all_.book, how);
    if (owner.is_own()) list_.size += total;
  }

  /// Settles each member, and returns false if a required one is missing.
  CUDEC_DETAIL_INLINE bool finish(Team team) noexcept {
    switch_list(nullptr);
    bool complete = true;
    std::uint32_t parent_bit = none;
    bool has_parent = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = own_.within->first_member; i < own_.within->end_member; ++i) {
      const member& next = all_.members[i];
      if (next.parent_bit != parent_bit) has_parent = has_.test(parent_bit = next.parent_bit);
      const bool sent = has_.test(next.bit);
      complete &= sent || !next.required || !has_parent;
      if (next.validity != nullptr) store_bits(team, next.validity, own_.index, sent);
      if (next.kind == column_kind::boolean) {
        const bool value = sent ? has_.test(next.bit + 1) : has_parent && next.default_bits != 0;
        store_bits(team, next.values, own_.index, value);
      } else if (has_offsets(next.kind)) {
        settle_size(team, next, sent, has_parent);
      } else if (next.values != nullptr && own_.exists && !sent) {
        store_number(next.values, next.kind == column_kind::fixed_64, own_.index,
                     has_parent ? next.default_bits : 0);
      }
    }
    return complete;
  }

 private:
  CUDEC_DETAIL_INLINE void store(const member& to, const occurrence& field) noexcept {
    const std::uint64_t value = value_of(field.how.kind, field.bits);
    if (to.kind == column_kind::boolean) {
      has_.set(to.bit + 1, value != 0);
    } else if (has_offsets(to.kind)) {
      const std::uint32_t at = to.kind == column_kind::bytes ? field.at : field.size();
      as_global(to.cells)[own_.index] = {at, field.size()};
    } else if (to.kind != column_kind::ghost) {
      store_number(to.values, to.kind == column_kind::fixed_64, own_.index, value);
    }
  }

  CUDEC_DETAIL_INLINE bool count(const member& to, const occurrence& field, bool is_new) noexcept {
    extent* const cell = as_global(to.cells) + own_.index;
    if (cell != cell_) {
      switch_list(cell);
      if (!is_new) list_ = *cell;
    }
    if (is_new) list_ = {field.at, 0};
    if (!field.is_packed()) {
      ++list_.size;
    } else if (field.how.wire != wire_type::varint) {
      list_.size += field.size() / fixed_size(field.how.wire);
    } else if (is_long<Team>(field.size())) {
      return true;
    } else {
      list_.size += count_allowed(bytes_, field.at, field.end(), all_.book, field.how);
    }
    return false;
  }

  CUDEC_DETAIL_INLINE void switch_list(extent* next) noexcept {
    if (cell_ != nullptr) *cell_ = list_;
    cell_ = next;
  }

  CUDEC_DETAIL_INLINE void settle_size(Team team, const member& of, bool sent,
                                       bool has_parent) noexcept {
    extent* const cell = as_global(of.cells) + own_.index;
    const bool takes_default = !sent && has_parent && of.validity == nullptr;
    extent value = sent ? *cell : extent{none, takes_default ? of.default_text.size : 0};
    const bool is_name = of.kind == column_kind::enum_name && (sent || takes_default);
    if (is_name) {
      if (!sent) value.at = static_cast<std::uint32_t>(of.default_bits);
      value.size = write_name(all_.book, of.rule, value.at, nullptr);
    }
    if (own_.exists && (!sent || is_name)) *cell = value;
    const std::uint64_t total = scan_sizes(team, value.size).total;
    if (team.rank() == 0) of.sums[own_.tile] = total;
  }

  const plan& all_;
  const element& own_;
  const word_reader& bytes_;
  presence has_;
  extent* cell_ = nullptr; // of the list last counted, which is out of date
  extent list_ = {};
};

struct measure_step {
  plan all;
  level tables;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    const element own = element::at(all, tables, team, tile);
    if (!own.tile_exists) return;
    const bool present =
        own.exists && (own.within->list != none || (!all.rows.is_null(own.index) &&
                                                    all.rows.fault_of(own.index) == cause::none));
    const record source = own.read(all, present);
    const word_reader bytes{own.bytes(all, source)};
    measurer<Team> sizes{all, own, bytes, present};
    const member& self = all.members[own.within->first_member];
    if (self.kind == column_kind::structure) {
      walk_stack stack;
      walk fields{all.book, bytes, stack};
      fields.start(self.rule, 0, bytes.size());
      walk_together(
          team, fields, [&](const occurrence& field) { return sizes.visit(fields, field); },
          [&](shared_by<Team> owner, const occurrence& field) { sizes.help(owner, field); });
    } else if (present) {
      self.cells[own.index] = {self.kind == column_kind::bytes ? 0 : source.size, source.size};
    }
    if (!sizes.finish(team)) all.rows.refuse(source.row, cause::missing_required);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
