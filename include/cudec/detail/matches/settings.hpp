// What a codec's members tell the match finder.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/level.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

struct settings {
  int level = 0;
  const_byte_span dictionary = {}; ///< What precedes the stream, if matches are to reach it.

  template <class Codec>
  CUDEC_HOST_DEVICE static constexpr settings of(const Codec& codec) noexcept {
    if constexpr (requires { codec.use_dictionary; }) {
      if (codec.use_dictionary) return {codec.level, codec.dictionary};
    }
    return {codec.level};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool has_dictionary() const noexcept {
    return !dictionary.empty();
  }

  [[nodiscard]] constexpr bool is_default() const noexcept {
    return (level == 0 || level == 1) && !has_dictionary();
  }

  /// Whether the search is `passes.hpp`'s, and not `table.hpp`'s.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool takes_passes() const noexcept {
    return level > 1 || (level >= 0 && has_dictionary());
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE cause check(bool codes_entropy) const noexcept {
    const bool has_level = level >= 0 ? level <= max_level : level == entropy_only && codes_entropy;
    const bool is_null = dictionary.data() == nullptr && !dictionary.empty();
    return has_level && !is_null ? cause::none : cause::invalid_parameter;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
