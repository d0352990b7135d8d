// The simplest stage: one that changes each value on its own.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A stage of `serial` that decodes each `encoded_type` to one `value_type`, both arithmetic. It
/// fuses with every integer codec. With `encode_value`, its inverse, it also encodes.
template <class Stage>
concept value_map =
    std::is_trivially_copyable_v<Stage> && detail::element<typename Stage::value_type> &&
    detail::element<typename Stage::encoded_type> &&
    requires(const Stage stage, typename Stage::encoded_type encoded) {
      { stage.decode_value(encoded) } -> std::same_as<typename Stage::value_type>;
    };

namespace detail {

template <class Stage>
concept invertible_map =
    value_map<Stage> && requires(const Stage stage, typename Stage::value_type value) {
      { stage.encode_value(value) } -> std::same_as<typename Stage::encoded_type>;
    };

/// Decodes a pack. A map of narrow values may offer `decode_word`, for all of a word's at once.
CUDEC_DETAIL_CALLS_USER_CODE
template <value_map Stage, class U, std::uint32_t Count>
CUDEC_DETAIL_INLINE auto decode_each(const Stage& stage, pack<U, Count> values) noexcept {
  if constexpr (requires { stage.decode_word(values.words[0]); }) {
    CUDEC_DETAIL_UNROLL
    for (word_t<U>& word : values.words) word = stage.decode_word(word);
    return values;
  } else {
    using decoded = bits_t<typename Stage::value_type>;
    return pack<decoded, Count>::generate([&](std::uint32_t k) {
      return bit_cast<decoded>(
          stage.decode_value(bit_cast<typename Stage::encoded_type>(values[k])));
    });
  }
}

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
