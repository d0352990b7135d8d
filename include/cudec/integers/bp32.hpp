// GENIE's bit-packing.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/formats/genie/bp32.hpp>
#include <cudec/detail/values/engine.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// 32-bit values in blocks of 32, each at the bit length of its largest. A stream holds fewer than
/// 2^32 values.
struct bp32 {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_for(detail::bp32_pages{});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
