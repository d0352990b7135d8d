// Binary searches.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The length of the front of [0, `size`) that `holds` is true for. `size` is below 512. The
/// steps are the same in every lane.
template <class Holds>
CUDEC_DETAIL_INLINE std::uint32_t front_where(std::uint32_t size, Holds holds) noexcept {
  std::uint32_t found = 0;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t span = 256; span != 0; span /= 2) {
    if (found + span <= size && holds(found + span - 1)) found += span;
  }
  return found;
}

/// The largest size up to `limit` that `fits`, or else 0. All below one that fits do too.
CUDEC_DETAIL_CALLS_USER_CODE
template <class Fits>
CUDEC_DETAIL_INLINE constexpr std::size_t largest_where(std::size_t limit, Fits fits) noexcept {
  if (fits(limit)) return limit;
  std::size_t low = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::size_t high = limit; high - low > 1;) {
    const std::size_t middle = low + (high - low) / 2;
    (fits(middle) ? low : high) = middle;
  }
  return low;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
