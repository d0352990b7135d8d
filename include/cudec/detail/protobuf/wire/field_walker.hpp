// Goes through a message's fields, and into those of its messages and groups that the caller picks.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>
#include <cudec/detail/protobuf/wire/teamwork.hpp>
#include <cudec/detail/protobuf/wire/words.hpp>
#include <cudec/protobuf/wire.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// A field as it was sent.
struct occurrence {
  std::uint32_t number;
  wire_type wire;
  std::uint64_t bits; ///< Or a payload's size.
  std::uint32_t at;   ///< Where its payload or its group's fields begin.
  std::uint32_t rule_index;
  rule how;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t size() const noexcept {
    return static_cast<std::uint32_t>(bits);
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t end() const noexcept { return at + size(); }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_packed() const noexcept { return wire != how.wire; }
};

/// The messages and groups that a walk is inside. It is apart so that the walk stays in registers.
struct walk_stack {
  struct alignas(8) frame {
    std::uint32_t end;
    std::uint32_t opener;
  };
  frame frames[protobuf::max_nesting];
};

/// A step reads at most one field at any depth, so a warp's lanes stay together.
class walk {
 public:
  CUDEC_DETAIL_INLINE walk(const rulebook& book, const word_reader& bytes,
                           walk_stack& stack) noexcept
      : book_{book}, bytes_{bytes}, stack_{stack} {}

