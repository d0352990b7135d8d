// GENIE's two codecs side by side.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/composite.hpp>
#include <cudec/detail/chains/stage.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A list of 32-bit values in two parts: `First` takes the largest multiple of eight, and `Second`
/// the rest. `First`'s streams must be whole words.
template <class First, class Second>
struct composite {
  static_assert(detail::stage<First> && detail::stage<Second>,
                "both parts of a composite must be a decoder, an encoder or a value_map");
  static_assert(!detail::has_other_values<detail::stage_engine_t<First>> &&
                    !detail::has_other_values<detail::stage_engine_t<Second>>,
                "the parts of a composite hold 32-bit values");

  First first{};
  Second second{};

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr auto engine() const noexcept {
    using namespace detail;
    const auto a = stage_engine(first);
    const auto b = stage_engine(second);
    if constexpr (has_words<stage_engine_t<First>> && has_words<stage_engine_t<Second>>) {
      return engine_for(composite_leaf<decltype(word_tree(a)), decltype(word_tree(b))>{
          word_tree(a), word_tree(b)});
    } else {
      return composite_engine<stage_engine_t<First>, stage_engine_t<Second>>{a, b};
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
