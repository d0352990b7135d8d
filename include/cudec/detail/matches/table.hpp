// Proposes an offset for each position, from a hash table of the five bytes there.
//
// Positions go in a step at a time. A slot keeps the largest key, which is that of the first
// position in the latest step, so the order in which threads arrive does not matter. A position
// looks before its step goes in and again after, and so also finds a match within the step.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/matches/prices.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

inline constexpr std::uint32_t step_bytes = 1024;
inline constexpr std::uint32_t no_gap = max_offset;

/// A quad is four positions in a row.
template <class Group>
inline constexpr std::uint32_t quads_per_thread = parts_of(step_bytes, 4 * Group::size);

/// Calls `work(quad, position)` for each of this thread's quads, in the step that begins at
/// `first`.
template <class Group, class Quad, class Work>
CUDEC_DETAIL_INLINE void visit_quads(const Group& group, Quad* quads, std::uint32_t first,
                                     Work work) noexcept {
  CUDEC_DETAIL_UNROLL_4
  for (std::uint32_t turn = 0; turn < quads_per_thread<Group>; ++turn) {
    const std::uint32_t at = 4 * (turn * Group::size + group.rank());
    if (at < step_bytes) work(quads[turn], first + at);
  }
}

template <effort Effort>
class hash_table {
 public:
  static constexpr std::uint32_t slots = 1U << Effort.table_bits;

  /// For a search that has its own use for the memory.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t* data() noexcept { return keys_; }

  /// Starts over, with the history of `input`. Needs a barrier before and after.
  template <class Group>
  CUDEC_DETAIL_INLINE void reset(Group group, const window& input, const prices& priced) noexcept {
    const std::uint32_t reversed = reversal(priced);
    for (std::uint32_t i = 4 * group.rank(); i < slots; i += 4 * Group::size) {
      store_words(keys_ + i, words<4>{reversed, reversed, reversed, reversed}); // out of reach
    }
    if constexpr (Effort.history_bytes != 0) {
      group.sync();
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t at = 4 * group.rank(); at < input.begin; at += 4 * Group::size) {
        insert<Group>(quad_at(input, at, priced.stride), reversed);
      }
    }
  }

  /// Adds the step that begins at `first`. Calls `propose(position, gaps)` for every fourth
  /// position, with the 16-bit gaps of it and the next three. A gap is an offset less 1, or
  /// `no_gap`. It points into the window, and nearly always at a match.
  template <class Group, class Propose>
  CUDEC_DETAIL_INLINE void add_step(Group group, const window& input, std::uint32_t first,
                                    const prices& priced, Propose propose) noexcept {
    const std::uint32_t reversed = reversal(priced);
    const auto look_before = [&](quad& own, std::uint32_t /*at*/) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        own.offer(i, own.keys[i] - (keys_[own.slots[i]] ^ reversed));
      }
    };
    const auto enter = [&](const quad& own, std::uint32_t /*at*/) { insert<Group>(own, reversed); };
    const auto look_after = [&](quad& own, std::uint32_t at) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        // An earlier step's key gives a distance far below 0, which wraps and loses.
        own.offer(i, keys_[own.slots[i]] - (own.keys[i] ^ reversed));
        if (Effort.farthest < max_offset && own.gaps[i] >= Effort.farthest) own.gaps[i] = no_gap;
      }
      propose(at, words<2>{own.gaps[0] + (own.gaps[1] << 16), own.gaps[2] + (own.gaps[3] << 16)});
    };
    quad quads[quads_per_thread<Group>];
    const auto take_step = [&](auto for_each_quad) {
      for_each_quad(look_before);
      group.sync();
      for_each_quad(enter);
      group.sync();
      for_each_quad(look_after);
    };

    visit_quads(group, quads, first,
                [&](quad& own, std::uint32_t at) { own = quad_at(input, at, priced.stride); });
    if (!has_short_steps(priced))
      return take_step([&](auto work) { visit_quads(group, quads, first, work); });
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t step = first; step < first + step_bytes; step += short_step_bytes) {
      take_step([&](auto work) {
        visit_quads(group, quads, first, [&](quad& own, std::uint32_t at) {
          if (at - step < short_step_bytes) work(own, at);
        });
      });
    }
  }

 private:
  // A key is a position and a tag of more bits of its hash, which rules out most false matches
  // without a look at the input. In the table, the positions of each step count backwards.
  static constexpr std::uint32_t tag_bits = 14;
  static constexpr std::uint32_t first_position = max_offset + 1;
  static_assert(first_position + Effort.history_bytes + Effort.piece_bytes <=
                1U << (32 - tag_bits));

  /// Where words are few, the first in a whole step is far from the nearest.
  static constexpr std::uint32_t short_step_bytes = 128;

  CUDEC_DETAIL_INLINE static bool has_short_steps(const prices& priced) noexcept {
    return Effort.repeats_offsets && priced.has_few_words;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t reversal(const prices& priced) noexcept {
    return ((has_short_steps(priced) ? short_step_bytes : step_bytes) - 1) << tag_bits;
  }

  /// Four positions in a row.
  struct quad {
    std::uint32_t slots[4];
    std::uint32_t keys[4];
    std::uint32_t gaps[4];
    bool is_run; ///< All four match at the stride.

    /// Keeps the nearest. The rotation makes a gap too large if the keys' tags differ.
    CUDEC_DETAIL_INLINE void offer(std::uint32_t i, std::uint32_t distance) noexcept {
      distance -= 1U << tag_bits;
      gaps[i] = min(gaps[i], funnel_shift(distance, distance, tag_bits));
    }
  };

  /// The `stride`, 8 or 16, is tried without the table. The positions of a run then stay out of
  /// the table, where they would queue for one slot.
  CUDEC_DETAIL_INLINE static quad quad_at(const window& input, std::uint32_t at,
                                          std::uint32_t stride) noexcept {
    words<4> bytes = input.load(at - 8);
    if (Effort.repeats_offsets && stride != 8) {
      bytes.at[0] = input.load_word(at - stride);
      bytes.at[1] = input.load_word(at - stride + 4);
    }
    const std::uint32_t changes[2] = {at < stride ? 0xffff'ffff : bytes.at[0] ^ bytes.at[2],
                                      bytes.at[1] ^ bytes.at[3]};
    quad own{};
    own.is_run = (changes[0] | changes[1]) == 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      // Bytes 3 and 4 go in again as low bits, which a product carries furthest.
      const std::uint32_t hash =
          funnel_shift(bytes.at[2], bytes.at[3], 8 * i) * 0x9e37'79b1 +
          pick_bytes(bytes.at[2], bytes.at[3], 0x3434 + 0x1111 * i) * 0x85eb'ca77;
      own.slots[i] = hash >> (32 - Effort.table_bits);
      own.keys[i] = (first_position + at + i) << tag_bits | (hash >> 5) % (1U << tag_bits);
      const bool is_near = (changes[0] >> 8 * i | (changes[1] & 0xffff'ffffU >> 8 * (3 - i))) == 0;
      own.gaps[i] = is_near ? stride - 1 : no_gap;
    }
    return own;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void insert(const quad& own, std::uint32_t reversed) noexcept {
    if (own.is_run) return;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      raise_to<Group>(keys_[own.slots[i]], own.keys[i] ^ reversed);
    }
  }

  alignas(16) std::uint32_t keys_[slots];
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
