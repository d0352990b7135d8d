// The encodings of Parquet's values and levels. Each decodes the part of a page that it names.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/formats/parquet/deltas.hpp>
#include <cudec/detail/formats/parquet/hybrid.hpp>
#include <cudec/detail/formats/parquet/lookup.hpp>
#include <cudec/detail/formats/parquet/strings.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/fastlanes/buffers.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::parquet {

using fastlanes::array_ref;

/// As a `hybrid`'s width: the input's first byte has it, as before a dictionary's codes.
inline constexpr std::uint32_t leading_width = detail::parquet::leading_width;

/// `RLE`, the hybrid of runs and bit-packing, with no length before it: `count` values of `width`
/// bits.
template <class T>
struct hybrid {
  using integer_type = typename detail::checked_integer<T>::type;

  std::size_t count = 0;
  std::uint32_t width = leading_width;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_for(detail::parquet::hybrid_leaf<integer_type>{count, width});
  }
};

/// `RLE_DICTIONARY` and `PLAIN_DICTIONARY`: `count` codes, for the entries of `table`.
template <detail::element T>
struct dictionary {
  array_ref<T> table = {};
  std::size_t count = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_for(detail::parquet::dictionary_leaf<T>{table, {count, leading_width}});
  }
};

/// `DELTA_BINARY_PACKED`. `T` has the width of the column's physical type.
template <class T>
struct delta_binary_packed {
  using integer_type = typename detail::checked_integer<T>::type;
  static_assert(sizeof(integer_type) >= 4, "Parquet's deltas are of 32 or 64 bits");

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_for(detail::parquet::delta_tree<integer_type>{});
  }
};

/// `DELTA_LENGTH_BYTE_ARRAY`. It decodes to the strings' int32 offsets, one more than there are
/// strings, and then their bytes.
struct delta_length_byte_array {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::parquet::delta_length_engine{};
  }
};

/// `DELTA_BYTE_ARRAY`, to the same. It needs scratch.
struct delta_byte_array {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::parquet::delta_string_engine{};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::parquet
