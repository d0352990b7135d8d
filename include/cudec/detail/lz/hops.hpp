// Finds 32 tokens at once.
//
// A warp takes a window of 256 input bytes and works out, at every position, where the next token
// would be if a token stood there. Squaring that table gives hops of 2 and 4 tokens, with which
// lane i reaches the i-th token in a few steps.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/lz/extent.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/sources.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

inline constexpr std::uint32_t window_bytes = 256;

/// Each lane looks after this many positions in a row.
inline constexpr std::uint32_t lane_bytes = window_bytes / 32;

/// A byte per position of a window.
struct alignas(lane_bytes) window_table {
  std::uint8_t at[window_bytes];
};

/// A lane's entries of a `window_table`, one to a register.
struct lane_entries {
  std::uint32_t at[lane_bytes];

  CUDEC_DETAIL_INLINE static lane_entries unpack(words<2> packed) noexcept {
    lane_entries entries{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < lane_bytes; ++i) entries.at[i] = byte_of(packed.at[i / 4], i % 4);
    return entries;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE words<2> pack() const noexcept {
    return {pack_bytes(at), pack_bytes(at + 4)};
  }

  /// Takes each entry as a position, and replaces it by what `table` holds there.
  CUDEC_DETAIL_INLINE void follow(const window_table& table) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& entry : at) entry = table.at[entry];
  }
};

/// Stores this lane's entries of `table`, between two barriers of the warp.
template <class Warp>
CUDEC_DETAIL_INLINE void publish(Warp warp, window_table& table, words<2> entries) noexcept {
  warp.sync();
  store_words(table.at + warp.rank() * lane_bytes, entries);
  warp.sync();
}

/// Where the token 1, 2 and 4 tokens on is, from each position.
struct hop_tables {
  window_table one;
  window_table two;
  window_table four;

  /// Fills the tables from each lane's single hops, and returns its hops of four.
  template <class Warp>
  CUDEC_DETAIL_INLINE lane_entries build(Warp warp, words<2> single) noexcept {
    lane_entries hops = lane_entries::unpack(single);
    publish(warp, one, single);
    hops.follow(one);
    publish(warp, two, hops.pack());
    hops.follow(two);
    publish(warp, four, hops.pack());
    return hops;
  }

  /// The position `Stride * lane` tokens on from `position`.
  template <std::uint32_t Stride>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t advance(std::uint32_t position,
                                                          std::uint32_t lane) const noexcept {
    // A bit for each step, so that one instruction sets many of their predicates.
    const std::uint32_t count = Stride * lane;
    const std::uint32_t steps = opaque((4U << count / 4) - 4 + count % 4);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t step = 1 - Stride % 2; step < 2 + 31 * Stride / 4; ++step) {
      const window_table& shorter = step == 0 ? one : two;
      const window_table& table = step < 2 ? shorter : four;
      if ((steps >> step & 1) != 0) position = table.at[position];
    }
    return position;
  }
};

/// LZ4 and Snappy have at most one segment to two bytes, but for a token that runs past the end. A
/// denser format may fill a queue early, which only costs time.
CUDEC_HOST_DEVICE constexpr std::uint32_t most_segments(std::uint32_t input_bytes) noexcept {
  return input_bytes / 2 + 2;
}

/// The part of the input that a group takes at once: a word per thread, from the aligned word that
/// holds the next token. Only words wholly inside the input are loaded.
template <class Grammar, std::uint32_t Threads>
struct input_stretch {
  static constexpr std::uint32_t bytes = Threads * lane_bytes;

  static constexpr std::uint32_t max_segments = most_segments(bytes);

  /// Short tokens keep out of the format's tail, and of a last word that is partial.
  static constexpr std::uint32_t margin =
      Grammar::tail_bytes < lane_bytes ? lane_bytes : Grammar::tail_bytes;

  /// Of a longer input, only this much is looked at, and stretches start in the first half of that.
  static constexpr std::uint32_t horizon = source_map::reach;

  const std::uint8_t* origin; ///< The byte at position 0.
  std::uint32_t first;        ///< The next token's position.
  std::uint32_t available;    ///< The input's end, or a position that no token from here reaches.
  std::uint32_t reserve;      ///< No stretch starts this close to `available`.

  /// Whether one can start at `rest`, a suffix of the input that begins at `input`.
  CUDEC_DETAIL_INLINE static bool fits(const std::uint8_t* input, const_byte_span rest) noexcept {
    return address_of(rest.data()) / lane_bytes * lane_bytes >= address_of(input) &&
           rest.size() > margin;
  }

  CUDEC_DETAIL_INLINE static input_stretch at(const_byte_span rest) noexcept {
    const std::uint32_t first = misalignment(rest.data(), lane_bytes);
    const auto size = static_cast<std::uint32_t>(detail::min<std::size_t>(rest.size(), horizon));
    return {rest.data() - first, first, first + size, size == horizon ? horizon / 2 : margin};
  }

  /// Falls by as much as the next token moves on.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t left() const noexcept {
    return available - first;
  }

  /// Moves on to the token at `position`, and returns whether a stretch can start there.
  CUDEC_DETAIL_INLINE bool advance_to(std::uint32_t position) noexcept {
    first = position % lane_bytes;
    origin += position - first;
    available -= position - first;
    return left() > reserve;
  }

  /// Short tokens end before this position.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t limit() const noexcept {
    return detail::min(bytes, available - margin);
  }

  /// A thread's word, or zeros past the input. Also starts fetching a later stretch.
  [[nodiscard]] CUDEC_DETAIL_INLINE words<2> load(std::uint32_t rank) const noexcept {
    constexpr std::uint32_t ahead = 2 * bytes;
    const std::uint32_t position = rank * lane_bytes;
    words<2> word{};
    if (position + lane_bytes <= available) word = load_words<2>(origin + position);
    if (position + ahead < available) prefetch(origin + position + ahead);
    return word;
  }
};

/// The guessed size of a token at each of a lane's positions. `after` is the word that follows.
template <class Grammar>
CUDEC_DETAIL_INLINE words<2> guess_sizes(words<2> input, std::uint32_t after) noexcept {
  return {Grammar::guess_sizes(input.at[0], funnel_shift(input.at[0], input.at[1], 8)),
          Grammar::guess_sizes(input.at[1], funnel_shift(input.at[1], after, 8))};
}

/// A lane's token. Positions count from the stretch's origin.
struct found_token {
  bool readable; ///< False if it must be left to the careful path.
  std::uint32_t literals_at;
  std::uint32_t literals;
  std::uint32_t offset;
  std::uint32_t match;
  std::uint32_t end;

  template <class Grammar>
  [[nodiscard]] CUDEC_DETAIL_INLINE extent size() const noexcept {
    if constexpr (has_one_part<Grammar>) return extent::of(literals + match, 1);
    return extent::segment(literals) + extent::segment(match);
  }
};

/// Reads the token at `position` from a copy of the stretch, if it is short and ends before
/// `limit`.
template <class Grammar>
CUDEC_DETAIL_INLINE found_token read_short_at(const std::uint8_t* copy, std::uint32_t position,
                                              std::uint32_t limit) noexcept {
  const short_token token = Grammar::read_short(copy + position);
  const std::uint32_t end = position + token.size;
  return {token.regular && token.size < short_token_bytes && end < limit,
          position + token.literals_at,
          token.literals,
          token.offset,
          token.match,
          end};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
