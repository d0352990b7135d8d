// The group of one thread.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// One thread, on the host or on the GPU.
struct thread {
  static constexpr std::uint32_t size = 1;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::uint32_t rank() noexcept { return 0; }
  CUDEC_HOST_DEVICE static constexpr void sync() noexcept {}
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
