// Codecs in a row, as one codec.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/join.hpp>
#include <cudec/detail/chains/stage.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A chain of codecs and `value_map`s, listed in the order of encoding: decoding runs from the last
/// to the first. The stream is the last stage's, with no header.
///
/// Integer stages of one width fuse, and pass values in registers. Others pass bytes through
/// scratch.
template <class... Stages>
class serial {
  static_assert(sizeof...(Stages) > 0, "a chain needs at least one stage");
  static_assert((detail::stage<Stages> && ...),
                "every stage of a chain must be a decoder, an encoder or a value_map");

 public:
  constexpr serial() = default;

  CUDEC_HOST_DEVICE constexpr serial(const Stages&... stages) noexcept
    requires(sizeof...(Stages) > 0)
      : stages_{stages...} {}

  template <std::size_t Index>
    requires(Index < sizeof...(Stages))
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr auto& stage() noexcept {
    return detail::member_at<Index>(stages_);
  }

  template <std::size_t Index>
    requires(Index < sizeof...(Stages))
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr const auto& stage() const noexcept {
    return detail::member_at<Index>(stages_);
  }

  // A declared type, so that naming a chain that cannot work is already an error.
  using engine_type = decltype(cuda::std::declval<detail::stage_list<Stages...>>().engine());

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr engine_type engine() const noexcept {
    return stages_.engine();
  }

 private:
  detail::stage_list<Stages...> stages_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
