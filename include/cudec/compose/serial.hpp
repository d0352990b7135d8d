// Codecs in a row, as one codec.
#pragma once

#include <concepts>
#include <cstddef>
#include <cuda/std/utility>
#include <cudec/compose/buffered.hpp>
#include <cudec/compose/stage.hpp>
#include <cudec/core/config.hpp>
#include <cudec/integers/copy.hpp>
#include <cudec/values/engine.hpp>

namespace cudec {
namespace detail {

/// `First` reads plain values, which `Second` gives.
template <class First, class Second>
concept passes_values = is_plain<leaf_t<tree_t<First>>> && requires { typename tree_t<Second>; };

template <class First, class Second>
concept widths_agree = sizeof(typename leaf_t<tree_t<First>>::value_type) ==
                       sizeof(typename tree_t<Second>::value_type);

template <class First, class Second>
using grafted_t =
    decltype(graft(cuda::std::declval<tree_t<First>>(), cuda::std::declval<tree_t<Second>>()));

template <class First, class Second>
concept fuses = passes_values<First, Second> && widths_agree<First, Second> &&
                is_tiled<grafted_t<First, Second>>;

/// Reading the bytes of one array as an array of another width is never meant.
template <class First, class Second>
concept mistyped = passes_values<First, Second> && is_array<tree_t<First>> &&
                   is_array<tree_t<Second>> && !widths_agree<First, Second>;

template <class Engine>
inline constexpr bool is_buffered = false;

template <class First, class Second>
inline constexpr bool is_buffered<buffered<First, Second>> = true;

/// The engine for two in a row. It fuses all that it can, and nests the rest to the right.
template <class First, class Second>
CUDEC_DETAIL_INLINE constexpr auto join([[maybe_unused]] const First& first,
                                        [[maybe_unused]] const Second& second) noexcept {
  if constexpr (std::same_as<First, copy>) {
    return second;
  } else if constexpr (std::same_as<Second, copy>) {
    return first;
  } else if constexpr (is_buffered<First>) {
    return join(first.first, join(first.second, second));
  } else if constexpr (fuses<First, Second>) {
    return engine_for(graft(first.tree(), second.tree()));
  } else if constexpr (requires {
                         requires is_buffered<Second> && fuses<First, decltype(Second::first)>;
                       }) {
    return join(join(first, second.first), second.second);
  } else {
    static_assert(
        !mistyped<First, Second> && !requires {
          requires is_buffered<Second> && mistyped<First, decltype(Second::first)>;
        }, "a stage of a chain reads integers of another width than the next one holds");
    static_assert(
        preserves_size<First> || has_bound<First>,
        "every stage of a chain but the last needs `std::size_t max_encoded_bytes(n) const`");
    return buffered<First, Second>{first, second};
  }
}

template <class... Stages>
struct stage_list {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr copy engine() noexcept { return {}; }
};

template <class Head, class... Tail>
struct stage_list<Head, Tail...> {
  Head head{};
  stage_list<Tail...> tail{};

  constexpr stage_list() = default;
  CUDEC_HOST_DEVICE constexpr explicit stage_list(const Head& first, const Tail&... rest) noexcept
      : head{first}, tail{rest...} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr auto engine() const noexcept {
    return join(stage_engine(head), tail.engine());
  }
};

template <std::size_t Index, class List>
CUDEC_HOST_DEVICE constexpr auto& stage_at(List& list) noexcept {
  if constexpr (Index == 0) {
    return list.head;
  } else {
    return stage_at<Index - 1>(list.tail);
  }
}

} // namespace detail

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
    return detail::stage_at<Index>(stages_);
  }

  template <std::size_t Index>
    requires(Index < sizeof...(Stages))
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr const auto& stage() const noexcept {
    return detail::stage_at<Index>(stages_);
  }

  // A declared type, so that naming a chain that cannot work is already an error.
  using engine_type = decltype(cuda::std::declval<detail::stage_list<Stages...>>().engine());

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr engine_type engine() const noexcept {
    return stages_.engine();
  }

 private:
  detail::stage_list<Stages...> stages_;
};

} // namespace cudec
