// A few consecutive values in one thread's registers, and their loads and stores.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class T>
concept element = std::is_arithmetic_v<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

template <class T>
concept integer = element<T> && std::integral<T>;

/// `T`, which must be an `integer`. Another type stands in for one that is not, so that no more
/// errors follow.
template <class T>
struct checked_integer {
  static_assert(
      integer<T>,
      "this stage takes integers: for floating point, give it the integer of the same width");
  using type = std::conditional_t<integer<T>, T, int>;
};

template <std::size_t Bytes>
using unsigned_t = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// Between stages, every value is the unsigned integer with its bits.
template <class T>
using bits_t = unsigned_t<sizeof(T)>;

template <class T>
inline constexpr std::uint32_t bit_count = 8 * sizeof(T);

/// A register's worth of `T`: one value, or several side by side.
template <class T>
using word_t = unsigned_t<sizeof(T) == 8 ? 8 : 4>;

template <class T>
inline constexpr std::uint32_t per_word = bit_count<word_t<T>> / bit_count<T>;

template <class T>
inline constexpr std::uint32_t per_vector = vector_bytes / sizeof(T);

/// The word whose values are all `value`.
template <std::unsigned_integral U>
CUDEC_DETAIL_INLINE constexpr word_t<U> splat(U value) noexcept {
  return value * (~word_t<U>{0} / static_cast<U>(~U{0}));
}

/// The `count` lowest bits. `count` is at most the type's width.
template <std::unsigned_integral U>
CUDEC_DETAIL_INLINE constexpr U low_bits(std::uint32_t count) noexcept {
  return count == bit_count<U> ? static_cast<U>(~U{0}) : static_cast<U>((U{1} << count) - 1);
}

/// Adds two words value by value, with no carry from one to the next.
template <class U>
CUDEC_DETAIL_INLINE constexpr word_t<U> add_each(word_t<U> a, word_t<U> b) noexcept {
  if constexpr (per_word<U> == 1) {
    return a + b;
  } else {
    constexpr word_t<U> low = splat(low_bits<U>(bit_count<U> - 1));
    return ((a & low) + (b & low)) ^ ((a ^ b) & ~low);
  }
}

/// Word `index` of the bit string of values that are `width` bits each, the first lowest. `width`
/// is not 0, and `value_at(i)` has no bit above it.
template <std::unsigned_integral U, class ValueAt>
CUDEC_DETAIL_INLINE U packed_word(std::uint32_t index, std::uint32_t width,
                                  ValueAt value_at) noexcept {
  const std::uint32_t begin = index * bit_count<U>;
  std::uint32_t i = begin / width;
  word_t<U> word = word_t<U>{value_at(i)} >> (begin - i * width);
  while (++i * width < begin + bit_count<U>) word |= word_t<U>{value_at(i)} << (i * width - begin);
  return static_cast<U>(word);
}

/// Names a pack's size in a call.
template <std::uint32_t Count>
struct count_of {
  static constexpr std::uint32_t value = Count;
};

/// `Count` values. The bits of a word past the last
/// are unspecified.
template <std::unsigned_integral U, std::uint32_t Count>
struct pack {
  using value_type = U;
  static constexpr std::uint32_t size = Count;
  static constexpr std::uint32_t bytes = Count * sizeof(U);
  static constexpr std::uint32_t alignment = min(bytes & (0 - bytes), vector_bytes);
  static constexpr std::uint32_t word_count = (Count - 1) / per_word<U> + 1;

  word_t<U> words[word_count];

  CUDEC_DETAIL_INLINE U operator[](std::uint32_t k) const noexcept {
    return static_cast<U>(words[k / per_word<U>] >> k % per_word<U> * bit_count<U>);
  }

  /// Calls `value_at(k)` for each k in order.
  template <class ValueAt>
  CUDEC_DETAIL_INLINE static pack generate(ValueAt value_at) noexcept {
    pack values{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k) {
      values.words[k / per_word<U>] |= word_t<U>{static_cast<U>(value_at(k))}
                                       << k % per_word<U> * bit_count<U>;
    }
    return values;
  }

