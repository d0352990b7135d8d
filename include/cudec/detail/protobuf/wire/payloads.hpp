// Strings and packed runs, as one lane reads them.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>
#include <cudec/detail/protobuf/wire/words.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// The size of the character that `word` begins with, which is not ASCII, or 0 if there is none.
CUDEC_DETAIL_INLINE std::uint32_t character_size(std::uint32_t word) noexcept {
  const std::uint32_t lead = (word & 0xff) << 8 | (word >> 8 & 0xff); // its first two bytes
  if ((word & 0xc0e0) == 0x80c0) return lead >= 0xc280 ? 2 : 0;
  if ((word & 0xc0'c0f0) == 0x80'80e0) {
    return lead >= 0xe0a0 && (lead < 0xeda0 || lead >= 0xee80) ? 3 : 0;
  }
  return (word & 0xc0c0'c0f8) == 0x8080'80f0 && lead >= 0xf090 && lead < 0xf490 ? 4 : 0;
}

CUDEC_DETAIL_INLINE bool is_utf8(const word_reader& bytes, std::uint32_t at,
                                 std::uint32_t end) noexcept {
  bool valid = true;
  CUDEC_DETAIL_NO_UNROLL
  while (valid && at < end) {
    const std::uint64_t word = first_bytes(bytes.peek(at), end - at);
    std::uint32_t step = 8;
    if ((word & top_bits) != 0) {
      step = static_cast<std::uint32_t>(bit::countr_zero(word & top_bits)) / 8;
      if (step == 0) step = character_size(static_cast<std::uint32_t>(word));
      valid = step != 0;
    }
    at += step;
  }
  return valid;
}

/// How many varints fill a range, or `none` if one is too long or the last is cut.
CUDEC_DETAIL_INLINE std::uint32_t count_varints(const word_reader& bytes, std::uint32_t at,
                                                std::uint32_t end) noexcept {
  std::uint32_t count = 0;
  std::uint32_t open = 0; // bytes of a varint that has not ended
  bool too_long = false;
  CUDEC_DETAIL_NO_UNROLL
  for (; at < end; at += 8) {
    const std::uint32_t size = min(end - at, 8U);
    const std::uint64_t lasts = first_bytes(~bytes.peek(at) & top_bits, size);
    count += static_cast<std::uint32_t>(bit::popcount(lasts));
    open += static_cast<std::uint32_t>(bit::countr_zero(lasts)) / 8;
    too_long |= open >= max_leb128_bytes;
    if (lasts != 0) open = size - static_cast<std::uint32_t>(bit::bit_width(lasts)) / 8;
  }
  return too_long || open != 0 ? none : count;
}

/// Calls `visit(bits)` for each value of a valid run that its field allows.
template <class Visit>
CUDEC_DETAIL_INLINE void for_each_varint(const word_reader& bytes, std::uint32_t at,
                                         std::uint32_t end, const rulebook& book, const rule& field,
                                         Visit visit) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  while (at < end) {
    const varint next = bytes.varint_at(at, bytes.peek(at));
    at += next.size;
    if (book.allows(field, next.value)) visit(next.value);
  }
}

/// How many values a valid run adds to its list.
CUDEC_DETAIL_INLINE std::uint32_t count_allowed(const word_reader& bytes, std::uint32_t at,
                                                std::uint32_t end, const rulebook& book,
                                                const rule& field) noexcept {
  if (!field.has(rule::closed)) return count_varints(bytes, at, end);
  std::uint32_t count = 0;
  for_each_varint(bytes, at, end, book, field, [&](std::uint64_t /*bits*/) { ++count; });
  return count;
}

/// The size of a value whose wire type is fixed.
CUDEC_DETAIL_INLINE std::uint32_t fixed_size(wire_type wire) noexcept {
  return wire == wire_type::fixed32 ? 4 : 8;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
