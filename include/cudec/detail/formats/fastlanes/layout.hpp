// Where FastLanes puts the values of a vector. One of T-bit values is T rows of 1024 / T lanes, so
// a row is always 128 bytes.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/values/vectors.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::fastlanes {

inline constexpr std::uint32_t row_bytes = 128;

template <class T>
inline constexpr std::uint32_t lane_count = row_bytes / sizeof(T);

/// Reverses three bits.
CUDEC_DETAIL_INLINE constexpr std::uint32_t reverse(std::uint32_t k) noexcept {
  return (k & 1) << 2 | (k & 2) | (k & 4) >> 2;
}

/// The position of a row's value in a lane.
CUDEC_DETAIL_INLINE constexpr std::uint32_t slot(std::uint32_t row, std::uint32_t lane) noexcept {
  return 128 * (row % 8) | 16 * reverse(row / 8) | lane;
}

template <class T>
CUDEC_DETAIL_INLINE constexpr std::uint32_t row_of(std::uint32_t position) noexcept {
  return 8 * reverse((position & (128 - lane_count<T>)) / 16) + position / 128;
}

template <class T>
CUDEC_DETAIL_INLINE constexpr std::uint32_t lane_of(std::uint32_t position) noexcept {
  return position % lane_count<T>;
}

/// Under delta, a lane stands for the neighbouring values from this position on, one per row.
CUDEC_DETAIL_INLINE constexpr std::uint32_t lane_start(std::uint32_t lane) noexcept {
  return 64 * (lane % 16) + 8 * reverse(lane / 16);
}

/// The fault, if any, of a slice that a stage takes of its child's vectors.
CUDEC_DETAIL_INLINE cause slice_fault(array_shape slice, array_shape child) noexcept {
  if (const cause fault = slice.slice_fault(); fault != cause::none) return fault;
  if (child.offset != 0) return cause::nested_slice;
  return slice.offset + slice.count <= child.count ? cause::none : cause::invalid_slice;
}

/// The most values that the child of a slice of `count` needs.
CUDEC_HOST_DEVICE constexpr std::size_t max_padded_count(std::size_t count) noexcept {
  return parts_of(count + vector_size - 1, vector_size) * vector_size;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::fastlanes
