// Works out some tiles of output before the bytes that precede them are there.
//
// Each byte is traced back, as in `tile.hpp`, until it is a literal or lies before these tiles.
// Once the earlier output is there, one load per byte finishes the work.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/queue.hpp>
#include <cudec/detail/lz/settle.hpp>
#include <cudec/detail/lz/sources.hpp>
#include <cudec/detail/lz/tile_rows.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

template <std::uint32_t Threads>
struct deferred_storage {
  static constexpr std::uint32_t bytes = 5 * tile_rows * Threads;

  std::uint32_t cells[bytes];
};

/// Takes a queue's bytes, which go to global memory, some tiles at a time. A cell holds a byte, or
/// `first_position` plus the position in the output of a byte that equals it.
template <class Group>
class deferred_tiles {
  using storage = deferred_storage<Group::size>;
  static constexpr std::uint32_t tile_bytes = row_reader<Group>::tile_bytes;
  static constexpr std::uint32_t first_position = 256;

 public:
  template <class Queue>
  CUDEC_DETAIL_INLINE deferred_tiles(Group group, std::uint8_t* output, portion bytes,
                                     const source_map& map, const Queue& queue,
                                     storage& memory) noexcept
      : group_{group},
        rows_{group, queue.tiles.starts},
        distances_{queue.distances},
        map_{map},
        output_{output},
        bytes_{bytes},
        origin_{static_cast<std::uint32_t>(bytes.origin - address_of(output))},
        memory_{memory} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_done() const noexcept { return from_ >= bytes_.end; }

  /// Reads only the queue and the literals.
  CUDEC_DETAIL_INLINE void trace() noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t tile = from_; tile < end(); tile += tile_bytes) {
      if (tile < bytes_.begin || bytes_.end - tile < tile_bytes) {
        trace_tile<false>(tile);
      } else {
        trace_tile<true>(tile);
      }
    }
  }

  /// Writes what was traced, and moves to the next tiles. All earlier output must be visible. Ends
  /// with a barrier.
  CUDEC_DETAIL_INLINE void write() noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t tile = from_; tile < end(); tile += tile_bytes) {
      if (tile < bytes_.begin || bytes_.end - tile < tile_bytes) {
        write_tile<false>(tile + rows_.first_place());
      } else {
        write_tile<true>(tile + rows_.first_place());
      }
    }
    from_ += storage::bytes;
    group_.sync();
  }

 private:
  /// A thread's view of the cells, for `settle`.
  struct links {
    std::uint32_t* cells;
    std::uint32_t own;        ///< The index of its first.
    std::uint32_t first_cell; ///< What a link to cell 0 holds.
    std::uint32_t first_link;

    [[nodiscard]] CUDEC_DETAIL_INLINE bool has_link(const column& values) const noexcept {
      std::uint32_t highest = 0;
      CUDEC_DETAIL_UNROLL
      for (const std::uint32_t value : values) highest = detail::max(highest, value);
      return highest >= first_link;
    }

    CUDEC_DETAIL_INLINE void share(const column& values) const noexcept {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0; row < tile_rows; ++row) cells[own + 32 * row] = values[row];
    }

    CUDEC_DETAIL_INLINE void jump(column& values) const noexcept {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t& value : values) {
        if (value >= first_link) value = cells[value - first_cell];
      }
    }
  };

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t end() const noexcept {
    return detail::min(bytes_.end, from_ + storage::bytes);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_live(std::uint32_t place) const noexcept {
    return place - bytes_.begin < bytes_.end - bytes_.begin;
  }

  template <bool Whole>
  CUDEC_DETAIL_INLINE void trace_tile(std::uint32_t tile) noexcept {
    column distances;
    const std::uint32_t first =
        tile + (rows_.first_place() | rows_.read(distances_, tile, distances));
    const auto origin_of = map_.origins<false>(bytes_.origin);
    column values;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      const bool live = Whole || is_live(first + 32 * row);
      const std::uint32_t position = origin_ + first + 32 * row;
      values[row] = live ? first_position + position - distances[row] : 0;
      if (live && distances[row] >= source_map::in_dictionary) {
        const auto from = static_cast<std::int32_t>(first - distances[row]);
        values[row] = byte_at<true>(add_signed(origin_of(distances[row], from), from))[32 * row];
      }
    }
    const std::uint32_t first_cell = first_position + origin_ + from_;
    const links cells{memory_.cells, tile - from_ + rows_.first_place(), first_cell,
                      first_cell + (from_ == 0 ? bytes_.begin : 0)};
    settle(group_, cells, values);
    cells.share(values);
  }

  template <bool Whole>
  CUDEC_DETAIL_INLINE void write_tile(std::uint32_t first) noexcept {
    column values;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      values[row] = memory_.cells[first - from_ + 32 * row];
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& value : values) {
      if (value >= first_position) {
        value = *byte_at<true>(address_of(output_) - first_position + value);
      }
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < tile_rows; ++row) {
      if (Whole || is_live(first + 32 * row)) {
        byte_at<true>(bytes_.origin + first)[32 * row] = static_cast<std::uint8_t>(values[row]);
      }
    }
  }

  Group group_;
  row_reader<Group> rows_;
  const std::uint32_t* distances_;
  source_map map_;
  std::uint8_t* output_;
  portion bytes_;
  std::uint32_t origin_;   // the position of the queue's byte 0, which may wrap below 0
  std::uint32_t from_ = 0; // the queue's byte in cell 0
  storage& memory_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
