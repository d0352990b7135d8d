// Signed values as small unsigned ones.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

template <class T>
struct zigzag_map {
  using value_type = T;
  using encoded_type = bits_t<T>;

  CUDEC_DETAIL_INLINE static word_t<T> decode_word(word_t<T> word) noexcept {
    const word_t<T> signs = word & splat(encoded_type{1});
    return ((word ^ signs) >> 1) ^ (signs * low_bits<encoded_type>(bit_count<T>));
  }

  CUDEC_DETAIL_INLINE static T decode_value(encoded_type code) noexcept {
    return static_cast<T>(decode_word(code));
  }

  CUDEC_DETAIL_INLINE static encoded_type encode_value(T value) noexcept {
    const word_t<T> bits{static_cast<encoded_type>(value)};
    return static_cast<encoded_type>((bits << 1) ^ (0 - (bits >> (bit_count<T> - 1))));
  }
};

} // namespace detail

/// 0, -1, 1, -2... as 0, 1, 2, 3... An unsigned `T` is taken as the signed value of its bits.
template <class T>
struct zigzag {
  using integer_type = typename detail::checked_integer<T>::type;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_over_plain(detail::zigzag_map<integer_type>{});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
