// A block's fast path: a window per warp, all at once, wherever each window is entered.
//
// 1. Each warp works out where its window is left, for every position that it might be entered at.
//    Hops halt at a token that leaves the window or whose size is in doubt.
// 2. One warp chains those maps. It reads doubtful tokens carefully, and only real ones.
// 3. Each warp measures its tokens, learns from the others where they go, and places them.
//
// Every step is bounded by the stretch's size, whatever its bytes.
#pragma once

#include <cstdint>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/lz/extent.hpp>
#include <cudec/lz/grammar.hpp>
#include <cudec/lz/hops.hpp>
#include <cudec/lz/output.hpp>
#include <cudec/lz/round.hpp>

namespace cudec::detail::lz {

template <std::uint32_t Warps>
struct block_finder_storage {
  struct window {
    hop_tables hops;
    window_table halts; ///< Where hops from each position halt.
    window_table exits; ///< Where they then enter the next window, unless the halt is in doubt.
  };

  alignas(lane_bytes) std::uint8_t input[Warps * window_bytes + short_token_reach];
  window windows[Warps];
  std::uint32_t entries[Warps];
  extent sizes[Warps];
  progress ends[Warps];
};

template <grammar Grammar, class Group>
class block_finder {
  static constexpr std::uint32_t warps = Group::size / 32;

 public:
  using storage = block_finder_storage<warps>;
  using stretch = input_stretch<Grammar, Group::size>;

  /// Puts the stretch's tokens in `queue`, and moves `end` past them. `word` is the thread's part
  /// of the stretch. Returns false if the next token needs the careful path.
  template <class Queue>
  CUDEC_DETAIL_INLINE static bool place(Group group, const stretch& input, words<2> word,
                                        const output& out, Queue& queue, storage& memory,
                                        progress& end) noexcept {
    block_finder finder{group, input, memory};
    finder.map_window(word);
    group.sync();
    if (finder.index_ == 0) finder.chain_windows();
    group.sync();
    finder.measure_window();
    group.sync();
    finder.place_window(out, queue);
    group.sync();

    // The stretch ends with the first warp that stopped inside its window, or else with the last.
    const auto warp = group.this_warp();
    const std::uint32_t lane = detail::min(warp.rank(), warps - 1);
    const std::uint32_t finished =
        leading_lanes(warp.ballot(memory.ends[lane].position >= finder.end_of(lane)));
    end = memory.ends[detail::min(finished, warps - 1)];
    return finished >= warps;
  }

 private:
  /// Longer literals and matches are copied faster by the careful path.
  static constexpr std::uint32_t max_length = 1024 + 4 * Group::size;
  static constexpr std::uint32_t in_doubt = 255;
  /// The entry of the windows after a token that needs the careful path.
  static constexpr std::uint32_t never = 0xffff'ffff;
  /// The exit of a window whose hops halt at a token that is in doubt.
  static constexpr std::uint32_t unknown = never - 1;

  CUDEC_DETAIL_INLINE block_finder(Group group, const stretch& input, storage& memory) noexcept
      : group_{group}, memory_{memory}, stretch_{input}, index_{group.warp_index()} {}

  /// The tokens of window `index` start before this position.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t end_of(std::uint32_t index) const noexcept {
    return detail::min((index + 1) * window_bytes, stretch_.available);
  }