  /// Begins a message of the field whose rule is `opener`. A group's `end` may lie past its own.
  CUDEC_DETAIL_INLINE void start(std::uint32_t opener, std::uint32_t at, std::uint32_t end,
                                 std::uint32_t depth = 0) noexcept {
    at_ = at;
    top_ = {end, opener};
    fields_ = book_.rules[opener].inner;
    depth_ = floor_ = depth;
    running_ = at < end;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool running() const noexcept { return running_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE cause fault() const noexcept { return fault_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t position() const noexcept { return at_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t depth() const noexcept { return depth_; }

  CUDEC_DETAIL_INLINE void stop(cause fault) noexcept {
    running_ = false;
    fault_ = fault;
  }

  /// Takes a step, and tells whether it met a declared field. The caller then passes a message or
  /// a group to `enter` or `skip`.
  CUDEC_DETAIL_INLINE bool step(occurrence& field) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    while (running_ && at_ == top_.end) leave_message();
    if (running_ && at_ + ahead < bytes_.size()) prefetch(bytes_.data() + at_ + ahead);
    if (running_ && !read_common(field)) read_carefully(field);
    if (!running_) return false;
    field.rule_index = book_.find(fields_, field.number);
    field.how = book_.rules[field.rule_index];
    const bool declared = (field.how.accepted >> static_cast<std::uint32_t>(field.wire) & 1) != 0;
    if (field.wire == wire_type::end_group) leave_group(field.number);
    if (!declared) skip(field);
    return declared;
  }

  CUDEC_DETAIL_INLINE void enter(const occurrence& field) noexcept {
    const bool is_group = field.wire == wire_type::start_group;
    push({is_group ? top_.end : field.end(), field.rule_index | (is_group ? group : 0)},
         field.how.inner);
    at_ = field.at;
  }

  /// A group has no length, so the next steps go through it, and meet no declared field.
  CUDEC_DETAIL_INLINE void skip(const occurrence& field) noexcept {
    if (field.wire == wire_type::start_group) push({top_.end, field.number | group | unknown}, {});
  }

 private:
  static constexpr std::uint32_t ahead = 2 * line_bytes;

  // Flags of a frame's opener. That is a rule's index, or else an unknown group's number.
  static constexpr std::uint32_t group = 1U << 31;
  static constexpr std::uint32_t unknown = 1U << 30;

  CUDEC_DETAIL_INLINE void push(walk_stack::frame next, scope fields) noexcept {
    if (depth_ == protobuf::max_nesting) {
      stop(cause::nesting_too_deep);
      return;
    }
    stack_.frames[depth_++] = top_;
    top_ = next;
    fields_ = fields;
  }

  CUDEC_DETAIL_INLINE void pop() noexcept {
    top_ = stack_.frames[--depth_];
    fields_ = book_.rules[(top_.opener & unknown) != 0 ? 0 : top_.opener % unknown].inner;
    if ((top_.opener & unknown) != 0) fields_ = {};
  }

  CUDEC_DETAIL_INLINE void leave_message() noexcept {
    if ((top_.opener & group) != 0) {
      stop(cause::unmatched_group);
    } else if (depth_ == floor_) {
      stop(cause::none);
    } else {
      pop();
    }
  }

  CUDEC_DETAIL_INLINE void leave_group(std::uint32_t number) noexcept {
    const std::uint32_t low = top_.opener % unknown;
    const std::uint32_t opened = (top_.opener & unknown) != 0 ? low : book_.numbers[low];
    if ((top_.opener & group) == 0 || opened != number) {
      stop(cause::unmatched_group);
      return;
    }
    pop();
  }

  /// Reads a well-formed field whose tag has one or two bytes, or else returns false.
  CUDEC_DETAIL_INLINE bool read_common(occurrence& field) noexcept {
    const std::uint64_t word = bytes_.peek(at_);
    const auto first = static_cast<std::uint32_t>(word);
    const std::uint32_t tag_size = (first >> 7 & 1) + 1;
    const std::uint32_t tag = (first & 0x7f) | (tag_size == 2 ? first >> 1 & 0x3f80 : 0);
    field.number = tag / 8;
    field.wire = static_cast<wire_type>(tag % 8);
    const bool is_delimited = field.wire == wire_type::delimited;
    const bool has_varint = is_delimited || field.wire == wire_type::varint;

    const auto next = static_cast<std::uint32_t>(word >> 8 * tag_size);
    const std::uint32_t lasts = ~next & 0x8080'8080;
    varint value{next, field.wire == wire_type::fixed32 ? 4U : 0U};
    if (has_varint) {
      value = {word_reader::join_groups(next & (lasts ^ (lasts - 1))),
               static_cast<std::uint32_t>(bit::countr_zero(lasts)) / 8 + 1};
    }
    if (field.wire == wire_type::fixed64 || (has_varint && lasts == 0)) {
      value = {bytes_.peek(at_ + tag_size), 8};
      if (has_varint) value = bytes_.varint_at(at_ + tag_size, value.value);
    }
    field.bits = value.value;
    field.at = at_ + tag_size + value.size;
    const std::uint32_t after = field.at + (is_delimited ? field.size() : 0);
    const bool common = (first & 0x8080) != 0x8080 && tag >= 8 &&
                        field.wire <= wire_type::fixed32 &&
                        value.size <= (is_delimited ? 4 : max_leb128_bytes) && after <= top_.end;
    if (common) at_ = after;
    return common;
  }

  CUDEC_DETAIL_INLINE void read_carefully(occurrence& field) noexcept {
    protobuf::field_reader reader{{bytes_.data() + at_, top_.end - at_}};
    protobuf::wire_field read{};
    if (!reader.next(read)) {
      stop(reader.fault());
      return;
    }
    at_ = top_.end - static_cast<std::uint32_t>(reader.rest().size());
    field.number = read.number;
    field.wire = read.type;
    field.bits = read.value;
    field.at = at_ - static_cast<std::uint32_t>(read.payload.size());
  }

  const rulebook& book_;
  const word_reader& bytes_;
  walk_stack& stack_;
  std::uint32_t at_ = 0;
  walk_stack::frame top_ = {};
  scope fields_ = {};
  std::uint32_t depth_ = 0;
  std::uint32_t floor_ = 0;
  bool running_ = false;
  cause fault_ = cause::none;
};

/// Runs each lane's walk to its end. `visit(field)` takes each declared field, and returns true to
/// have the whole team call `help(shared_by, field)`, where only the owner's `field` counts.
template <class Team, class Visit, class Help>
CUDEC_DETAIL_INLINE void walk_together(Team team, walk& fields, Visit visit, Help help) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  while (ballot_team(team, fields.running()) != 0) {
    occurrence field{};
    const bool asks = fields.step(field) && visit(field);
    help_each(team, asks, [&](shared_by<Team> owner) { help(owner, field); });
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
