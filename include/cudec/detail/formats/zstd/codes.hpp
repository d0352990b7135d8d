// What the codes of a sequence stand for (RFC 8878, 3.1.1.3.2).
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

inline constexpr std::uint32_t literal_length_codes = 36;
inline constexpr std::uint32_t offset_codes = 32;
inline constexpr std::uint32_t match_length_codes = 53;
inline constexpr std::uint32_t all_codes = literal_length_codes + offset_codes + match_length_codes;

CUDEC_DETAIL_INLINE constexpr std::uint32_t code_count(std::uint32_t field) noexcept {
  if (field == offset_code) return offset_codes;
  return field == literal_length ? literal_length_codes : match_length_codes;
}

/// Where a field's codes begin among all.
CUDEC_DETAIL_INLINE constexpr std::uint32_t first_code(std::uint32_t field) noexcept {
  return (field > literal_length ? literal_length_codes : 0) +
         (field > offset_code ? offset_codes : 0);
}

/// A field's table has at most 2^`max_log` states, and its predefined one 2^`predefined_log`.
CUDEC_DETAIL_INLINE constexpr std::uint32_t max_log(std::uint32_t field) noexcept {
  return field == offset_code ? 8 : 9;
}
CUDEC_DETAIL_INLINE constexpr std::uint32_t predefined_log(std::uint32_t field) noexcept {
  return field == offset_code ? 5 : 6;
}

/// A length is its code's baseline plus its extra bits. An offset code n has n extra bits, and its
/// baseline of 2^n is not kept.
struct code_meaning {
  std::uint32_t packed;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t extra_bits() const noexcept {
    return packed % 32;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t baseline() const noexcept { return packed >> 8; }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::int16_t predefined_count() const noexcept {
    return static_cast<std::int16_t>((packed >> 5 & 7) - 1);
  }
};

/// A group keeps a copy in its storage, since constant memory serves a warp one address at a time.
struct code_table {
  code_meaning codes[all_codes];

  [[nodiscard]] CUDEC_DETAIL_INLINE code_meaning of(std::uint32_t field,
                                                    std::uint32_t code) const noexcept {
    return codes[first_code(field) + code];
  }

  /// Needs a barrier before use.
  template <class Group>
  CUDEC_DETAIL_INLINE void fill(Group group) noexcept;
};

CUDEC_HOST_DEVICE constexpr code_table make_code_table() noexcept {
  // Of the last codes of both lengths. Those before them have no extra bits.
  constexpr std::uint32_t literal_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  6,
                                            7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  constexpr std::uint32_t match_bits[] = {1, 1, 1, 1,  2,  2,  3,  3,  4,  4, 5,
                                          7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  // A digit per code: its predefined count plus one.
  constexpr char counts[all_codes + 1] =
      "543333333333322233333333343222220000"
      "22222233322222222222222200000111"
      "25433333322222222222222222222222222222222222220000000";

  code_table table{};
  for (std::uint32_t field = 0; field < field_count; ++field) {
    std::uint32_t baseline = field == match_length ? min_match : 0;
    for (std::uint32_t code = 0; code < code_count(field); ++code) {
      std::uint32_t extra = field == offset_code ? code : 0;
      if (field == literal_length && code >= 16) extra = literal_bits[code - 16];
      if (field == match_length && code >= 32) extra = match_bits[code - 32];
      const auto count = static_cast<std::uint32_t>(counts[first_code(field) + code] - '0');
      table.codes[first_code(field) + code] = {baseline << 8 | count << 5 | extra};
      if (field != offset_code) baseline += 1U << extra;
    }
  }
  return table;
}

template <class Group>
CUDEC_DETAIL_INLINE void code_table::fill(Group group) noexcept {
  static constexpr code_table constants = make_code_table();
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < all_codes; i += Group::size)
    codes[i] = constants.codes[i];
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
