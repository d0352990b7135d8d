// The group of one warp.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// The 32 lanes of a warp. It uses no block barrier, so a block's warps work independently.
///
/// All lanes reach each barrier, vote, shuffle and sum together. Only the barriers order memory.
struct warp {
  static constexpr std::uint32_t size = 32;

  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t rank() noexcept;
  CUDEC_DETAIL_DEVICE static void sync() noexcept;

  /// A barrier that also tells whether any thread's `vote` is true.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static bool sync_any(bool vote) noexcept;

  /// As in `block`, so that one algorithm serves both groups.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static warp this_warp() noexcept { return {}; }
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t warp_index() noexcept { return 0; }

  /// Bit i is lane i's `vote`.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t ballot(bool vote) noexcept;

  /// The `value` of lane `source % 32`.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t shuffle(std::uint32_t value,
                                                                 std::uint32_t source) noexcept;

  /// The sum of `value` over all lanes.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t sum(std::uint32_t value) noexcept;

  /// The largest `value` of any lane.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t highest(std::uint32_t value) noexcept;

  /// The sum of `value` over this lane and those below it.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t inclusive_sum(
      std::uint32_t value) noexcept;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI

#include <cudec/detail/arch/warp.hpp>
