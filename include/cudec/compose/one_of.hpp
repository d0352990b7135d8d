// A codec that is chosen at run time.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/choice.hpp>
#include <cudec/detail/chains/stage.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Holds a value of one of some distinct codecs, and works as that one does. The stream is that
/// codec's, with no header. With `per_chunk`, each chunk of a batch has its own, and each kind
/// still runs as it would alone.
///
/// Its storage, scratch and bounds are enough for any of them.
template <class First, class... Others>
class one_of {
  static_assert(detail::stage<First> && (detail::stage<Others> && ...),
                "every alternative of one_of must be a decoder, an encoder or a value_map");
  static_assert(std::is_default_constructible_v<First> &&
                    (std::is_default_constructible_v<Others> && ...),
                "every alternative of one_of needs a default constructor");

 public:
  /// Holds the first, with its default parameters.
  CUDEC_HOST_DEVICE constexpr one_of() noexcept : one_of{First{}} {}

  template <class Codec>
    requires(std::same_as<Codec, First> + (std::same_as<Codec, Others> + ... + 0) == 1)
  CUDEC_HOST_DEVICE constexpr one_of(const Codec& codec) noexcept
      : choice_{detail::index_in<Codec, First, Others...>(),
                detail::either<First, Others...>{codec}} {}

  /// The place in the list of the codec that it holds, from 0.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t index() const noexcept {
    return choice_.index;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr detail::choice<First, Others...> engine()
      const noexcept {
    return choice_;
  }

 private:
  detail::choice<First, Others...> choice_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
