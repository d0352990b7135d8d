// Pointer jumping, for the bytes of a tile whose sources lie in that same tile.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// Follows each of a thread's cells that is a link to the end of its chain.
///
/// `cells.has_link(own)` tells whether any is one, `cells.share(own)` stores them where links lead,
/// and `cells.jump(own)` follows each link one step. Cells are read and written in separate phases,
/// and each round at least halves the longest chain.
template <class Group, class Cells, class Own>
CUDEC_DETAIL_INLINE void settle(Group group, const Cells& cells, Own& own) noexcept {
  if constexpr (Group::size == 32) {
    while (group.sync_any(cells.has_link(own))) {
      cells.share(own);
      group.sync();
      cells.jump(own);
    }
  } else {
    // A block's barriers are dear, so it jumps several times between them.
    constexpr std::uint32_t jumps = 3;
    const auto warp = group.this_warp();
    cells.share(own);
    group.sync();
    for (bool open = warp.ballot(cells.has_link(own)) != 0;;) {
      const bool changes = open;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; open && i < jumps; ++i) {
        cells.jump(own);
        open = warp.ballot(cells.has_link(own)) != 0;
      }
      if (!group.sync_any(open)) return;
      if (changes) cells.share(own);
      group.sync();
    }
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
