// A warp's fast path: one window at a time, from a token whose position is known.
//
// Hops wrap at the window's end and trust every guess. So they are right up to the first token that
// is not short or does not fit. That token says so itself, and those after it are ignored.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/hops.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/round.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

struct warp_finder_storage {
  alignas(lane_bytes) std::uint8_t input[window_bytes + short_token_reach];
  hop_tables hops;
};

template <grammar Grammar, class Group>
struct warp_finder {
  using storage = warp_finder_storage;
  using stretch = input_stretch<Grammar, Group::size>;

  /// Puts the window's tokens in `queue`, and moves `end` past them. `word` is the lane's part of
  /// the window. Returns false if the next token needs the careful path.
  template <class Queue>
  CUDEC_DETAIL_INLINE static bool place(Group group, const stretch& window, words<2> word,
                                        const output& out, Queue& queue, storage& memory,
                                        progress& end) noexcept {
    // A lane places two segments in each round.
    constexpr std::uint32_t lane_tokens = has_one_part<Grammar> ? 2 : 1;
    // A round that starts later finds too few tokens to be cheaper than the next window.
    constexpr std::uint32_t last_round_start = has_one_part<Grammar> ? 150 : 170;

    const auto warp = group.this_warp();
    build(warp, word, memory);
    const placer<Grammar, Queue> tokens{window.origin, out, queue};
    for (;;) {
      std::uint32_t position = memory.hops.template advance<lane_tokens>(end.position, warp.rank());
      found_token own[lane_tokens];
      CUDEC_DETAIL_UNROLL
      for (found_token& token : own) {
        token = read_short_at<Grammar>(memory.input, position, window.limit());
        position = token.end % window_bytes;
      }
      if (tokens.place_round(warp, own, end) != 32) break;
      if (end.position > last_round_start) return true;
    }
    // The next window may take a token that this one's end, or a full queue, has cut off.
    if (memory.hops.one.at[end.position] < end.position) return true;
    return end.position != window.first &&
           end.placed.bytes() + short_token_output > queue.limit().bytes();
  }

 private:
  template <class Warp>
  CUDEC_DETAIL_INLINE static void build(Warp warp, words<2> input, storage& memory) noexcept {
    const std::uint32_t at = warp.rank() * lane_bytes;
    // The last guess gets a wrong byte here, but no token fits there.
    words<2> hops = guess_sizes<Grammar>(input, warp.shuffle(input.at[0], warp.rank() + 1));
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 2; ++i) {
      // Position plus size, in each byte, modulo 256. Only short sizes need to come out right.
      const std::uint32_t positions = 0x0302'0100 + (at + 4 * i) * ones;
      hops.at[i] =
          ((hops.at[i] & 127 * ones) + (positions & 127 * ones)) ^ (positions & 128 * ones);
    }
    warp.sync();
    store_words(memory.input + at, input);
    memory.hops.build(warp, hops);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
