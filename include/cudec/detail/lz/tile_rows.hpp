// Finds the segment of each byte of a tile.
//
// A segment is a run of output bytes that all lie one distance past their sources. Given a slot per
// segment and a bit per byte that starts one, a lane finds its byte's slot by counting bits.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// Each warp takes this many consecutive rows of 32 bytes of a tile. So many loads are in flight
/// for each lane, and the gather mostly waits for them.
inline constexpr std::uint32_t tile_rows = 8;

/// What a thread holds of a tile: a word for each of its rows.
using column = std::uint32_t[tile_rows];

template <std::size_t Count>
CUDEC_DETAIL_INLINE std::uint32_t count_starts(const words<Count>& bitmap) noexcept {
  std::uint32_t count = 0;
  CUDEC_DETAIL_UNROLL
  for (const std::uint32_t bits : bitmap.at)
    count += static_cast<std::uint32_t>(bit::popcount(bits));
  return count;
}

/// Goes through tiles in order. Slot n belongs to the bytes with n starts at or before them.
template <class Group>
class row_reader {
  static constexpr std::uint32_t warps = Group::size / 32;

 public:
  static constexpr std::uint32_t tile_bytes = tile_rows * Group::size;

  CUDEC_DETAIL_INLINE row_reader(Group group, const std::uint32_t* starts) noexcept
      : group_{group},
        starts_{starts},
        warp_{group.warp_index()},
        first_place_{32 * tile_rows * warp_ + group.this_warp().rank()} {}

  /// Where in a tile this thread's byte of its first row is.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t first_place() const noexcept {
    return first_place_;
  }

  /// How many segments start in the tiles read so far.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t segments() const noexcept { return segments_; }

  /// Loads this thread's slots of the next tile, which is at `tile`. Returns 0, but only once they
  /// are all here, for the caller to add to its addresses. Otherwise a wait for a slot may share a
  /// scoreboard with a load, and the tile takes two trips to memory.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t read(const std::uint32_t* slots,
                                                       std::uint32_t tile, column& own) noexcept {
    const std::uint32_t up_to_lane = 0xffff'ffff >> (31 - group_.this_warp().rank());
    constexpr std::uint32_t slot_bytes = sizeof(*slots);
    std::uint32_t before = slot_bytes * first_slot(tile);
    const words<tile_rows> starts = starts_of(tile, warp_);
    std::uint32_t all = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      const std::uint32_t at = opaque(before + slot_bytes * count(starts.at[row] & up_to_lane));
      own[row] = load_words<1>(reinterpret_cast<const std::uint8_t*>(slots) + at).at[0];
      all |= own[row];
      before = opaque(before + slot_bytes * count(starts.at[row]));
    }
    if constexpr (warps == 1) segments_ = before / slot_bytes;
    return all & before >> 31;
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint32_t count(std::uint32_t bits) noexcept {
    return static_cast<std::uint32_t>(bit::popcount(bits));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE words<tile_rows> starts_of(std::uint32_t tile,
                                                               std::uint32_t warp) const noexcept {
    return load_words<tile_rows>(starts_ + (tile / (32 * tile_rows) + warp) * tile_rows);
  }

  /// The number of starts before this warp's rows. In a block, also counts the whole tile's.
  CUDEC_DETAIL_INLINE std::uint32_t first_slot(std::uint32_t tile) noexcept {
    const std::uint32_t before_tile = segments_;
    if constexpr (warps == 1) {
      return before_tile;
    } else {
      const auto warp = group_.this_warp();
      std::uint32_t in_warp = 0; // lane i counts for warp i
      if (warp.rank() < warps) in_warp = count_starts(starts_of(tile, warp.rank()));
      segments_ += warp.sum(in_warp);
      return before_tile + warp.sum(warp.rank() < warp_ ? in_warp : 0);
    }
  }

  Group group_;
  const std::uint32_t* starts_;
  std::uint32_t warp_;
  std::uint32_t first_place_;
  std::uint32_t segments_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
