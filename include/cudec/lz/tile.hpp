// Writes one tile of output, a byte per lane and row.
//
// A segment is a run of output bytes that all lie one distance past their sources. Given a slot per
// segment and a bit per byte that starts one, a lane finds its byte's source by counting bits. A
// byte whose source lies in its own tile is settled by pointer jumping, so overlapping matches need
// no special case.
#pragma once

#include <cstdint>
#include <cuda/std/bit>
#include <cudec/core/config.hpp>
#include <cudec/group/memory.hpp>

namespace cudec::detail::lz {

template <std::uint32_t Threads>
struct tile_storage {
  /// Loads that each lane has in flight. The gather mostly waits for them.
  static constexpr std::uint32_t rows = 8;
  static constexpr std::uint32_t tile_bytes = rows * Threads;
  static constexpr std::uint32_t bytes = 128 * Threads;

  alignas(4 * rows) std::uint32_t starts[bytes / 32];
  std::uint16_t cells[tile_bytes];
};

/// Each warp of the group takes `rows` consecutive rows of 32 bytes.
///
/// The segments come from a `Sources`. Its `slots[n]` belongs to the bytes with n starts at or
/// before them, `distance(slot)` is theirs, and `load(address, distance, ahead)` reads the source
/// of the byte at `address + ahead`. If it has `literal(slot)`, that is the byte of a segment whose
/// distance is 0.
template <class Group>
class tile_writer {
  using storage = tile_storage<Group::size>;
  static constexpr std::uint32_t rows = storage::rows;
  static constexpr std::uint32_t warps = Group::size / 32;

 public:
  /// The segments' byte 0 belongs at the address `origin`.
  CUDEC_DETAIL_INLINE tile_writer(Group group, storage& memory, std::uintptr_t origin) noexcept
      : group_{group},
        memory_{memory},
        origin_{origin},
        warp_{group.warp_index()},
        first_place_{32 * rows * warp_ + group.this_warp().rank()} {}

  /// How many segments start in the tiles written so far.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t segments() const noexcept { return segments_; }

