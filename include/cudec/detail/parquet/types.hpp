// Which Arrow types each physical type can become. Arrow's C interface names a type by a string.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/parquet/columns.hpp>
#include <optional>
#include <string_view>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// The number that is all of `text`, if it is below 2^31.
inline std::optional<std::uint32_t> number_in(std::string_view text) noexcept {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number > INT32_MAX) return {};
  return number;
}

/// Of an integer, a date, a time or a duration, and otherwise 0.
inline std::uint32_t integer_bytes(std::string_view format) noexcept {
  constexpr std::string_view letters = "cCsSiIlL";
  if (format.size() == 1 && letters.find(format) != std::string_view::npos)
    return 1U << letters.find(format) / 2;
  if (format == "tdD" || format == "tts" || format == "ttm") return 4;
  const bool is_wide = format == "tdm" || format == "ttu" || format == "ttn" ||
                       format.starts_with("ts") || format.starts_with("tD");
  return is_wide ? 8 : 0;
}

/// Of "d:PRECISION,SCALE" or "d:PRECISION,SCALE,BITS", and otherwise 0.
inline std::uint32_t decimal_bytes(std::string_view format) noexcept {
  if (!format.starts_with("d:")) return 0;
  if (std::ranges::count(format, ',') != 2) return 16;
  const std::uint32_t bits = number_in(format.substr(format.rfind(',') + 1)).value_or(0);
  return bits == 32 || bits == 64 || bits == 128 || bits == 256 ? bits / 8 : 0;
}

inline std::optional<value_format> from_integer(physical_type type, std::uint32_t stored,
                                                std::string_view format) noexcept {
  const std::uint32_t plain = integer_bytes(format);
  const std::uint32_t bytes = plain != 0 ? plain : decimal_bytes(format);
  if (bytes == 0 || plain > stored) return {};
  return value_format{type, conversion::integer, stored, bytes};
}

inline std::optional<value_format> from_int96(std::string_view format) noexcept {
  constexpr std::array<std::string_view, 4> units{"tsn:", "tsu:", "tsm:", "tss:"};
  std::uint32_t tick = 1;
  for (const std::string_view unit : units) {
    if (format.starts_with(unit))
      return value_format{physical_type::int96, conversion::int96, 12, 8, tick};
    tick *= 1000;
  }
  return {};
}

/// `stored` is 0 for a byte array of any length.
inline std::optional<value_format> from_bytes(physical_type type, std::uint32_t stored,
                                              std::string_view format) noexcept {
  if (const std::uint32_t bytes = decimal_bytes(format); bytes != 0)
    return value_format{type, conversion::big_endian, stored, bytes};
  if (stored == 0 && (format == "u" || format == "z" || format == "U" || format == "Z"))
    return value_format{type, conversion::reference, 0, sizeof(string_ref)};
  const bool is_same = format.starts_with("w:") ? number_in(format.substr(2)) == stored
                                                : format == "e" && stored == 2;
  if (stored == 0 || !is_same) return {};
  return value_format{type, conversion::bytes, stored, stored};
}

/// Nothing if that leaf cannot become that type.
inline std::optional<value_format> format_of(const cudec::parquet::leaf& from,
                                             std::string_view to) noexcept {
  const auto only = [&](std::string_view format, conversion how, std::uint32_t bytes) {
    return to == format ? std::optional{value_format{from.type, how, bytes, bytes}} : std::nullopt;
  };
  if (to == "n") return only(to, conversion::none, 0);
  switch (from.type) {
    case physical_type::boolean: return only("b", conversion::bit, 0);
    case physical_type::int32: return from_integer(from.type, 4, to);
    case physical_type::int64: return from_integer(from.type, 8, to);
    case physical_type::int96: return from_int96(to);
    case physical_type::float32: return only("f", conversion::integer, 4);
    case physical_type::float64: return only("g", conversion::integer, 8);
    case physical_type::byte_array: return from_bytes(from.type, 0, to);
    case physical_type::fixed_len_byte_array:
      if (from.type_length <= 0) return {};
      return from_bytes(from.type, static_cast<std::uint32_t>(from.type_length), to);
  }
  return {};
}

/// Whether a data page of that type may have its values in that encoding.
inline bool can_encode(encoding values, physical_type type) noexcept {
  const bool is_string = type == physical_type::byte_array;
  switch (values) {
    case encoding::plain: return true;
    case encoding::plain_dictionary:
    case encoding::rle_dictionary: return type != physical_type::boolean;
    case encoding::rle: return type == physical_type::boolean;
    case encoding::delta_binary_packed:
      return type == physical_type::int32 || type == physical_type::int64;
    case encoding::delta_length_byte_array: return is_string;
    case encoding::delta_byte_array:
      return is_string || type == physical_type::fixed_len_byte_array;
    case encoding::byte_stream_split: return !is_string && type != physical_type::boolean;
    default: return false;
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
