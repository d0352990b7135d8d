// The fast path of a group whose threads all find tokens, and all write them.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/lz/block_finder.hpp>
#include <cudec/detail/lz/hops.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/round.hpp>
#include <cudec/detail/lz/warp_finder.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

template <std::uint32_t Threads>
using finder_storage =
    std::conditional_t<Threads == 32, warp_finder_storage, block_finder_storage<Threads / 32>>;

/// Moves the tokens of the stretch `next` to `queue`, and `next` past them. `word` is the thread's
/// part of it. Returns false if the careful path must go on.
template <class Grammar, class Group, class Queue>
CUDEC_DETAIL_INLINE bool take_stretch(Group group, input_stretch<Grammar, Group::size>& next,
                                      words<2> word, output& out, Queue& queue,
                                      finder_storage<Group::size>& memory) noexcept {
  using finder = std::conditional_t<Group::size == 32, warp_finder<Grammar, Group>,
                                    block_finder<Grammar, Group>>;
  progress end{next.first, queue.end()};
  const bool more = finder::place(group, next, word, out, queue, memory, end);
  out.size += (end.placed - queue.end()).bytes();
  queue.advance_to(end.placed);
  return next.advance_to(end.position) && more;
}

/// Fills `queue`, and writes it all. Moves `rest`, where a stretch `fits`, to its end or to a token
/// that needs the careful path.
template <class Grammar, class Group, class Queue>
CUDEC_DETAIL_INLINE void fill(Group group, const_byte_span& rest, output& out, Queue queue,
                              finder_storage<Group::size>& memory) noexcept {
  auto next = input_stretch<Grammar, Group::size>::at(rest);
  const std::uint32_t left = next.left();
  for (bool more = true;;) {
    const words<2> word = more ? next.load(group.rank()) : words<2>{};
    queue.drain(next.max_segments, !more); // while that load is in flight
    if (!more) break;
    more = take_stretch<Grammar>(group, next, word, out, queue, memory);
  }
  rest = rest.subspan(left - next.left());
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
