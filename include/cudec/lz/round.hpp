// Places a token per lane in the output: the fast path's counterpart of `output::check`.
#pragma once

#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/lz/extent.hpp>
#include <cudec/lz/hops.hpp>
#include <cudec/lz/output.hpp>

namespace cudec::detail::lz {

/// How far some tokens reach.
struct progress {
  std::uint32_t position; ///< In the input stretch.
  extent placed;          ///< Past the queue's end.
};

/// Puts the lanes' tokens in `queue` after `so_far`, and moves that on. Stops before the first
/// token that is unreadable, is invalid or passes `room`, and returns how many it placed.
template <class Warp, class Queue>
CUDEC_DETAIL_INLINE std::uint32_t place_round(Warp warp, const found_token& token,
                                              const std::uint8_t* origin, const output& out,
                                              extent room, Queue& queue,
                                              progress& so_far) noexcept {
  const extent literals = extent::segment(token.literals);
  const extent match = extent::segment(token.match);
  const extent end = so_far.placed + extent{warp.inclusive_sum((literals + match).packed)};
  const extent match_at = end - match;
  const extent literals_at = match_at - literals;

  const bool fits = token.readable && end.segments() <= room.segments() &&
                    end.bytes() <= detail::min(room.bytes(), out.capacity - out.size);
  const std::uint32_t before_match = out.size + match_at.bytes();
  std::uint32_t accepted =
      warp.ballot(fits && (token.match == 0 || token.offset - 1 < before_match));
  std::uint64_t distance = token.offset;
  if (!out.dictionary.empty() && queue.reaches(out.dictionary.data())) {
    const bool inside = out.from_dictionary(before_match, token.match, distance);
    accepted |= warp.ballot(fits && inside);
  }
  const std::uint32_t count = leading_lanes(accepted);
  if (count == 0) return 0;

  if (warp.rank() < count) {
    if (token.literals != 0) {
      queue.put(literals_at, address_of(out.data) - address_of(origin) +
                                 (out.size + literals_at.bytes()) - token.literals_at);
    }
    if (token.match != 0) queue.put(match_at, distance);
  }
  so_far = {warp.shuffle(token.end, count - 1), {warp.shuffle(end.packed, count - 1)}};
  return count;
}

} // namespace cudec::detail::lz
