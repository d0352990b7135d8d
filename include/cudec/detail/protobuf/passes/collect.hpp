// Walks an element again, to fill its lists or its maps' entries.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/protobuf/passes/column_plan.hpp>
#include <cudec/detail/protobuf/passes/runs.hpp>
#include <cudec/detail/protobuf/wire/field_walker.hpp>
#include <cudec/detail/protobuf/wire/payloads.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Fills the members of kind `Kind`. Each one's offset must say where its elements go, and its
/// cell's size must be 0. That ends as their number.
template <class Team, column_kind Kind>
class collector {
 public:
  CUDEC_DETAIL_INLINE collector(const plan& all, const element& own, const word_reader& bytes,
                                std::uint32_t row, run_queue runs) noexcept
      : all_{all}, own_{own}, bytes_{bytes}, row_{row}, runs_{runs} {}

  CUDEC_DETAIL_INLINE void run(Team team, walk& fields, bool has_any) noexcept {
    fields.start(all_.members[own_.within->first_member].rule, 0, has_any ? bytes_.size() : 0);
    walk_together(
        team, fields, [&](const occurrence& field) { return visit(fields, field); },
        [&](shared_by<Team> owner, const occurrence& field) { help(owner, field); });
    leave_list();
  }

 private:
  CUDEC_DETAIL_INLINE bool visit(walk& fields, const occurrence& field) noexcept {
    const rule& how = field.how;
    if (how.column != none && how.kind == value_kind::message && !how.has(rule::repeated)) {
      fields.enter(field);
      return false;
    }
    fields.skip(field);
    if (how.column == none || !how.has(rule::repeated) ||
        how.has(rule::map) != (Kind == column_kind::map)) {
      return false;
    }
    if (how.column != column_) enter_list(how.column);
    if (field.at < list_.at) return false; // it lost to another member of a oneof
    const std::uint64_t next = offset_ + list_.size;
    if (Kind == column_kind::map || how.kind >= value_kind::bytes) {
      // A group's end is not known yet, but its own walk will stop there.
      const bool is_group = field.wire == wire_type::start_group;
      reinterpret_cast<record*>(to_)[next] = {
          bytes_.data() + field.at, is_group ? bytes_.size() - field.at : field.size(), row_};
      ++list_.size;
      return false;
    }
    return append_numbers(field, next);
  }

  CUDEC_DETAIL_INLINE bool append_numbers(const occurrence& field, std::uint64_t next) noexcept {
    const rule& how = field.how;
    const auto append = [&](std::uint64_t bits) {
      store_item(to_, how, offset_ + list_.size++, bits);
    };
    if (!field.is_packed()) {
      if (all_.book.allows(how, field.bits)) append(field.bits);
    } else if (is_long<Team>(field.size())) {
      return true;
    } else if (how.wire != wire_type::varint) {
      bytes_.copy(field.at, field.size(), to_ + next * fixed_size(how.wire));
      list_.size += field.size() / fixed_size(how.wire);
    } else if (run_queue::parts_for<Team>(field.size()) == 0) {
      for_each_varint(bytes_, field.at, field.end(), all_.book, how, append);
    } else {
      runs_.push({bytes_.data() + field.at, field.size(), field.rule_index, to_, next});
      list_.size += count_allowed(bytes_, field.at, field.end(), all_.book, how);
    }
    return false;
  }

  CUDEC_DETAIL_INLINE void help(shared_by<Team> owner, const occurrence& field) noexcept {
    if constexpr (Kind == column_kind::list) {
      const const_byte_span payload = owner.part(bytes_, field.at, field.size());
      const run_part whole{payload.data(), static_cast<std::uint32_t>(payload.size()),
                           owner(field.rule_index), byte_at<true>(owner(address_of(to_))),
                           owner(offset_ + list_.size)};
      const wire_type wire = all_.book.rules[whole.rule].wire;
      std::uint32_t count = whole.size / fixed_size(wire);
      if (wire == wire_type::varint) {
        count = runs_.push_in_parts(owner.team, all_.book, whole);
      } else {
        copy_bytes(owner.team, whole.to + whole.first * fixed_size(wire), whole.data, whole.size);
      }
      if (owner.is_own()) list_.size += count;
    }
  }

  CUDEC_DETAIL_INLINE void enter_list(std::uint32_t column) noexcept {
    leave_list();
    const member& list = all_.members[all_.member_of[column]];
    column_ = column;
    cell_ = as_global(list.cells) + own_.index;
    list_ = *cell_;
    offset_ = load_offset(list, own_.index);
    to_ = as_global(Kind == column_kind::map ? reinterpret_cast<std::uint8_t*>(list.entries)
                                             : list.payload);
  }

  CUDEC_DETAIL_INLINE void leave_list() const noexcept {
    if (column_ != none) cell_->size = list_.size;
  }

  const plan& all_;
  const element& own_;
  const word_reader& bytes_;
  std::uint32_t row_;
  run_queue runs_; // maps need none
  // The list last added to, whose cell is out of date.
  std::uint32_t column_ = none;
  extent* cell_ = nullptr;
  extent list_ = {};
  std::uint64_t offset_ = 0;
  std::uint8_t* to_ = nullptr;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
