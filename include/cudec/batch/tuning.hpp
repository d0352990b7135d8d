// The measured constants that scheduling goes by. None affects a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

namespace cudec {
struct copy;
struct deflate;
struct gzip;
struct zlib;
} // namespace cudec

namespace cudec::detail::tuning {

/// What limits a codec's speed. Small groups spend the fewest instructions, and large ones make
/// the best use of memory. On table lookups, a large group wastes less than on other instructions.
/// `tokens` is for decoding a bare LZ stream, which has groups of its own.
enum class bottleneck : std::uint8_t { instructions, memory, lookups, tokens };

template <class Codec>
inline constexpr bottleneck bottleneck_of = bottleneck::instructions;
template <>
inline constexpr bottleneck bottleneck_of<copy> = bottleneck::memory;
template <>
inline constexpr bottleneck bottleneck_of<cudec::deflate> = bottleneck::lookups;
template <>
inline constexpr bottleneck bottleneck_of<cudec::gzip> = bottleneck::lookups;
template <>
inline constexpr bottleneck bottleneck_of<cudec::zlib> = bottleneck::lookups;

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
  return limit == bottleneck::tokens ? of_tokens[index] : table[index];
}

/// For `tokens`, the first group is a crew: a block for each so many bytes of input, up to so many.
inline constexpr std::uint32_t crew_threads = group_at(bottleneck::tokens, 0).threads;
inline constexpr std::size_t crew_member_bytes = 8 * crew_threads;
inline constexpr std::uint32_t most_crew_blocks = 8;

/// Half of a kernel's crew blocks run at once. Unless two of those go to each chunk, a block does
/// better alone.
inline constexpr std::uint32_t least_crew_share = 4;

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

/// A batch is not sorted if every chunk can have a group of this size or more at once.
inline constexpr std::uint32_t ample_threads = 512;

/// A head start is for a batch that fills the GPU with warps, up to this many times. In a longer
/// one, warps that pull their chunks gain more than the wait for scratch costs.
inline constexpr std::size_t most_head_start_waves = 8;

/// Its chunks have up to the first times the mean work. The mean is at least the second times the
/// mean step from one chunk to the next.
inline constexpr std::uint32_t most_over_mean = 2;
inline constexpr std::uint32_t mean_over_step = 8;

/// A block that copies stored chunks.
struct stored_block {
  std::uint32_t threads;
  std::uint32_t blocks_per_sm;
  std::uint32_t prefetch_bytes; ///< Of a chunk, before its headers are read.
};

/// Few enough blocks that a checksum finds their output in the L2 cache.
template <class Codec>
inline constexpr stored_block stored_block_of{512, 2, 64 << 10};
/// It sums as it copies. Many small blocks hide the serial end of each CRC.
template <>
inline constexpr stored_block stored_block_of<cudec::gzip>{128, 10, 2 << 10};

/// Such a block looks at one chunk, or at up to a warp's worth where that still leaves this many.
inline constexpr std::size_t ample_stored_blocks = 16384;

/// A smaller chunk would leave most of such a block idle.
inline constexpr std::size_t least_stored_bytes = 16384;

/// Many groups with small chunks would wait on one counter, so they deal the chunks among several.
inline constexpr std::uint32_t many_groups = 2048;
inline constexpr std::uint32_t pull_counters = 8;

/// A pool of scratch is no larger than this, unless one chunk needs more, and has no more slots.
inline constexpr std::size_t pool_limit = std::size_t{512} << 20;
inline constexpr std::size_t most_slots = 4096;

/// A block that takes bundles of chunks has this many threads, or a half or a quarter of them. The
/// smallest fits in every GPU's shared memory.
inline constexpr std::uint32_t bundle_threads_per_sm = 1024;
inline constexpr std::uint32_t fewest_bundle_threads = 256;

/// The largest block that lets every chunk have its own does best, and else one of 512 on full
/// bundles. In between, a block writes one chunk after another, and small ones wait less.
constexpr std::uint32_t bundle_threads(std::size_t chunks, std::size_t multiprocessors) noexcept {
  if (chunks <= multiprocessors) return 1024;
  return chunks <= 2 * multiprocessors || chunks > 12 * multiprocessors ? 512 : 256;
}

/// Their pool has this much scratch for each warp, of at most this many.
inline constexpr std::size_t bundle_warp_scratch = std::size_t{72} << 10;
inline constexpr std::size_t most_bundle_warps = 4608;

/// Mapping a MiB takes about a microsecond, which a short batch would notice. So the pool has no
/// more than the first, and the second for each chunk.
inline constexpr std::size_t bundle_pool_base = std::size_t{64} << 20;
inline constexpr std::size_t bundle_pool_growth = std::size_t{256} << 10;

/// The warps in a block that decodes pieces, each with `storage_bytes`.
constexpr std::uint32_t spread_block_warps(std::size_t storage_bytes) noexcept {
  if (storage_bytes <= 4096) return 4;
  return storage_bytes <= 12288 ? 2 : 1;
}

/// About how many warps each multiprocessor gets in all. More of them end closer together, but each
/// takes time to start.
constexpr std::size_t spread_warps(std::size_t storage_bytes) noexcept {
  return 16 * min<std::size_t>(32, (200 << 10) / storage_bytes + 1);
}

inline constexpr std::uint32_t relay_threads = 256;

/// The blocks that encode pieces, by the size of their hash table. What they leave of shared memory
/// caches their input.
CUDEC_HOST_DEVICE constexpr std::uint32_t relay_blocks_per_sm(std::uint32_t table_bits) noexcept {
  return table_bits <= 12 ? 4 : 3;
}

constexpr std::size_t relay_blocks(std::uint32_t table_bits) noexcept {
  return std::size_t{144} * relay_blocks_per_sm(table_bits);
}

inline constexpr std::size_t most_relay_blocks = relay_blocks(0);

/// `pack` divides its bytes among this many warps, in multiples of this many.
inline constexpr std::size_t pack_warps = 16384;
inline constexpr std::size_t pack_unit = 4096;

/// A chain whose encoder takes this much storage for a mere warp gets a group of this size.
inline constexpr std::size_t large_storage_bytes = std::size_t{24} << 10;
inline constexpr std::uint32_t large_storage_threads = 512;

/// A `stream_decoder` has this many waves in flight. A wave is full once this many bytes cross the
/// bus, if it has enough chunks to occupy the GPU, and else at the larger size.
inline constexpr std::size_t stream_lanes = 4;
inline constexpr std::size_t wave_bytes = std::size_t{16} << 20;
inline constexpr std::size_t wave_chunks = 128;
inline constexpr std::size_t most_wave_bytes = std::size_t{256} << 20;

/// A chunk or a run of this size repays a copy call of its own. The rest cross the bus in one
/// kernel, which keeps to a few multiprocessors and leaves the others to decode.
inline constexpr std::size_t lone_copy_bytes = std::size_t{1} << 20;
inline constexpr std::uint32_t transfer_blocks = 16;
inline constexpr std::uint32_t transfer_threads = 1024;
inline constexpr std::uint32_t transfer_team = 128;

/// A chunk's cost, in input bytes. A capacity far above the input's size says little of the output.
CUDEC_HOST_DEVICE constexpr std::size_t work(std::size_t input_bytes,
                                             std::size_t capacity) noexcept {
  return input_bytes + detail::min(capacity / 4, 4 * input_bytes);
}

} // namespace cudec::detail::tuning
