// The measured constants that scheduling goes by. None affects a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

namespace cudec::detail::tuning {

struct group {
  std::uint32_t threads;
  std::uint32_t groups_per_block;
  std::uint32_t blocks_per_sm;
  float speed_alone;  ///< Of one group, with its multiprocessor to itself.
  float speed_per_sm; ///< Of a multiprocessor that is full of them.
};

inline constexpr std::uint32_t group_count = 4;

/// The groups that a batch chooses from, largest first. Speeds are LZ4's on an H100, in GB/s; only
/// their ratios matter.
CUDEC_HOST_DEVICE constexpr group group_at(std::uint32_t index) noexcept {
  constexpr group table[group_count] = {
      {.threads = 1024,
       .groups_per_block = 1,
       .blocks_per_sm = 1,
       .speed_alone = 1.22F,
       .speed_per_sm = 1.14F},
      {.threads = 512,
       .groups_per_block = 1,
       .blocks_per_sm = 2,
       .speed_alone = 1.02F,
       .speed_per_sm = 1.34F},
      {.threads = 128,
       .groups_per_block = 1,
       .blocks_per_sm = 8,
       .speed_alone = 0.46F,
       .speed_per_sm = 1.73F},
      {.threads = 32,
       .groups_per_block = 2,
       .blocks_per_sm = 16,
       .speed_alone = 0.26F,
       .speed_per_sm = 3.0F},
  };
  return table[index];
}

/// A batch is not sorted if every chunk can have a group of this size or more at once.
inline constexpr std::uint32_t ample_threads = 512;

/// A chunk's cost, in input bytes. A capacity far above the input's size says little of the output.
CUDEC_HOST_DEVICE constexpr std::size_t work(std::size_t input_bytes,
                                             std::size_t capacity) noexcept {
  return input_bytes + detail::min(capacity / 4, 4 * input_bytes);
}

} // namespace cudec::detail::tuning
