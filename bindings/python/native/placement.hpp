// Copies boxes of elements from decoded chunks to their places in an array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "call.hpp"
#include "memory.hpp"

namespace native {

inline constexpr std::size_t most_axes = 32;

/// Offsets and strides are in bytes.
struct placement {
  /// A row for each box: its source or -1 for none, its target, and its count along each axis.
  std::span<const std::int64_t> boxes;
  std::vector<std::int64_t> source_strides;
  std::vector<std::int64_t> target_strides; ///< They may be negative.
  std::span<const char> fill;               ///< The element of a box with no source.
  std::size_t swapped_bytes;                ///< Of each word whose byte order changes, or 0.
};

/// Both lie where the call runs. It waits.
void place(call& work, const memory& source, const memory& target, const placement& plan);

} // namespace native
