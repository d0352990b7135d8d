// Turns segments into the cells of one part, a tile at a time, with one block.
//
// A byte takes the cell of its source if that is in the part, as `lz/tile.hpp` takes a byte.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/lz/settle.hpp>
#include <cudec/detail/lz/tile_rows.hpp>
#include <cudec/detail/slicing/cells.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

template <class Group>
struct expand_storage {
  static constexpr std::uint32_t row_segments = 2 * Group::size;

  /// A tile clears the next one's, which saves a barrier.
  alignas(4 * lz::tile_rows) std::uint32_t starts[2][tile_bytes<Group> / 32];
  std::uint32_t slots[tile_bytes<Group> + row_segments];
  std::uint32_t cells[tile_bytes<Group>];
  scan_storage<Group> sums;
};

/// A thread's view of a tile's cells, for `lz::settle`.
struct tile_cells {
  std::uint32_t* cells;
  std::uint32_t first_place;
  std::uint32_t link_to_tile;
  std::uint32_t least_link; ///< Of those that stay in the tile.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_link(const lz::column& own) const noexcept {
    return highest_of(own) >= least_link;
  }

  CUDEC_DETAIL_INLINE void share(const lz::column& own) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row)
      cells[first_place + 32 * row] = own[row];
  }

  CUDEC_DETAIL_INLINE void jump(lz::column& own) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& value : own) {
      if (value >= least_link) value = cells[value - link_to_tile];
    }
  }
};

template <class Group>
class part_expander {
  using storage = expand_storage<Group>;

 public:
  CUDEC_DETAIL_INLINE part_expander(Group group, const span_cells& span, std::uint32_t part,
                                    storage& memory) noexcept
      : group_{group},
        memory_{memory},
        cells_{as_global(span.cells)},
        begin_{part * span.part_bytes},
        end_{span.end_of(part)} {}

  /// The `count` slices cover the span, which begins at `span_at`.
  template <class Slice>
  CUDEC_DETAIL_INLINE void run(const Slice* slices, std::uint32_t count,
                               std::uint64_t span_at) noexcept {
    clear_starts(0);
    const auto ends_before = [&](std::uint32_t index) {
      return slices[index].output_at + slices[index].bytes <= span_at + begin_;
    };
    slices += partition_point(group_, count, memory_.sums, ends_before);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = begin_; at < end_; ++slices) {
      const slice own = *slices;
      const auto skipped = static_cast<std::uint32_t>(span_at + at - own.output_at);
      const std::uint32_t stop = at + min(own.bytes - skipped, end_ - at);
      const segment* const segments = as_global(own.segments);
      cursor from{segments, own.count, as_global(own.literals), skipped - at};
      from.skip(partition_point(group_, skipped == 0 ? 0 : own.count, memory_.sums,
                                [&](std::uint32_t i) { return segments[i].end <= skipped; }));
      while (at < stop) at = write_tile(from, at, stop);
    }
    static_assert(warp_bytes <= Group::size);
    if (group_.rank() < (0 - end_) % warp_bytes) cells_[end_ + group_.rank()] = 0;
  }

 private:
  struct cursor {
    const segment* next; ///< It ends at the next byte, or after it.
    std::uint32_t left;
    const std::uint8_t* literals;
    std::uint32_t shift; ///< From a position in the span to one in the slice.

    CUDEC_DETAIL_INLINE void skip(std::uint32_t count) noexcept {
      next += count;
      left -= count;
    }
  };

  CUDEC_DETAIL_INLINE void clear_starts(std::uint32_t which) const noexcept {
    if (group_.rank() < tile_bytes<Group> / 32) memory_.starts[which][group_.rank()] = 0;
  }

  /// Fills the slots and starts of a tile's first `size` bytes. Ends with a barrier.
  CUDEC_DETAIL_INLINE void mark(const cursor& from, std::uint32_t tile,
                                std::uint32_t size) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = group_.rank();; first += storage::row_segments) {
      segment own[2] = {};
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 2; ++i) {
        own[i].end = tile + from.shift + size;
        if (first + i * Group::size < from.left) own[i] = from.next[first + i * Group::size];
      }
      if (const std::uint32_t ahead = first + storage::row_segments + group_.rank();
          ahead < from.left && group_.rank() % 2 == 0)
        prefetch(from.next + ahead);
      bool is_past = false;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 2; ++i) {
        const std::uint32_t place = own[i].end - from.shift - tile;
        memory_.slots[first + i * Group::size] = own[i].source;
        is_past = place >= size;
        if (!is_past) set_bits(memory_.starts[turn_][place / 32], 1U << place % 32);
      }
      if (group_.sync_any(is_past)) return;
    }
  }

  /// Writes cells from `at` on, up to `stop` at most, and returns where it got to. Ends with a
  /// barrier.
  CUDEC_DETAIL_INLINE std::uint32_t write_tile(cursor& from, std::uint32_t at,
                                               std::uint32_t stop) noexcept {
    const std::uint32_t tile = at / 32 * 32;
    stop = min(stop, tile + tile_bytes<Group>);
    mark(from, tile, stop - tile);
    lz::row_reader rows{group_, memory_.starts[turn_]};
    clear_starts(turn_ ^= 1);
    lz::column source;
    const std::uint32_t first = tile + rows.first_place() + rows.read(memory_.slots, 0, source);

    const std::uint32_t size = stop - at;
    const bool is_whole = size == tile_bytes<Group>;
    if (!is_whole) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
        if (first + 32 * row - at >= size) source[row] = 0;
      }
    }

    // A literal goes to another register than a cell does, or its load would wait for that one.
    lz::column cell;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
      const bool is_match =
          source[row] - segment::first_match < segment::first_run - segment::first_match;
      cell[row] = is_match ? first + 32 * row + link_to_span + segment::match(0) - source[row] : 0;
    }
    const std::uint32_t link_to_part = link_to_span + begin_;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& value : cell) {
      if (value - link_to_part < at - begin_) value = cells_[value - link_to_span];
    }
    if (group_.this_warp().ballot(highest_of(source) >= segment::first_run) != 0) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
        if (source[row] >= segment::first_run) {
          source[row] =
              from.literals[(source[row] + (from.shift + first) + 32 * row) % segment::run_limit];
        }
      }
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
      if (source[row] < segment::first_match) cell[row] = source[row];
    }

    lz::settle(
        group_,
        tile_cells{memory_.cells, rows.first_place(), link_to_span + tile, link_to_span + at},
        cell);
    std::uint32_t* const to = cells_ + first;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
      if (is_whole || first + 32 * row - at < size) to[32 * row] = cell[row];
    }
    from.skip(rows.segments());
    group_.sync();
    return stop;
  }

  Group group_;
  storage& memory_;
  std::uint32_t* cells_;
  std::uint32_t begin_;
  std::uint32_t end_;
  std::uint32_t turn_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
