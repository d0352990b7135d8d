// Places a token per lane in the output: the fast path's counterpart of `output::check`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/lz/extent.hpp>
#include <cudec/detail/lz/hops.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/sources.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// How far some tokens reach.
struct progress {
  std::uint32_t position; ///< In the input stretch.
  extent placed;          ///< In the queue.
};

/// Puts the tokens of one stretch in a queue, which holds the end of `out`.
template <class Grammar, class Queue>
class placer {
 public:
  CUDEC_DETAIL_INLINE placer(const std::uint8_t* stretch, const output& out, Queue& queue) noexcept
      : out_{out},
        queue_{queue},
        before_queue_{out.size - queue.end().bytes()},
        most_bytes_{detail::min(queue.limit().bytes(), out.capacity - before_queue_)},
        literal_distance_{queue.map().literal_distance(address_of(out.data) + before_queue_,
                                                       address_of(stretch))} {}

  /// Puts each lane's consecutive `tokens` after `so_far`, and moves that on. Stops before the
  /// first that is unreadable, is invalid or does not fit, and returns how many lanes have placed
  /// all theirs.
  template <class Warp, std::size_t Count>
  CUDEC_DETAIL_INLINE std::uint32_t place_round(Warp warp, const found_token (&tokens)[Count],
                                                progress& so_far) const noexcept {
    extent size{};
    CUDEC_DETAIL_UNROLL
    for (const found_token& token : tokens) size = size + token.size<Grammar>();
    extent at = so_far.placed + extent{warp.inclusive_sum(size.packed)} - size;

    spot spots[Count];
    progress reached{};
    CUDEC_DETAIL_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      spots[i] = check(tokens[i], at);
      spots[i].is_good = spots[i].is_good && (i == 0 || spots[i - 1].is_good);
      at = at + tokens[i].template size<Grammar>();
      if (i == 0 || spots[i].is_good) reached = {tokens[i].end, at};
    }
    const std::uint32_t whole = leading_lanes(warp.ballot(spots[Count - 1].is_good));
    const std::uint32_t lanes =
        Count == 1 ? whole : detail::min(whole + 1, leading_lanes(warp.ballot(spots[0].is_good)));
    if (lanes == 0) return 0;

    CUDEC_DETAIL_UNROLL
    for (std::size_t i = 0; i < Count; ++i) {
      put(tokens[i], spots[i], warp.rank() < lanes && (Count == 1 || spots[i].is_good));
    }
    so_far = {warp.shuffle(reached.position, lanes - 1),
              {warp.shuffle(reached.placed.packed, lanes - 1)}};
    return whole;
  }

 private:
  /// Where a token goes.
  struct spot {
    extent begin;
    extent match_at;
    std::uint32_t distance; ///< Of its match.
    bool is_good;
  };

  [[nodiscard]] CUDEC_DETAIL_INLINE spot check(const found_token& token,
                                               extent begin) const noexcept {
    const extent end = begin + token.size<Grammar>();
    const extent match_at = has_one_part<Grammar> ? begin : end - extent::segment(token.match);
    const auto source =
        source_map::locate(out_, before_queue_ + match_at.bytes(), token.offset, token.match);
    const bool has_source = token.match == 0 || source.exists;
    const bool fits = end.packed <= queue_.limit().packed && end.bytes() <= most_bytes_;
    return {begin, match_at, source.distance, token.readable && fits && has_source};
  }

  CUDEC_DETAIL_INLINE void put(const found_token& token, const spot& at, bool puts) const noexcept {
    const std::uint32_t to_literals = literal_distance_ + at.begin.bytes() - token.literals_at;
    if constexpr (has_one_part<Grammar>) {
      if (puts) queue_.put(at.begin, token.match == 0 ? to_literals : at.distance);
    } else {
      if (puts && token.literals != 0) queue_.put(at.begin, to_literals);
      if (puts && token.match != 0) queue_.put(at.match_at, at.distance);
    }
  }

  const output& out_;
  Queue& queue_;
  std::uint32_t before_queue_; // the position of its byte 0, which may wrap below 0
  std::uint32_t most_bytes_;
  std::uint32_t literal_distance_; // from the stretch's byte 0 to the queue's
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
