// Several blocks at work on one chunk.
#pragma once

#include <cstdint>
#include <cudec/group/signals.hpp>

namespace cudec::detail {

/// What the blocks of a crew share. It begins as zeros, and every access to it is atomic.
struct [[gnu::may_alias]] crew_board {
  static constexpr std::uint32_t draw_limit = 1U << 24;

  /// How many numbers have been drawn, plus `draw_limit` for each block that has left.
  std::uint32_t draws;
  std::uint32_t finished;
  std::uint64_t reached;

#ifdef __CUDACC__
  /// Returns how many blocks have left, with this one. The last may reuse the board's memory.
  __device__ std::uint32_t leave() noexcept {
    return add_in_turn(draws, draw_limit) / draw_limit + 1;
  }
#endif
};

/// One block of a crew, as a group. The others make the same call, at any time or never: a block
/// waits only for work that a running one has drawn.
template <class Block>
struct crew : Block {
  crew_board* board;
};

template <class Group>
inline constexpr bool is_crew = false;
template <class Block>
inline constexpr bool is_crew<crew<Block>> = true;

} // namespace cudec::detail
