// Enums as text.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Returns the size of the name that `number` has in a field's enum, or of its decimal form if it
/// has none. Also writes that, unless `to` is null.
CUDEC_DETAIL_INLINE std::uint32_t write_name(const rulebook& book, std::uint32_t field,
                                             std::uint32_t number, std::uint8_t* to) noexcept {
  const rule value = book.rules[book.find(book.rules[field].inner, number)];
  std::uint32_t size = 0;
  if (value.accepted != 0) {
    CUDEC_DETAIL_NO_UNROLL
    for (const std::uint8_t* const name = book.text + value.column; name[size] != 0; ++size) {
      if (to != nullptr) to[size] = name[size];
    }
    return size;
  }
  const std::uint32_t sign = number >> 31;
  std::uint32_t magnitude = sign != 0 ? 0 - number : number;
  size = sign + 1;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t rest = magnitude; rest >= 10; rest /= 10) ++size;
  if (to == nullptr) return size;
  to[0] = '-';
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = size; i-- > sign; magnitude /= 10) {
    to[i] = static_cast<std::uint8_t>('0' + magnitude % 10);
  }
  return size;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