  /// Writes the bytes from `begin`, which is in the first tile, up to `end`. Ends with a barrier.
  template <class Sources>
  CUDEC_DETAIL_INLINE void write(const Sources& sources, std::uint32_t begin,
                                 std::uint32_t end) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t tile = 0; tile < end; tile += storage::tile_bytes, begin = 0) {
      if (begin != 0 || end - tile < storage::tile_bytes) {
        write_tile<false>(sources, tile, begin, end - tile);
      } else {
        write_tile<true>(sources, tile, 0, storage::tile_bytes);
      }
    }
  }

 private:
  /// Writes places [begin, end) of the next tile, which is at `tile`, and ends with a barrier.
  /// `Whole` promises that those are all of it, and `Sources::global` that it is in global memory.
  template <bool Whole, class Sources>
  CUDEC_DETAIL_INLINE void write_tile(const Sources& sources, std::uint32_t tile,
                                      std::uint32_t begin, std::uint32_t end) noexcept {
    const std::uint32_t up_to_lane = 0xffff'ffff >> (31 - group_.this_warp().rank());
    const std::uintptr_t column = origin_ + tile + first_place_;
    const auto live = [&](std::uint32_t place) { return Whole || place - begin < end - begin; };

    std::uint32_t slot = first_slot(tile);
    const words<rows> starts = starts_of(tile, warp_);
    typename Sources::slot segment[rows];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      segment[row] = sources.slots[slot + count(starts.at[row] & up_to_lane)];
      slot += count(starts.at[row]);
    }
    // A zero that holds every load back until the last slot is here. Otherwise a wait for a
    // slot may share a scoreboard with a load, and the tile takes two trips to memory.
    const std::uint32_t zero = static_cast<std::uint32_t>(segment[rows - 1]) & slot >> 31;
    std::uint32_t cell[rows];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      const std::uint32_t place = (first_place_ | zero) + 32 * row;
      const auto distance = Sources::distance(segment[row]);
      const std::uint32_t back = cell_bytes * static_cast<std::uint32_t>(distance);
      const bool is_written = distance > place - begin;
      cell[row] = live(place) ? link_to(place) - back : 0;
      if constexpr (requires { Sources::literal(0); }) {
        if (distance == 0 && live(place)) cell[row] = Sources::literal(segment[row]);
      }
      if (is_written && live(place)) cell[row] = sources.load(column, distance, 32 * row);
    }
    if constexpr (warps == 1) segments_ = slot;

    settle(cell);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      if (live(first_place_ + 32 * row)) {
        byte_at<Sources::global>(column)[32 * row] = static_cast<std::uint8_t>(cell[row]);
      }
    }
    group_.sync();
  }

  // A cell holds a byte, or a link to an earlier cell. Links are scaled, ready to load from.
  static constexpr std::uint32_t first_link = 256;
  static constexpr std::uint32_t cell_bytes = 2;

  CUDEC_DETAIL_INLINE static std::uint32_t link_to(std::uint32_t place) noexcept {
    return first_link + cell_bytes * place;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t count(std::uint32_t bits) noexcept {
    return static_cast<std::uint32_t>(cuda::std::popcount(bits));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE words<rows> starts_of(std::uint32_t tile,
                                                          std::uint32_t warp) const noexcept {
    return load_words<rows>(memory_.starts + (tile / (32 * rows) + warp) * rows);
  }

  /// The number of starts before this warp's rows. In a block, also counts the whole tile's.
  CUDEC_DETAIL_INLINE std::uint32_t first_slot(std::uint32_t tile) noexcept {
    const std::uint32_t before_tile = segments_;
    if constexpr (warps == 1) {
      return before_tile;
    } else {
      const auto warp = group_.this_warp();
      std::uint32_t in_warp = 0; // lane i counts for warp i
      if (warp.rank() < warps) {
        const words<rows> starts = starts_of(tile, warp.rank());
        CUDEC_DETAIL_UNROLL
        for (const std::uint32_t bits : starts.at) in_warp += count(bits);
      }
      segments_ += warp.sum(in_warp);
      return before_tile + warp.sum(warp.rank() < warp_ ? in_warp : 0);
    }
  }

  /// Replaces each link by the byte that it leads to. Cells are read and written in separate
  /// phases, and each round at least halves the longest chain.
  CUDEC_DETAIL_INLINE void settle(std::uint32_t (&cell)[rows]) noexcept {
    if constexpr (warps == 1) {
      while (group_.sync_any(has_link(cell))) {
        share(cell);
        group_.sync();
        jump(cell);
      }
    } else {
      // A block's barriers are dear, so it jumps several times between them.
      constexpr std::uint32_t jumps = 3;
      const auto warp = group_.this_warp();
      share(cell);
      group_.sync();
      for (bool open = warp.ballot(has_link(cell)) != 0;;) {
        const bool changes = open;
        CUDEC_DETAIL_NO_UNROLL
        for (std::uint32_t i = 0; open && i < jumps; ++i) {
          jump(cell);
          open = warp.ballot(has_link(cell)) != 0;
        }
        if (!group_.sync_any(open)) return;
        if (changes) share(cell);
        group_.sync();
      }
    }
  }

  CUDEC_DETAIL_INLINE static bool has_link(const std::uint32_t (&cell)[rows]) noexcept {
    std::uint32_t all = 0;
    CUDEC_DETAIL_UNROLL
    for (const std::uint32_t value : cell) all |= value;
    return all >= first_link;
  }

  CUDEC_DETAIL_INLINE void share(const std::uint32_t (&cell)[rows]) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < rows; ++row) {
      memory_.cells[first_place_ + 32 * row] = static_cast<std::uint16_t>(cell[row]);
    }
  }

  CUDEC_DETAIL_INLINE void jump(std::uint32_t (&cell)[rows]) const noexcept {
    const auto* const cells = reinterpret_cast<const std::uint8_t*>(memory_.cells);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& value : cell) {
      if (value >= first_link) {
        value = *reinterpret_cast<const std::uint16_t*>(cells + value - first_link);
      }
    }
  }

  Group group_;
  storage& memory_;
  std::uintptr_t origin_;
  std::uint32_t warp_;
  std::uint32_t first_place_; // this thread's byte of its first row
  std::uint32_t segments_ = 0;
};

} // namespace cudec::detail::lz
