// A binary search whose steps are the same in every lane.
#pragma once

#include <cstdint>
#include <cudec/core/config.hpp>

namespace cudec::detail {

/// The length of the front of [0, `size`) that `holds` is true for. `size` is below 512.
template <class Holds>
CUDEC_DETAIL_INLINE std::uint32_t front_where(std::uint32_t size, Holds holds) noexcept {
  std::uint32_t found = 0;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t span = 256; span != 0; span /= 2) {
    if (found + span <= size && holds(found + span - 1)) found += span;
  }
  return found;
}

} // namespace cudec::detail
