// The measured constants by which chunks get their groups. None affects a result.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/base/scheduling.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::tuning {

struct group {
  std::uint32_t threads;
  std::uint32_t groups_per_block;
  std::uint32_t blocks_per_sm;
};

inline constexpr std::uint32_t group_count = 4;

/// The groups that a batch chooses from, largest first.
CUDEC_HOST_DEVICE constexpr group group_at(bottleneck limit, std::uint32_t index) noexcept {
  constexpr group table[group_count] = {
      {.threads = 1024, .groups_per_block = 1, .blocks_per_sm = 1},
      {.threads = 512, .groups_per_block = 1, .blocks_per_sm = 2},
      {.threads = 128, .groups_per_block = 1, .blocks_per_sm = 8},
      {.threads = 32, .groups_per_block = 2, .blocks_per_sm = 16},
  };
  constexpr group of_tokens[group_count] = {
      table[0],
      table[1],
      {.threads = 64, .groups_per_block = 1, .blocks_per_sm = 16},
      {.threads = 32, .groups_per_block = 4, .blocks_per_sm = 9},
  };
  // Fewer blocks leave more shared memory for tables, since the driver reserves some for each.
  if (limit == bottleneck::lookups && index == group_count - 1)
    return {.threads = 32, .groups_per_block = 4, .blocks_per_sm = 8};
  return limit == bottleneck::tokens ? of_tokens[index] : table[index];
}

/// For `tokens`, the first group is several blocks: one for each so many bytes of input, up to so
/// many.
inline constexpr std::size_t bytes_per_member = 8192;
inline constexpr std::uint32_t most_members = 8;

/// Their kernel has two blocks for each multiprocessor, of which half run at once. Unless two of
/// those go to each chunk, a block does better alone.
CUDEC_HOST_DEVICE constexpr std::uint32_t member_blocks(std::uint32_t multiprocessors) noexcept {
  return 2 * multiprocessors;
}
inline constexpr std::uint32_t least_members = 4;

inline constexpr std::size_t most_shared_per_sm = std::size_t{228} << 10;

/// How many blocks of a group, with `shared_bytes` each, a multiprocessor runs at once.
CUDEC_HOST_DEVICE constexpr std::uint32_t resident_blocks(const group& tuned,
                                                          std::size_t shared_bytes,
                                                          std::size_t shared_per_sm) noexcept {
  constexpr std::size_t reserved = 1024; // for each block, by the driver
  const auto fit = static_cast<std::uint32_t>(shared_per_sm / (shared_bytes + reserved));
  return detail::min(tuned.blocks_per_sm, detail::max(fit, 1U));
}

struct speed {
  float alone;          ///< Of one group, with its multiprocessor to itself.
  float per_sm;         ///< Of a multiprocessor that is full of them.
  float start_work = 0; ///< What each chunk costs beyond its `work`, where that changes a choice.
};

/// The speed of `group_at(limit, index)` on an H100 or H200, in GB/s. Only the ratios matter.
CUDEC_HOST_DEVICE constexpr speed speed_at(bottleneck limit, std::uint32_t index) noexcept {
  constexpr speed of_lz4[group_count] = {
      {.alone = 1.22F, .per_sm = 1.14F},
      {.alone = 1.02F, .per_sm = 1.34F},
      {.alone = 0.46F, .per_sm = 1.73F},
      {.alone = 0.26F, .per_sm = 3.0F},
  };
  constexpr speed of_copy[group_count] = {
      {.alone = 30, .per_sm = 11.7F, .start_work = 30'000},
      {.alone = 21, .per_sm = 11, .start_work = 12'000},
      {.alone = 7.4F, .per_sm = 9.5F, .start_work = 1000},
      {.alone = 2.1F, .per_sm = 8.7F},
  };
  constexpr speed of_deflate[group_count] = {
      {.alone = 1.06F, .per_sm = 0.95F, .start_work = 35'000},
      {.alone = 0.96F, .per_sm = 1.22F, .start_work = 14'000},
      {.alone = 0.5F, .per_sm = 1.66F, .start_work = 1000},
      {.alone = 0.17F, .per_sm = 2.06F},
  };
  constexpr speed of_tokens[group_count] = {
      {.alone = 3.5F, .per_sm = 0.9F},
      of_lz4[1],
      {.alone = 0.46F, .per_sm = 2.8F},
      {.alone = 0.28F, .per_sm = 3.4F},
  };
  if (limit == bottleneck::tokens) return of_tokens[index];
  if (limit == bottleneck::lookups) return of_deflate[index];
  return limit == bottleneck::memory ? of_copy[index] : of_lz4[index];
}

/// The speed of one chunk that has up to so many blocks, over that of one that has the most.
CUDEC_HOST_DEVICE constexpr float speed_with(float members) noexcept {
  constexpr float of_one = 0.35F;
  constexpr float of_each = 0.065F;
  return members < least_members ? of_one : 1 - of_each * max(most_members - members, 0.0F);
}

/// A batch is not sorted if every chunk can have a group of this size or more at once.
inline constexpr std::uint32_t ample_threads = 512;

/// A head start is for a batch that fills the GPU with warps, up to this many times. In a longer
/// one, warps that pull their chunks gain more than the wait for scratch costs.
inline constexpr std::size_t most_head_start_waves = 8;

/// A chain whose encoder takes this much storage for a mere warp gets a group of this size.
inline constexpr std::size_t large_storage_bytes = std::size_t{24} << 10;
inline constexpr std::uint32_t large_storage_threads = 512;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::tuning
