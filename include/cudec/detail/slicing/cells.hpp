// A span of the output, as a cell for each byte. A cell is the byte itself, or a link to an earlier
// one that is equal.
//
// The span is cut into a part for each block. `expand.hpp` leaves only links that leave their part,
// and `resolve.hpp` follows those.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/lz/tile_rows.hpp>
#include <cudec/detail/slicing/slices.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

inline constexpr std::uint32_t first_link = 256;

/// The link to the span's first byte. Lower ones lead to output that is already written.
inline constexpr std::uint32_t link_to_span = first_link + segment::farthest;

/// What a block takes at once: a cell for each thread and row.
template <class Group>
inline constexpr std::uint32_t tile_bytes = lz::tile_rows * Group::size;

/// What a warp takes of that. Zeros fill a span's last.
inline constexpr std::uint32_t warp_bytes = tile_bytes<warp>;

CUDEC_DETAIL_INLINE std::uint32_t highest_of(const lz::column& cells) noexcept {
  std::uint32_t most = 0;
  CUDEC_DETAIL_UNROLL
  for (const std::uint32_t value : cells) most = max(most, value);
  return most;
}

struct span_cells {
  std::uint32_t* cells;
  std::uint64_t output_at;
  std::uint32_t bytes;
  std::uint32_t part_bytes; ///< Whole tiles.
  std::uint32_t
      tail_bytes; ///< The end of a part that later ones are likely to link to. Whole tiles.
  std::uint32_t head_shares; ///< How many items the rest of a part is, if it has any.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t parts() const noexcept {
    return (bytes - 1) / part_bytes + 1;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t end_of(std::uint32_t part) const noexcept {
    return min(bytes, (part + 1) * part_bytes);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
