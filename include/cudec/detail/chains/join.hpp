// Joins the stages of a chain into one engine.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/chains/buffered.hpp>
#include <cudec/detail/chains/sealed.hpp>
#include <cudec/detail/chains/stage.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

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

template <class Engine>
inline constexpr bool is_checksum = false;

template <class Sum>
inline constexpr bool is_checksum<checksum_engine<Sum>> = true;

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
  } else if constexpr (is_checksum<Second>) {
    return sealed<First, typename Second::sum>{first, second};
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

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
