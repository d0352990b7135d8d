// Differences between neighbours.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

template <class T>
struct running_sum {
  using value_type = T;
  using encoded_type = T;
  using state = word_t<T>; ///< The sum of all earlier tiles.
  static constexpr bool encodes = true;

  template <class Group, class Pack>
  CUDEC_DETAIL_INLINE static Pack decode_tile(Group group, const Pack& deltas, std::uint32_t count,
                                              state& earlier,
                                              scan_storage<Group>& memory) noexcept {
    const std::uint32_t own = own_count<Pack>(group, count);
    state sum = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t k = 0; k < Pack::size; ++k) sum += k < own ? deltas[k] : 0U;
    const sums<state> all = scan(group, sum, memory);
    sum = earlier + all.before;
    earlier += all.total;
    return Pack::generate([&](std::uint32_t k) { return sum += deltas[k]; });
  }

  template <class View>
  CUDEC_DETAIL_INLINE static auto encoded(View values) noexcept {
    return make_view(values.size, [=](std::size_t i) {
      return static_cast<bits_t<T>>(i == 0 ? values[i] : values[i] - values[i - 1]);
    });
  }
};

} // namespace detail

/// The first value, then each value minus the one before it, with wrap-around.
template <class T>
struct delta {
  using integer_type = typename detail::checked_integer<T>::type;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_over_plain(detail::running_sum<integer_type>{});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
