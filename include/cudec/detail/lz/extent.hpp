// An amount of output.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// Bytes, and the segments that they fall into, in one word, so that one scan sums both.
struct extent {
  static constexpr std::uint32_t byte_limit = 1U << 18;
  static constexpr std::uint32_t segment_limit = 1U << 14;

  std::uint32_t packed;

  CUDEC_DETAIL_INLINE static extent of(std::uint32_t bytes, std::uint32_t segments) noexcept {
    return {segments * byte_limit + bytes};
  }

  /// One segment, or nothing if `bytes` is 0.
  CUDEC_DETAIL_INLINE static extent segment(std::uint32_t bytes) noexcept {
    return of(bytes, bytes != 0 ? 1 : 0);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bytes() const noexcept {
    return packed % byte_limit;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t segments() const noexcept {
    return packed / byte_limit;
  }

  friend CUDEC_DETAIL_INLINE extent operator+(extent a, extent b) noexcept {
    return {a.packed + b.packed};
  }
  friend CUDEC_DETAIL_INLINE extent operator-(extent a, extent b) noexcept {
    return {a.packed - b.packed};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
