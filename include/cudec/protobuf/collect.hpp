// Walks an element again, to fill its lists or its maps' entries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/config.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/copy.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/integers/leb128.hpp>
#include <cudec/protobuf/payloads.hpp>
#include <cudec/protobuf/plan.hpp>
#include <cudec/protobuf/walk.hpp>

namespace cudec::detail::pb {

template <class U>
using run_reader = varints<U, leb128_layout>;

template <class Team>
union run_storage {
  run_reader<std::uint32_t>::storage<Team> narrow;
  run_reader<std::uint64_t>::storage<Team> wide;
};

/// Fills the members of kind `Kind`. Each one's offset must say where its elements go, and its
/// cell's size must be 0. That ends as their number.
template <class Team, column_kind Kind>
class collector {
 public:
  CUDEC_DETAIL_INLINE collector(const plan& all, const element& own, const word_reader& bytes,
                                std::uint32_t row, run_storage<Team>* memory) noexcept
      : all_{all}, own_{own}, bytes_{bytes}, row_{row}, memory_{memory} {}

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
    const auto append = [&](std::uint64_t bits) { store(to_, how, offset_ + list_.size++, bits); };
    if (!field.is_packed()) {
      if (all_.book.allows(how, field.bits)) append(field.bits);
    } else if (is_long<Team>(field.size())) {
      return true;
    } else if (how.wire == wire_type::varint) {
      for_each_varint(bytes_, field.at, field.end(), all_.book, how, append);
    } else {
      bytes_.copy(field.at, field.size(), to_ + next * fixed_size(how.wire));
      list_.size += field.size() / fixed_size(how.wire);
    }
    return false;
  }

  CUDEC_DETAIL_INLINE void help(shared_by<Team> owner, const occurrence& field) noexcept {
    if constexpr (Kind == column_kind::list) {
      const const_byte_span payload = owner.part(bytes_, field.at, field.size());
      const auto size = static_cast<std::uint32_t>(payload.size());
      const rule how = all_.book.rules[owner(field.rule_index)];
      std::uint8_t* const to = byte_at<true>(owner(address_of(to_)));
      const std::uint64_t next = owner(offset_ + list_.size);
      std::uint32_t count = size / fixed_size(how.wire);
      if (how.wire != wire_type::varint) {
        copy_bytes(owner.team, to + next * fixed_size(how.wire), payload.data(), size);
      } else if (how.kind == value_kind::enum_name || is_narrow(how.kind)) {
        count = unpack<std::uint32_t>(owner.team, payload, how, to, next, memory_->narrow);
      } else {
        count = unpack<std::uint64_t>(owner.team, payload, how, to, next, memory_->wide);
      }
      if (owner.is_own()) list_.size += count;
    }
  }

  /// Stores a long run's values from element `first` on, and returns their number.
  template <class U>
  CUDEC_DETAIL_INLINE std::uint32_t unpack(
      Team team, const_byte_span run, const rule& how, std::uint8_t* to, std::uint64_t first,
      typename run_reader<U>::template storage<Team>& memory) const noexcept {
    std::uint32_t stored = 0;
    const auto sink = [&](const pack<U, per_vector<U>>& values, std::uint32_t count) {
      const std::uint32_t own = team.rank() * per_vector<U>;
      std::uint32_t kept = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < per_vector<U>; ++k) {
        if (own + k < count && all_.book.allows(how, values[k])) kept |= 1U << k;
      }
      sums<std::uint32_t> place{own, count};
      if (how.has(rule::closed)) {
        place = scan_team(team, static_cast<std::uint32_t>(cuda::std::popcount(kept)));
      }
      std::uint64_t next = first + stored + place.before;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < per_vector<U>; ++k) {
        if ((kept >> k & 1) != 0) store(to, how, next++, values[k]);
      }
      stored += place.total;
    };
    // It can only complain of bits above `U`'s, which it drops as protobuf does.
    static_cast<void>(run_reader<U>::read(team, run, memory, sink));
    return stored;
  }

  /// A list of booleans must be all false at first.
  CUDEC_DETAIL_INLINE static void store(std::uint8_t* to, const rule& how, std::uint64_t index,
                                        std::uint64_t bits) noexcept {
    if (how.kind == value_kind::boolean) {
      if (bits != 0) set_bits(reinterpret_cast<std::uint32_t*>(to)[index / 32], 1U << index % 32);
    } else if (how.kind == value_kind::enum_name) {
      reinterpret_cast<record*>(to)[index] = {nullptr, static_cast<std::uint32_t>(bits), 0};
    } else {
      store_number(to, !is_narrow(how.kind), index, value_of(how.kind, bits));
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
  run_storage<Team>* memory_; // maps need none
  // The list last added to, whose cell is out of date.
  std::uint32_t column_ = none;
  extent* cell_ = nullptr;
  extent list_ = {};
  std::uint64_t offset_ = 0;
  std::uint8_t* to_ = nullptr;
};

} // namespace cudec::detail::pb
