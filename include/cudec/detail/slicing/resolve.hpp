// Follows the links between a span's parts, and writes its bytes.
//
// This is pointer jumping with no barrier: each value that a cell ever holds is a true one, so a
// thread may read it at any time. Blocks go through the tails of the parts in order, side by side.
// Most links thus meet a cell that is resolved, and the rest halve their way with each step. After
// that, a link from the rest of a part takes one step.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/tile_rows.hpp>
#include <cudec/detail/slicing/cells.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

/// Replaces each of a thread's cells by its byte, with a whole warp. `output` is where the span
/// begins. If it `Shares`, it stores each step in `own_cells`, as other threads may be doing.
template <bool Shares, class Warp>
CUDEC_DETAIL_INLINE void follow_links(
    Warp lanes, const std::uint32_t* cells, const std::uint8_t* output, lz::column& own,
    // NOLINTNEXTLINE(readability-non-const-parameter): if it `Shares`
    [[maybe_unused]] std::uint32_t* own_cells) noexcept {
  const auto step = [&](std::uint32_t least, auto load) {
    [[maybe_unused]] lz::column before;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
      before[row] = own[row];
      if (own[row] >= least) own[row] = load(own[row] - link_to_span);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
      if (Shares && own[row] != before[row]) post(own_cells[Warp::size * row], own[row]);
    }
  };
  // A row has one load in each step: a second to the same register would wait for the first.
  CUDEC_DETAIL_NO_UNROLL
  while (lanes.ballot(highest_of(own) >= link_to_span) != 0)
    step(link_to_span, [&](std::uint32_t at) { return Shares ? peek(cells[at]) : cells[at]; });
  if (lanes.ballot(highest_of(own) >= first_link) != 0) {
    step(first_link,
         [&](std::uint32_t at) -> std::uint32_t { return output[static_cast<std::int32_t>(at)]; });
  }
}

/// Writes the tiles that begin at `tile_at(0)`, `tile_at(1)` and so on, as far as they lie before
/// `end`.
template <bool Shares, class Group, class TileAt>
CUDEC_DETAIL_INLINE void write_tiles(Group group, const span_cells& span, std::uint8_t* output,
                                     std::uint32_t end, TileAt tile_at) noexcept {
  const auto lanes = group.this_warp();
  const std::uint32_t of_warp = group.warp_index() * warp_bytes;
  std::uint32_t* const cells = as_global(span.cells);
  lz::column next = {};
  const auto load = [&](std::uint32_t first) {
    const std::uint32_t* const from = cells + (first + lanes.rank());
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) next[row] = from[warp::size * row];
  };
  std::uint32_t first = tile_at(0) + of_warp;
  if (first < end) load(first);
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t turn = 1; first < end; ++turn) {
    const std::uint32_t at = first + lanes.rank();
    lz::column own;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) own[row] = next[row];
    first = tile_at(turn) + of_warp;
    if (first < end) load(first);
    follow_links<Shares>(lanes, cells, output, own, cells + at);
    std::uint8_t* const to = output + at;
    const std::uint32_t left = end - min(at, end);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0; row < lz::tile_rows; ++row) {
      if (warp::size * row < left) to[warp::size * row] = static_cast<std::uint8_t>(own[row]);
    }
  }
}

/// One of as many equal shares of all tails as there are parts.
template <class Group>
CUDEC_DETAIL_INLINE void write_tails(Group group, const span_cells& span, std::uint8_t* output,
                                     std::uint32_t share) noexcept {
  const std::uint32_t tiles = span.tail_bytes / tile_bytes<Group>;
  const std::uint32_t head_bytes = span.part_bytes - span.tail_bytes;
  write_tiles<true>(group, span, output, span.bytes,
                    [&, shares = span.parts()](std::uint32_t turn) {
                      const std::uint32_t tile = share + turn * shares;
                      return tile * tile_bytes<Group> + (tile / tiles + 1) * head_bytes;
                    });
}

/// A share of the rest of a part, once the tails are written.
template <class Group>
CUDEC_DETAIL_INLINE void write_head(Group group, const span_cells& span, std::uint8_t* output,
                                    std::uint32_t item) noexcept {
  const std::uint32_t begin = item / span.head_shares * span.part_bytes;
  const std::uint32_t tiles = (span.part_bytes - span.tail_bytes) / tile_bytes<Group>;
  const auto start_of = [&](std::uint32_t share) {
    return begin + share * tiles / span.head_shares * tile_bytes<Group>;
  };
  const std::uint32_t first = start_of(item % span.head_shares);
  write_tiles<false>(group, span, output, min(start_of(item % span.head_shares + 1), span.bytes),
                     [&](std::uint32_t turn) { return first + turn * tile_bytes<Group>; });
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
