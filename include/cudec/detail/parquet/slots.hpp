// Writes a page's values to their slots, in Arrow's form.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/parquet/levels.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// The bytes of one value, which are `stride` apart.
struct stored_value {
  const std::uint8_t* data;
  std::uint32_t length;
  std::size_t stride = 1;

  CUDEC_DETAIL_INLINE std::uint32_t operator[](std::uint32_t index) const noexcept {
    return data[index * stride];
  }

  /// The signed number in up to 8 of them, from the most significant at `top`, by `step` 1 or -1.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::int64_t number(std::uint32_t top, std::int32_t step,
                                                        std::uint32_t count) const noexcept {
    std::uint64_t bits = count != 0 && (*this)[top] >= 0x80 ? UINT64_MAX : 0;
    CUDEC_DETAIL_UNROLL_4
    for (; count != 0; --count, top += static_cast<std::uint32_t>(step))
      bits = bits << 8 | (*this)[top];
    return static_cast<std::int64_t>(bits);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::int64_t little_endian(std::uint32_t first,
                                                               std::uint32_t count) const noexcept {
    return number(first + count - 1, -1, count);
  }
};

/// One thread's. Values go by their index in the page.
class slot_writer {
 public:
  static constexpr std::uint32_t no_code = UINT32_MAX;

  std::uint64_t text_bytes = 0; ///< Of what it has written, if that is references.
  cause fault = cause::none;

  CUDEC_DETAIL_INLINE explicit slot_writer(const page_task& task) noexcept
      : format_{task.leaf.format},
        values_{as_global(task.page.values)},
        first_slot_{task.page.first_slot},
        slots_{task.page.slots} {}

  /// Where the page's values go, if they are in a row and as they are stored. Otherwise null.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* as_stored() const noexcept {
    const bool is_same = format_.how == conversion::integer || format_.how == conversion::bytes;
    return is_same && slots_ == nullptr && format_.bytes == format_.stored_bytes ? at(0) : nullptr;
  }

  CUDEC_DETAIL_INLINE void put_bit(std::uint32_t index, bool value) const noexcept {
    if (value) flip_bit(reinterpret_cast<unsigned long long*>(values_), slot_of(index));
  }

  CUDEC_DETAIL_INLINE void put_integer(std::uint32_t index, std::int64_t value) const noexcept {
    std::uint8_t* const to = at(index);
    const auto low = static_cast<std::uint32_t>(value);
    const auto high = static_cast<std::uint32_t>(value >> 32);
    const std::uint32_t sign = value < 0 ? UINT32_MAX : 0;
    if (format_.bytes >= 16) store_words(to, words<4>{low, high, sign, sign});
    if (format_.bytes == 32) store_words(to + 16, words<4>{sign, sign, sign, sign});
    if (format_.bytes == 8) store_words(to, words<2>{low, high});
    if (format_.bytes == 4) store_words(to, words<1>{low});
    if (format_.bytes == 2) pack<std::uint16_t, 1>{{low}}.store(to);
    if (format_.bytes == 1) *to = static_cast<std::uint8_t>(low);
  }

  /// For any conversion of bytes but to a reference.
  CUDEC_DETAIL_INLINE void put(std::uint32_t index, stored_value from) noexcept {
    switch (format_.how) {
      case conversion::integer: put_integer(index, from.little_endian(0, from.length)); break;
      case conversion::int96: put_integer(index, timestamp(from)); break;
      case conversion::big_endian: put_decimal(index, from); break;
      default: copy_value(index, from);
    }
  }

  CUDEC_DETAIL_INLINE void put_string(std::uint32_t index, const std::uint8_t* text,
                                      string_ref own) noexcept {
    if (format_.how == conversion::reference) {
      store_words(at(index), bit_cast<words<2>>(own));
      text_bytes += own.length;
    } else if (format_.stored_bytes == 0 || format_.stored_bytes == own.length) {
      put(index, {text + own.begin, own.length});
    } else {
      fault = cause::size_mismatch;
    }
  }

  /// Copies slots of a dictionary's to the values `first`, `first + step` and so on, but for the
  /// codes that are `no_code`.
  template <std::size_t Count>
  CUDEC_DETAIL_INLINE void put_entries(std::uint32_t first, std::uint32_t step,
                                       const std::uint8_t* table,
                                       const std::uint32_t (&codes)[Count]) noexcept {
    if (format_.bytes == 4) return move_entries<1>(first, step, table, codes);
    if (format_.bytes == 8) return move_entries<2>(first, step, table, codes);
    if (format_.bytes == 16) return move_entries<4>(first, step, table, codes);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k) {
      if (codes[k] == no_code) continue;
      copy_value(first + k * step, {table + std::size_t{codes[k]} * format_.bytes, format_.bytes});
    }
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t slot_of(std::uint32_t index) const noexcept {
    return first_slot_ + (slots_ != nullptr ? slots_[index] : index);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* at(std::uint32_t index) const noexcept {
    return values_ + slot_of(index) * format_.bytes;
  }

  CUDEC_DETAIL_INLINE void copy_value(std::uint32_t index, stored_value from) const noexcept {
    std::uint8_t* const to = at(index);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < from.length; ++i) to[i] = static_cast<std::uint8_t>(from[i]);
  }

  /// All loads go out before the first store waits.
  template <std::size_t Words, std::size_t Count>
  CUDEC_DETAIL_INLINE void move_entries(std::uint32_t first, std::uint32_t step,
                                        const std::uint8_t* table,
                                        const std::uint32_t (&codes)[Count]) noexcept {
    words<Words> entries[Count] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k) {
      if (codes[k] != no_code) entries[k] = load_words<Words>(table + 4 * Words * codes[k]);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k) {
      if (codes[k] != no_code)
        store_words(values_ + 4 * Words * slot_of(first + k * step), entries[k]);
      if constexpr (Words == 2) text_bytes += entries[k].at[1];
    }
  }

  /// One outside the range of its unit wraps around, as in Apache's reader.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::int64_t timestamp(stored_value from) const noexcept {
    constexpr std::int64_t day_of_1970 = 2'440'588;
    constexpr std::uint64_t nanoseconds_a_day = 86'400'000'000'000;
    const auto days = static_cast<std::uint64_t>(from.little_endian(8, 4) - day_of_1970);
    const auto in_day = static_cast<std::uint64_t>(from.little_endian(0, 8) / format_.tick);
    return static_cast<std::int64_t>(days * (nanoseconds_a_day / format_.tick) + in_day);
  }

  CUDEC_DETAIL_INLINE void put_decimal(std::uint32_t index, stored_value from) noexcept {
    if (from.length <= min(format_.bytes, 8U)) {
      put_integer(index, from.number(0, 1, from.length));
      return;
    }
    const std::uint32_t sign = from[0] >= 0x80 ? 0xff : 0;
    const auto byte = [&](std::uint32_t i) {
      return i < from.length ? from[from.length - 1 - i] : sign;
    };
    std::uint8_t* const to = at(index);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < format_.bytes; i += 4) {
      const std::uint32_t four[] = {byte(i), byte(i + 1), byte(i + 2), byte(i + 3)};
      store_words(to + i, words<1>{pack_bytes(four)});
    }
    bool fits = (byte(format_.bytes - 1) ^ sign) < 0x80;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = format_.bytes; i < from.length; ++i) fits = fits && byte(i) == sign;
    if (!fits) fault = cause::size_mismatch;
  }

  value_format format_;
  std::uint8_t* values_;
  std::uint64_t first_slot_;
  const std::uint32_t* slots_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
