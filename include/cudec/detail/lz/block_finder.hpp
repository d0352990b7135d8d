// A block's fast path: a window per warp, all at once, wherever each window is entered.
//
// 1. Each warp works out where its window is left, for every position that it might be entered at.
//    Hops halt at a token that leaves the window or whose size is in doubt.
// 2. One warp chains those maps, and reads the doubtful tokens on the way carefully.
// 3. Each warp lists and measures its tokens, learns from the others where they go, and places
//    them.
//
// Every step is bounded by the stretch's size, whatever its bytes.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/extent.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/hops.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/round.hpp>
#include <cudec/detail/lz/sources.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

template <std::uint32_t Warps>
struct block_finder_storage {
  struct window {
    hop_tables hops;
    window_table halts; ///< Where hops from each position halt.
    union {
      window_table exits;  ///< Where they then enter the next window, unless the halt is in doubt.
      window_table tokens; ///< Once the entry is known: where each real token is, in order.
    };
  };

  alignas(lane_bytes) std::uint8_t input[Warps * window_bytes + short_token_reach];
  window windows[Warps];
  std::uint32_t entries[Warps];
  std::uint32_t exit; ///< From the last window.
  std::uint32_t bytes[Warps];
  std::uint32_t segments[Warps];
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
    finder.map(word);
    group.sync();
    finder.measure(input.first);
    return finder.place(out, queue, end);
  }

  // The same, in steps. A barrier must follow `map`.

  CUDEC_DETAIL_INLINE block_finder(Group group, const stretch& input, storage& memory) noexcept
      : group_{group}, memory_{memory}, stretch_{input}, index_{group.warp_index()} {}

  CUDEC_DETAIL_INLINE void map(words<2> input) noexcept {
    const auto warp = group_.this_warp();
    const std::uint32_t first = group_.rank() * lane_bytes;
    auto& window = memory_.windows[index_];
    store_words(memory_.input + first, input);
    group_.sync();

    const words<2> sizes = guess_sizes<Grammar>(input, memory_.input[first + lane_bytes]);
    const std::uint32_t here = warp.rank() * lane_bytes * ones;
    words<2> single{};
    words<2> exits{}; // only read where hops halt
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 2; ++i) {
      const std::uint32_t places = 0x0302'0100 + 4 * i * ones;
      const std::uint32_t ends = (sizes.at[i] & 127 * ones) + places;
      const std::uint32_t unsure = doubts(sizes.at[i], ends, first, 4 * i);
      const std::uint32_t low = (ends & 127 * ones) + (here & 127 * ones);
      const std::uint32_t next = low ^ (here & 128 * ones);
      const std::uint32_t halts = ((unsure | (low & here & 128 * ones)) >> 7) * 255;
      single.at[i] = (next & ~halts) | ((here + places) & halts);
      exits.at[i] = next | (unsure >> 7) * in_doubt;
    }
    publish(warp, window.exits, exits);
    lane_entries hops = window.hops.build(warp, single);

    // Doubles the hops until all have halted: six times at most.
    for (words<2> before = hops.pack();;) {
      publish(warp, window.halts, before);
      hops.follow(window.halts);
      const words<2> now = hops.pack();
      if (warp.ballot(now.at[0] != before.at[0] || now.at[1] != before.at[1]) == 0) break;
      before = now;
    }
    hops.follow(window.exits);
    publish(warp, window.exits, hops.pack());
  }

  /// Finds the tokens from the one at `first`.
  CUDEC_DETAIL_INLINE void measure(std::uint32_t first) noexcept {
    if (index_ == 0) chain_windows(first);
    group_.sync();
    measure_window();
    group_.sync();
  }

  /// Whether none of those is too long for this path, or breaks a rule of the grammar. If so, the
  /// next is at `exit()`.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool reads_all() const noexcept { return exit() != never; }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t exit() const noexcept { return memory_.exit; }

  /// What they decode to. Each warp that calls this does so as one.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bytes() const noexcept {
    return sum_before(warps, memory_.bytes);
  }

  template <class Queue>
  CUDEC_DETAIL_INLINE bool place(const output& out, Queue& queue, progress& end) noexcept {
    place_window(out, queue);
    group_.sync();

    // The stretch ends with the first warp that stopped inside its window, or else with the last.
    const auto warp = group_.this_warp();
    const std::uint32_t lane = detail::min(warp.rank(), warps - 1);
    const std::uint32_t finished =
        leading_lanes(warp.ballot(memory_.ends[lane].position >= end_of(lane)));
    end = memory_.ends[detail::min(finished, warps - 1)];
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

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t sum_before(
      std::uint32_t index, const std::uint32_t (&of_windows)[warps]) const noexcept {
    const auto warp = group_.this_warp();
    return warp.sum(warp.rank() < index ? of_windows[warp.rank()] : 0);
  }

  /// The tokens of window `index` start before this position.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t end_of(std::uint32_t index) const noexcept {
    return detail::min((index + 1) * window_bytes, stretch_.available);
  }

  /// Sets the top bit of each of four guessed `sizes` that may be wrong, or reach too far. They are
  /// for the positions from `first + skip` on, and `ends` has them from `first`.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t doubts(std::uint32_t sizes, std::uint32_t ends,
                                                         std::uint32_t first,
                                                         std::uint32_t skip) const noexcept {
    const std::uint32_t room = detail::min(detail::max(stretch_.limit(), first) - first, 128U);
    std::uint32_t tops = sizes | ends | ((ends & 127 * ones) + (128 - room) * ones);
    if constexpr (requires { Grammar::run_on_byte; }) {
      std::uint32_t lasts[4];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        lasts[i] = memory_.input[first + skip + i + byte_of(sizes, i) - 1];
      }
      const std::uint32_t same = ~(pack_bytes(lasts) ^ Grammar::run_on_byte * ones);
      tops |= ((same & 127 * ones) + ones) & same;
    }
    return tops & 128 * ones;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t after(const found_token& token) noexcept {
    return token.readable ? token.end : never;
  }

  /// Reads a token from the input itself.
  [[nodiscard]] CUDEC_DETAIL_INLINE found_token
  read_carefully(std::uint32_t position) const noexcept {
    byte_reader reader{{stretch_.origin + position, stretch_.available - position}};
    sequence next;
    if (Grammar::read(reader, max_length, next) != cause::none) return {};
    if (next.offset >= source_map::offset_limit) return {};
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
  CUDEC_DETAIL_INLINE void chain_windows(std::uint32_t first) noexcept {
    const auto warp = group_.this_warp();
    const std::uint32_t lane = warp.rank();
    const std::uint32_t index = detail::min(lane, warps - 1);
    const std::uint32_t base = index * window_bytes;
    const auto& window = memory_.windows[index];
    std::uint32_t entry = lane == 0 ? first : base;
    std::uint32_t from = entry; // moves past doubtful tokens
    for (;;) {
      const bool inside = from < end_of(index);
      const std::uint32_t hop = inside ? window.exits.at[from - base] : 0;
      const std::uint32_t exit = inside ? base + window_bytes + hop : from;
      const std::uint32_t offered = warp.shuffle(hop == in_doubt ? unknown : exit, lane - 1);
      const std::uint32_t settled = leading_lanes(warp.ballot(lane == 0 || offered == entry));
      if (settled >= warps) break;
      if (lane >= settled && offered != unknown && offered != entry) {
        from = entry = offered;
      } else if (hop == in_doubt) {
        // A token that may be false must not skip a window, whose progress it would undo.
        const std::uint32_t end = after(read_carefully(base + window.halts.at[from - base]));
        if (lane < settled || end < base + 2 * window_bytes) from = end;
      }
      // A long token skips windows, which need not each take a round to pass its end on.
      const std::uint32_t reached = warp.shuffle(from, settled - 1);
      if (lane >= settled && reached >= detail::min(base, stretch_.available) && reached != entry)
        from = entry = reached;
    }
    if (lane < warps) memory_.entries[lane] = entry;
  }

  /// The token at a position of this warp's window, if the lane `has_one`.
  [[nodiscard]] CUDEC_DETAIL_INLINE found_token token_at(std::uint32_t here,
                                                         bool has_one) const noexcept {
    const std::uint32_t position = index_ * window_bytes + here;
    found_token token = read_short_at<Grammar>(memory_.input, position, stretch_.limit());
    if (!token.readable && has_one) token = read_carefully(position);
    token.readable = token.readable && has_one;
    return token;
  }

  /// Takes 32 tokens at a time, or those up to the next halt.
  CUDEC_DETAIL_INLINE void measure_window() noexcept {
    const auto warp = group_.this_warp();
    auto& window = memory_.windows[index_];
    extent size{};
    std::uint32_t position = memory_.entries[index_];
    while (position < end_of(index_)) {
      const std::uint32_t here =
          window.hops.template advance<1>(position % window_bytes, warp.rank());
      const std::uint32_t count =
          detail::min(leading_lanes(warp.ballot(window.hops.one.at[here] != here)) + 1, 32U);
      const found_token token = token_at(here, warp.rank() < count);
      if (warp.rank() < count) {
        window.tokens.at[listed_ + warp.rank()] = static_cast<std::uint8_t>(here);
      }
      listed_ += count;
      if (token.readable) size = size + token.size<Grammar>();
      position = warp.shuffle(after(token), count - 1);
    }
    // A lane's share fits an extent, but their sum may not.
    const std::uint32_t bytes = warp.sum(size.bytes());
    const std::uint32_t segments = warp.sum(size.segments());
    if (warp.rank() != 0) return;
    memory_.bytes[index_] = bytes;
    memory_.segments[index_] = segments;
    if (index_ == warps - 1) memory_.exit = position;
  }

  template <class Queue>
  CUDEC_DETAIL_INLINE void place_window(const output& out, Queue& queue) noexcept {
    const placer<Grammar, Queue> tokens{stretch_.origin, out, queue};
    const auto warp = group_.this_warp();
    // Past the room, all that matters is that none is left.
    const extent room = queue.limit() - queue.end();
    const extent earlier =
        extent::of(detail::min(sum_before(index_, memory_.bytes), room.bytes()),
                   detail::min(sum_before(index_, memory_.segments), room.segments()));
    progress so_far{memory_.entries[index_], queue.end() + earlier};
    for (std::uint32_t first = 0; first < listed_; first += 32) {
      const std::uint32_t own = first + warp.rank();
      const std::uint32_t here = memory_.windows[index_].tokens.at[detail::min(own, listed_ - 1)];
      if (tokens.place_round(warp, {token_at(here, own < listed_)}, so_far) != 32) break;
    }
    if (warp.rank() == 0) memory_.ends[index_] = so_far;
  }

  Group group_;
  storage& memory_;
  stretch stretch_;
  std::uint32_t index_;      // of this warp and its window
  std::uint32_t listed_ = 0; // tokens of that window
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
