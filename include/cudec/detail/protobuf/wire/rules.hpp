// A schema as the kernels read it: for each field number of each message, what to do.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/protobuf/wire.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

using protobuf::wire_type;

inline constexpr std::uint32_t none = 0xffff'ffff;

/// What a field's bits mean.
enum class value_kind : std::uint8_t {
  bits_32,
  bits_64,
  zigzag_32,
  zigzag_64,
  boolean,
  enum_name,
  bytes,
  message,
};

/// The rules of one message's fields, or of one enum's values. The first `dense` are indexed by
/// number, and the `sparse` ones after them are sorted by it.
struct scope {
  std::uint32_t first;
  std::uint16_t dense;
  std::uint16_t sparse;
};

struct alignas(16) rule {
  static constexpr std::uint8_t repeated = 1;
  static constexpr std::uint8_t checks_utf8 = 2;
  static constexpr std::uint8_t closed = 4;
  static constexpr std::uint8_t in_oneof = 8;
  static constexpr std::uint8_t map = 16;

  std::uint8_t accepted; ///< A bit for each wire type. It is 0 for a number that is not declared.
  wire_type wire;        ///< Of a single value.
  value_kind kind;
  std::uint8_t flags;
  std::uint32_t column; ///< Or `none`. For an enum's value, where its name begins in the text.
  scope inner;          ///< Of its message or enum.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has(std::uint8_t flag) const noexcept {
    return (flags & flag) != 0;
  }
};

/// Rule 0 accepts nothing, and its `inner` is the root message.
struct rulebook {
  const rule* rules;
  const std::uint32_t* numbers; ///< Of each rule.
  const std::uint8_t* text;     ///< Defaults, and enumerators' names, which a zero byte ends.

  /// The index of the rule for `number`, or of one that accepts nothing.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t find(scope within,
                                                       std::uint32_t number) const noexcept {
    if (number < within.dense) return within.first + number;
    std::uint32_t low = within.first + within.dense;
    for (std::uint32_t count = within.sparse; count != 0;) {
      const std::uint32_t middle = low + count / 2;
      const std::uint32_t there = numbers[middle];
      if (there == number) return middle;
      if (there < number) low = middle + 1;
      count = there < number ? (count - 1) / 2 : count / 2;
    }
    return 0;
  }

  /// False for a number that a closed enum does not declare.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool allows(const rule& field,
                                                std::uint64_t value) const noexcept {
    return !field.has(rule::closed) ||
           rules[find(field.inner, static_cast<std::uint32_t>(value))].accepted != 0;
  }
};

CUDEC_DETAIL_INLINE bool is_narrow(value_kind kind) noexcept {
  return kind == value_kind::bits_32 || kind == value_kind::zigzag_32;
}

/// The value that a field's bits stand for.
CUDEC_DETAIL_INLINE std::uint64_t value_of(value_kind kind, std::uint64_t bits) noexcept {
  if (kind == value_kind::boolean) return bits != 0 ? 1 : 0;
  if (is_narrow(kind)) bits = static_cast<std::uint32_t>(bits);
  const bool zigzag = kind == value_kind::zigzag_32 || kind == value_kind::zigzag_64;
  return zigzag ? bits >> 1 ^ (0 - (bits & 1)) : bits;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
