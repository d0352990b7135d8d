// Values as distances from one reference.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/values/engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail::fastlanes {

template <class T>
struct reference_map {
  using value_type = T;
  using encoded_type = bits_t<T>;

  encoded_type reference;

  [[nodiscard]] CUDEC_DETAIL_INLINE word_t<T> decode_word(word_t<T> word) const noexcept {
    return add_each<encoded_type>(word, splat(reference));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE T decode_value(encoded_type distance) const noexcept {
    return static_cast<T>(distance + reference);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE encoded_type encode_value(T value) const noexcept {
    return static_cast<encoded_type>(static_cast<encoded_type>(value) - reference);
  }
};

} // namespace detail::fastlanes

namespace fastlanes {

/// Vortex's `fastlanes.for`: adds `reference` to each value of its child, with wrap-around.
template <detail::integer T>
struct frame_of_reference {
  T reference = 0;

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto engine() const noexcept {
    return detail::engine_over_plain(
        detail::fastlanes::reference_map<T>{static_cast<detail::bits_t<T>>(reference)});
  }
};

} // namespace fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
