// The first pass: validates each row whole, and bounds the size of every column. Later passes read
// only the rows that it passed, into buffers of those sizes.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/protobuf/passes/backlog.hpp>
#include <cudec/detail/protobuf/passes/column_counts.hpp>
#include <cudec/detail/protobuf/passes/input_rows.hpp>
#include <cudec/detail/protobuf/passes/runs.hpp>
#include <cudec/detail/protobuf/wire/field_walker.hpp>
#include <cudec/detail/protobuf/wire/payloads.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>
#include <cudec/detail/protobuf/wire/teamwork.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Validates and counts what one lane walks through.
template <class Team>
class row_counter {
 public:
  CUDEC_DETAIL_INLINE row_counter(const word_reader& bytes, walk& fields, tally& counts) noexcept
      : bytes_{bytes}, fields_{fields}, counts_{counts} {}

  /// Returns true if the payload is left to `help`.
  CUDEC_DETAIL_INLINE bool visit(const occurrence& field) noexcept {
    const rule& how = field.how;
    const bool is_bytes = how.kind == value_kind::bytes;
    if (how.column != none) {
      counts_.see(how.column);
      if (how.has(rule::repeated) && !field.is_packed()) counts_.add(how.column, 1);
      if (is_bytes) counts_.add(how.column + (how.has(rule::repeated) ? 1 : 0), field.size());
    }
    if (field.is_packed() && how.wire != wire_type::varint) {
      if (field.size() % fixed_size(how.wire) != 0) fields_.stop(cause::partial_element);
      if (how.column != none) counts_.add(how.column, field.size() / fixed_size(how.wire));
      return false;
    }
    if (!field.is_packed() && !how.has(rule::checks_utf8)) return false;
    if (is_long<Team>(field.size())) return true;
    if (!is_bytes) {
      accept(field, count_varints(bytes_, field.at, field.end()));
    } else if (!is_utf8(bytes_, field.at, field.end())) {
      accept(field, none);
    }
    return false;
  }

  CUDEC_DETAIL_INLINE void help(shared_by<Team> owner, const occurrence& field) noexcept {
    const const_byte_span payload = owner.part(bytes_, field.at, field.size());
    std::uint32_t count = 0;
    if (owner(field.is_packed() ? 1U : 0U) != 0) {
      count = count_varints(owner.team, payload);
    } else if (!is_utf8(owner.team, payload)) {
      count = none;
    }
    if (owner.is_own()) accept(field, count);
  }

 private:
  /// `count` is that of a run's varints, 0 for text, or `none` if either is invalid.
  CUDEC_DETAIL_INLINE void accept(const occurrence& field, std::uint32_t count) noexcept {
    if (count == none) {
      const bool is_cut = bytes_.data()[field.end() - 1] >= 0x80;
      const cause of_run = is_cut ? cause::truncated : cause::invalid_varint;
      fields_.stop(field.is_packed() ? of_run : cause::invalid_utf8);
    } else if (count != 0 && field.how.column != none) {
      counts_.add(field.how.column, count);
      const std::uint32_t parts = run_queue::parts_for<Team>(field.size());
      if (parts != 0) counts_.add(field.how.column + 1, parts);
    }
  }

  const word_reader& bytes_;
  walk& fields_;
  tally& counts_;
};

/// A lane per row, or else per errand that the rows left.
struct count_step {
  rulebook book;
  row_set rows;
  column_counts counts;
  backlog later;
  bool runs_errands;

  template <class Team>
  CUDEC_DETAIL_INLINE void operator()(Team team, std::size_t tile) const noexcept {
    const std::size_t index = tile * Team::size + team.rank();
    if (runs_errands && index >= *later.taken) return; // by whole teams
    const errand task =
        runs_errands ? later.slots[index] : errand{static_cast<std::uint32_t>(index), 0, 0, 0, 0};
    const word_reader bytes{runs_errands ? bytes_of(task) : open(index)};
    walk_stack stack;
    walk fields{book, bytes, stack};
    tally own{counts, index};
    errand_writer errands{later, task.row, bytes.size()};
    row_counter<Team> judge{bytes, fields, own};
    fields.start(task.rule, 0, bytes.size(), task.depth);
    walk_together(
        team, fields,
        [&](const occurrence& field) {
          if (field.how.kind == value_kind::message &&
              !errands.put_off(field, fields.depth() + 1)) {
            fields.enter(field);
          }
          return judge.visit(field);
        },
        [&](shared_by<Team> owner, const occurrence& field) { judge.help(owner, field); });
    own.flush();
    errands.finish();
    if (fields.fault() == cause::none) return;
    rows.refuse(task.row, fields.fault(), task.at + fields.position(), fields.depth());
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span bytes_of(const errand& task) const noexcept {
    if (task.size == 0) return {};
    return span_of(rows.messages[task.row]).subspan(task.at, task.size);
  }

  /// A row's bytes, or none if they are not to be read.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span open(std::size_t row) const noexcept {
    if (row >= rows.messages.size()) return {};
    rows.verdicts[row] = row_set::passed;
    if (rows.is_null(row)) return {};
    const chunk<const void> message = rows.messages[row];
    if (message.valid() && message.size <= max_decoded_bytes) return span_of(message);
    const cause invalid =
        rows.header_faults != nullptr ? rows.header_faults[row] : cause::invalid_chunk;
    rows.refuse(row, message.valid() ? cause::size_limit : invalid);
    return {};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