  CUDEC_DETAIL_INLINE static pack load(const std::uint8_t* aligned) noexcept {
    const in_memory stored = *reinterpret_cast<const in_memory*>(aligned);
    pack values{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < word_count; ++i) values.words[i] = stored.at[i];
    return values;
  }

  CUDEC_DETAIL_INLINE void store(std::uint8_t* aligned) const noexcept {
    in_memory stored{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < word_count; ++i) stored.at[i] = static_cast<unit>(words[i]);
    *reinterpret_cast<in_memory*>(aligned) = stored;
  }

 private:
  using unit = unsigned_t<min<std::size_t>(bytes, sizeof(word_t<U>))>;
  struct alignas(alignment) CUDEC_DETAIL_MAY_ALIAS in_memory {
    unit at[word_count];
  };
};

/// Element `index` of a little-endian array that is aligned for `U`.
template <class U>
CUDEC_DETAIL_INLINE U load_aligned(const std::uint8_t* array, std::size_t index) noexcept {
  return pack<U, 1>::load(array + index * sizeof(U))[0];
}

/// Element `index` of a little-endian array at any alignment.
template <class U>
CUDEC_DETAIL_INLINE U load_value(const std::uint8_t* array, std::size_t index = 0) noexcept {
  if (misalignment(array, sizeof(U)) == 0) return load_aligned<U>(array, index);
  word_t<U> value = 0;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < sizeof(U); ++i) {
    value |= word_t<U>{array[index * sizeof(U) + i]} << 8 * i;
  }
  return static_cast<U>(value);
}

template <class U>
CUDEC_DETAIL_INLINE void store_value(std::uint8_t* array, std::size_t index, U value) noexcept {
  std::uint8_t* const to = array + index * sizeof(U);
  if (misalignment(array, sizeof(U)) == 0) return pack<U, 1>{{value}}.store(to);
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < sizeof(U); ++i) to[i] = static_cast<std::uint8_t>(value >> 8 * i);
}

/// Loads the first `count` values, at any alignment, and touches no other byte. The rest are 0.
template <class Pack>
CUDEC_DETAIL_INLINE Pack load_some(const std::uint8_t* from, std::uint32_t count) noexcept {
  if (count >= Pack::size && misalignment(from, Pack::alignment) == 0) return Pack::load(from);
  return Pack::generate([&](std::uint32_t k) {
    return k < count ? load_value<typename Pack::value_type>(from, k) : 0;
  });
}

/// Stores the first `count` values, at any alignment.
template <class Pack>
CUDEC_DETAIL_INLINE void store_some(std::uint8_t* to, const Pack& values,
                                    std::uint32_t count) noexcept {
  if (count >= Pack::size && misalignment(to, Pack::alignment) == 0) return values.store(to);
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t k = 0; k < Pack::size; ++k) {
    if (k < count) store_value(to, k, values[k]);
  }
}

/// The `Words` words that begin `at` bytes into `input`, at any alignment, with zeros past its end.
/// May read up to three bytes of `input` on either side of them.
template <std::uint32_t Words>
CUDEC_DETAIL_INLINE pack<std::uint8_t, 4 * Words> load_window(const_byte_span input,
                                                              std::size_t at) noexcept {
  using window = pack<std::uint8_t, 4 * Words>;
  if (at >= input.size()) return {};
  const std::uint8_t* const from = input.data() + at;
  const std::uint32_t skew = misalignment(from, 4);
  const auto left = static_cast<std::uint32_t>(min<std::size_t>(input.size() - at, 4 * Words + 4));
  if (at < skew || left < 4 * Words + (0 - skew) % 4) {
    return window::generate([&](std::uint32_t k) { return k < left ? from[k] : 0; });
  }
  std::uint32_t aligned[Words + 1] = {};
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i <= Words; ++i) {
    if (i < Words || skew != 0) aligned[i] = load_aligned<std::uint32_t>(from - skew, i);
  }
  window bytes{};
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < Words; ++i) {
    bytes.words[i] = funnel_shift(aligned[i], aligned[i + 1], 8 * skew);
  }
  return bytes;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
