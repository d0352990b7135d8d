// Writes one tile of output, a byte per lane and row.
//
// A byte whose source lies in its own tile is settled by pointer jumping, so overlapping matches
// need no special case.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/settle.hpp>
#include <cudec/detail/lz/tile_rows.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// A bit for each byte that starts a segment.
template <std::uint32_t Threads>
struct start_bitmap {
  static constexpr std::uint32_t bytes = 128 * Threads;

  alignas(4 * tile_rows) std::uint32_t starts[bytes / 32];
};

template <std::uint32_t Threads>
struct tile_storage : start_bitmap<Threads> {
  static constexpr std::uint32_t tile_bytes = tile_rows * Threads;

  std::uint16_t cells[tile_bytes];
};

/// A thread's view of a tile's cells. Each holds a byte, or a link to an earlier cell. Links are
/// scaled, ready to load from.
struct tile_cells {
  static constexpr std::uint32_t first_link = 256;
  static constexpr std::uint32_t cell_bytes = 2;

  std::uint16_t* cells;
  std::uint32_t first_place;

  CUDEC_DETAIL_INLINE static std::uint32_t link_to(std::uint32_t place) noexcept {
    return first_link + cell_bytes * place;
  }

  CUDEC_DETAIL_INLINE static bool has_link(const column& own) noexcept {
    std::uint32_t all = 0;
    CUDEC_DETAIL_UNROLL
    for (const std::uint32_t value : own) all |= value;
    return all >= first_link;
  }

  CUDEC_DETAIL_INLINE void share(const column& own) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      cells[first_place + 32 * row] = static_cast<std::uint16_t>(own[row]);
    }
  }

  CUDEC_DETAIL_INLINE void jump(column& own) const noexcept {
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(cells);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& value : own) {
      if (value >= first_link) {
        value = *reinterpret_cast<const std::uint16_t*>(bytes + value - first_link);
      }
    }
  }
};

/// The segments come from a `Sources`. It has their `slots`, and `distance(slot)` is below 2^31. A
/// source at place `from` of the tile at the address `tile` is `from` past `origins(tile)(distance,
/// from)`. If it has `literal(slot)`, that is the byte of a segment whose distance is 0. If each
/// byte is a segment, `slot_at(place)` may stand in for the marks.
template <class Group>
class tile_writer {
  using storage = tile_storage<Group::size>;

 public:
  /// The segments' byte 0 belongs at the address `origin`.
  CUDEC_DETAIL_INLINE tile_writer(Group group, storage& memory, std::uintptr_t origin) noexcept
      : group_{group}, memory_{memory}, origin_{origin}, rows_{group, memory.starts} {}

  /// How many segments start in the tiles written so far.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t segments() const noexcept {
    return rows_.segments();
  }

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
    const auto live = [&](std::uint32_t place) { return Whole || place - begin < end - begin; };

    column slots;
    std::uint32_t first_place = rows_.first_place();
    if constexpr (requires { sources.slot_at(0); }) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0; row < tile_rows; ++row) {
        const std::uint32_t place = first_place + 32 * row;
        slots[row] = live(place) ? sources.slot_at(tile + place) : 0;
      }
    } else {
      first_place += rows_.read(sources.slots, tile, slots);
    }
    const std::uintptr_t address = origin_ + tile;
    const auto origin_of = sources.origins(address);
    column cell;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      // The row's share of each sum is a constant, which costs no instruction.
      const auto ahead = static_cast<std::int32_t>(32 * row);
      const std::uint32_t distance = Sources::distance(slots[row]);
      const auto from = static_cast<std::int32_t>(first_place - distance);
      const bool is_live = live(rows_.first_place() + 32 * row);
      cell[row] = is_live ? tile_cells::link_to(first_place - distance + 32 * row) : 0;
      if constexpr (requires { Sources::literal(0); }) {
        if (distance == 0 && is_live) cell[row] = Sources::literal(slots[row]);
      }
      if (from < static_cast<std::int32_t>(begin) - ahead && is_live) {
        const std::uintptr_t origin = origin_of(distance, from + ahead);
        cell[row] = byte_at<Sources::global>(add_signed(origin, from))[ahead];
      }
    }

    settle(group_, tile_cells{memory_.cells, rows_.first_place()}, cell);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      if (live(rows_.first_place() + 32 * row)) {
        byte_at<Sources::global>(address + rows_.first_place())[32 * row] =
            static_cast<std::uint8_t>(cell[row]);
      }
    }
    group_.sync();
  }

  Group group_;
  storage& memory_;
  std::uintptr_t origin_;
  row_reader<Group> rows_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
