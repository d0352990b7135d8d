// The group of one thread block.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A whole block, of any shape, that was launched with exactly `Threads` threads.
template <std::uint32_t Threads>
struct block {
  static_assert(Threads % warp::size == 0 && Threads >= warp::size && Threads <= 1024,
                "a block has 32 to 1,024 threads, in whole warps");

  static constexpr std::uint32_t size = Threads;

  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t rank() noexcept;
  CUDEC_DETAIL_DEVICE static void sync() noexcept;

  /// A barrier that also tells whether any thread's `vote` is true.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static bool sync_any(bool vote) noexcept;

  /// The calling thread's warp.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static warp this_warp() noexcept { return {}; }

  /// `rank() / 32`. All lanes of a warp call it together.
  [[nodiscard]] CUDEC_DETAIL_DEVICE static std::uint32_t warp_index() noexcept;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI

#include <cudec/detail/arch/block.hpp>
