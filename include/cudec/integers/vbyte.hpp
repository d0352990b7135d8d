// GENIE's variable-length integers.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/detail/values/varints.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

struct vbyte_layout {
  static constexpr std::uint32_t last_flag = 0x80;
  static constexpr std::uint32_t unit = 4;
};

} // namespace detail

/// 32-bit values at seven bits per byte, lowest first, with the top bit set on a value's last byte.
/// Zero bytes fill the stream's last word.
struct vbyte {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_for(detail::varints<std::uint32_t, detail::vbyte_layout>{});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
