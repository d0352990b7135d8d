// Several blocks at work on one chunk.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// What the blocks of such a group share. It begins as zeros, and every access to it is atomic.
struct CUDEC_DETAIL_MAY_ALIAS multi_block_state {
  static constexpr std::uint32_t draw_limit = 1U << 24;

  /// How many numbers have been drawn, plus `draw_limit` for each block that has left.
  std::uint32_t draws;
  std::uint32_t finished;
  std::uint64_t reached;

  /// Returns how many blocks have left, with this one. The last may reuse this memory.
  CUDEC_DETAIL_INLINE std::uint32_t leave() noexcept {
    return add_in_turn(draws, draw_limit) / draw_limit + 1;
  }
};

/// One block of several, as a group. The others make the same call, at any time or never: a block
/// waits only for work that a running one has drawn.
template <class Block>
struct multi_block_group : Block {
  multi_block_state* state;
};

/// Returns, after a barrier, once the block's first thread finds that `has_come()`.
template <class Block, class Test>
CUDEC_DETAIL_INLINE void await(Block group, Test has_come) noexcept {
  // The ballot shows the compiler that all lanes leave together.
  while (group.this_warp().ballot(group.sync_any(group.rank() == 0 && has_come())) == 0) {
  }
}

template <class Group>
inline constexpr bool is_multi_block = false;
template <class Block>
inline constexpr bool is_multi_block<multi_block_group<Block>> = true;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