  /// Whether the guess is right that a token of `size` bytes ends at `end`.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_certain(std::uint32_t size,
                                                    std::uint32_t end) const noexcept {
    bool certain = size < short_token_bytes && end < stretch_.limit();
    if constexpr (requires { Grammar::run_on_byte; }) {
      certain &= memory_.input[end - 1] != Grammar::run_on_byte;
    }
    return certain;
  }

  CUDEC_DETAIL_INLINE void map_window(words<2> input) noexcept {
    const auto warp = group_.this_warp();
    const std::uint32_t first = group_.rank() * lane_bytes;
    auto& window = memory_.windows[index_];
    store_words(memory_.input + first, input);
    group_.sync();

    const lane_entries sizes =
        lane_entries::unpack(guess_sizes<Grammar>(input, memory_.input[first + lane_bytes]));
    lane_entries hops{};
    lane_entries exits{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < lane_bytes; ++i) {
      const std::uint32_t here = warp.rank() * lane_bytes + i;
      const std::uint32_t next = here + sizes.at[i];
      const bool certain = is_certain(sizes.at[i], index_ * window_bytes + next);
      hops.at[i] = certain && next < window_bytes ? next : here;
      exits.at[i] = certain ? next % window_bytes : in_doubt; // only read where hops halt
    }
    publish(warp, window.exits, exits.pack());
    hops = window.hops.build(warp, hops.pack());

    // Doubles the hops until all have halted: six times at most.
    for (words<2> before = hops.pack();;) {
      publish(warp, window.halts, before);
      hops.follow(window.halts);
      const words<2> after = hops.pack();
      if (warp.ballot(after.at[0] != before.at[0] || after.at[1] != before.at[1]) == 0) break;
      before = after;
    }
    hops.follow(window.exits);
    publish(warp, window.exits, hops.pack());
  }

  /// Reads a real token from the input itself.
  [[nodiscard]] CUDEC_DETAIL_INLINE found_token
  read_carefully(std::uint32_t position) const noexcept {
    byte_reader reader{{stretch_.origin + position, stretch_.available - position}};
    sequence next;
    if (Grammar::read(reader, max_length, next) != cause::none) return {};
    const auto position_of = [&](const std::uint8_t* byte) {
      return static_cast<std::uint32_t>(address_of(byte) - address_of(stretch_.origin));
    };
    return {true,
            position_of(next.literals.data()),
            static_cast<std::uint32_t>(next.literals.size()),
            next.offset,
            next.match,
            position_of(reader.rest().data())};
  }

  /// Finds the first token that starts in or after each window. Lane i looks after window i.
  ///
  /// All lanes pass their exits on at once, again and again. Each round settles one more entry or
  /// reads one real token. Most settle many entries, because a wrong entry tends to leave a window
  /// where the right one does.
  CUDEC_DETAIL_INLINE void chain_windows() noexcept {
    const auto warp = group_.this_warp();
    const std::uint32_t lane = warp.rank();
    const std::uint32_t index = detail::min(lane, warps - 1);
    const std::uint32_t base = index * window_bytes;
    const auto& window = memory_.windows[index];
    std::uint32_t entry = lane == 0 ? stretch_.first : base;
    std::uint32_t from = entry; // moves past the doubtful tokens of a settled window
    for (;;) {
      const bool inside = from < end_of(index);
      const std::uint32_t hop = inside ? window.exits.at[from - base] : 0;
      const std::uint32_t exit = inside ? base + window_bytes + hop : from;
      const std::uint32_t offered = warp.shuffle(hop == in_doubt ? unknown : exit, lane - 1);
      const std::uint32_t settled = leading_lanes(warp.ballot(lane == 0 || offered == entry));
      if (settled >= warps) break;
      if (lane >= settled && offered != unknown) from = entry = offered;
      if (lane + 1 == settled && hop == in_doubt) {
        const found_token token = read_carefully(base + window.halts.at[from - base]);
        from = token.readable ? token.end : never;
      }
      // A long token skips windows, which need not each take a round to pass its end on.
      const std::uint32_t reached = warp.shuffle(from, settled - 1);
      if (lane >= settled && reached >= detail::min(base, stretch_.available))
        from = entry = reached;
    }
    if (lane < warps) memory_.entries[lane] = entry;
  }

  /// Gives lane i the i-th token from `position`, up to the first halt, and returns how many lanes
  /// that is. The others get no token.
  CUDEC_DETAIL_INLINE std::uint32_t find(std::uint32_t position,
                                         found_token& token) const noexcept {
    const auto warp = group_.this_warp();
    const std::uint32_t base = index_ * window_bytes;
    const hop_tables& hops = memory_.windows[index_].hops;
    const std::uint32_t here = hops.advance(position - base, warp.rank());
    const std::uint32_t count =
        detail::min(leading_lanes(warp.ballot(hops.one.at[here] != here)) + 1, 32U);
    token = read_short_at<Grammar>(memory_.input, base + here, stretch_.limit());
    if (!token.readable) token = read_carefully(base + here);
    token.readable = token.readable && warp.rank() < count;
    return count;
  }

  CUDEC_DETAIL_INLINE void measure_window() noexcept {
    const auto warp = group_.this_warp();
    extent size{};
    for (std::uint32_t position = memory_.entries[index_]; position < end_of(index_);) {
      found_token token;
      const std::uint32_t count = find(position, token);
      if (token.readable)
        size = size + extent::segment(token.literals) + extent::segment(token.match);
      position = warp.shuffle(token.readable ? token.end : never, count - 1);
    }
    size.packed = warp.sum(size.packed);
    if (warp.rank() == 0) memory_.sizes[index_] = size;
  }

  template <class Queue>
  CUDEC_DETAIL_INLINE void place_window(const output& out, Queue& queue) noexcept {
    const extent room = queue.room();
    const auto warp = group_.this_warp();
    const extent earlier = warp.rank() < index_ ? memory_.sizes[warp.rank()] : extent{};
    // Their sum may not fit an extent. All that matters then is that it leaves no room.
    const std::uint32_t bytes = detail::min(warp.sum(earlier.bytes()), room.bytes());
    progress so_far{memory_.entries[index_], extent::of(bytes, warp.sum(earlier.segments()))};
    while (so_far.position < end_of(index_)) {
      found_token token;
      const std::uint32_t count = find(so_far.position, token);
      if (place_round(warp, token, stretch_.origin, out, room, queue, so_far) != count) break;
    }
    if (warp.rank() == 0) memory_.ends[index_] = so_far;
  }

  Group group_;
  storage& memory_;
  stretch stretch_;
  std::uint32_t index_; // of this warp and its window
};

} // namespace cudec::detail::lz
