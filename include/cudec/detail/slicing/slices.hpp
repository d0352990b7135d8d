// What a format tells the team of blocks that decodes one long stream.
//
// A round takes the next stretch of the input, in slices. A slicer finds the tokens of them all at
// once, and lists each slice as segments. The team then writes those, whatever the format.
//
// It only ever finds out that a stream is valid so far. At anything else it stops, and leaves the
// naming of errors to the sequential reader.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/checksum/running.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

/// Of each block of a team.
inline constexpr std::uint32_t threads = 256;

/// One or more bytes of output, up to `end`. Positions count from their slice's first byte.
struct alignas(8) segment {
  /// A `source` below this is a byte, which fills the segment.
  static constexpr std::uint32_t first_match = 256;
  static constexpr std::uint32_t farthest = 1U << 31;

  /// From here on it is a run of the slice's `literals`, of which there are fewer than `run_limit`.
  static constexpr std::uint32_t first_run = 0xc000'0000;
  static constexpr std::uint32_t run_limit = 0 - first_run;

  std::uint32_t end;
  std::uint32_t source;

  /// `distance` is from 1 to `farthest`.
  CUDEC_DETAIL_INLINE static constexpr std::uint32_t match(std::uint32_t distance) noexcept {
    return distance + (first_match - 1);
  }

  /// For a segment that begins at `start`, with the literal at `offset`.
  CUDEC_DETAIL_INLINE static constexpr std::uint32_t run(std::uint32_t offset,
                                                         std::uint32_t start) noexcept {
    return first_run | (offset - start);
  }
};

/// How far before its slice a match at `start` reaches.
CUDEC_DETAIL_INLINE constexpr std::uint32_t reach_of(std::uint32_t distance,
                                                     std::uint32_t start) noexcept {
  return distance - min(distance, start);
}

struct slice {
  segment* segments;
  const std::uint8_t* literals;
  std::uint64_t output_at; ///< The team sets it.
  std::uint32_t count;
  std::uint32_t bytes;
  std::uint32_t reach;
};

/// The body of a stream, or the rest of one.
struct stream {
  const_byte_span input;
  std::uint8_t* output = nullptr; ///< Null if only the size is wanted.
  std::uint64_t capacity = 0;
  std::uint64_t history = 0; ///< The bytes before `output` that matches may take.
  running_checksum checksum = {};

  std::uint64_t produced = 0;
  bool has_ended = false;
};

template <class Slicer>
struct task : stream {
  typename Slicer::state state = {};
};

/// What a slicer works with. All is in global memory.
template <class Slicer>
struct workbench {
  task<Slicer>& job;
  typename Slicer::round& round;  ///< It begins as zeros.
  typename Slicer::slice* slices; ///< `Slicer::slices_per_block` for each block.
  byte_span pool;
  std::uint32_t blocks;
};

/// Either `items` are to be run, or else `count` slices from `first` on are ready, and valid.
struct next_step {
  std::uint32_t items = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// A whole block calls `advance`, when none of its items is running, and `run` for one item. Both
/// may take their `storage<Group>` for free, and need not end with a barrier. `advance` changes a
/// copy of the round, which is then stored.
///
/// One thread calls `commit` with the number of ready slices that are taken. It moves the `state`
/// past them, and returns whether another round may get further.
///
/// `pool_share` is the percentage of the scratch that suits it, and `sums` the checksums that its
/// streams may have. Matches seldom reach further than its `usual_window`, which is whole tiles.
template <class Slicer>
concept slicer = std::derived_from<typename Slicer::slice, slice> &&
                 requires(const workbench<Slicer>& bench, std::uint32_t taken) {
                   { Slicer::commit(bench, taken) } -> std::same_as<bool>;
                   { Slicer::slices_per_block + Slicer::pool_share } -> std::same_as<std::uint32_t>;
                   { Slicer::usual_window } -> std::convertible_to<std::uint32_t>;
                   { Slicer::sums } -> std::convertible_to<checksum_family>;
                 };

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
