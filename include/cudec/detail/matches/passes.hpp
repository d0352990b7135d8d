// Proposes an offset for each position of a piece, for the stronger levels.
//
// A pass is a search like `table.hpp`'s. Each looks for longer strings than the pass before, and
// replaces its proposals. So a position ends up with the nearest of its longest matches, although
// no earlier bytes are read. The table is small, so a pass may enter only every few positions, and
// may sweep the piece several times, for a share of the hashes each.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/matches/proposals.hpp>
#include <cudec/detail/matches/segment.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

struct pass {
  std::uint32_t key_bytes; ///< 4 to 24.
  std::uint32_t stride;    ///< Of the positions that it enters: a power of 2.
  std::uint32_t shares;
};

/// Calls `run(pass)` for each of a level from 2 to 9. `is_far` adds a sparse one, for long history.
template <class Run>
CUDEC_DETAIL_INLINE void for_each_pass(int level, bool is_far, Run run) noexcept {
  // From the last digit to the first: the length of each key, and how many shares a level gives it.
  constexpr std::uint64_t keys = 0x18'10'10'0c'08'06'05'04;
  constexpr std::uint32_t far = 5;
  std::uint32_t shares = 0x0000'1001;
  if (level >= 3) shares = 0x0001'0101;
  if (level >= 4) shares = 0x0100'1101;
  if (level >= 5) shares = 0x1001'1101;
  if (level >= 6) shares = 0x1001'1111;
  if (level >= 7) shares = 0x1102'2212;
  if (level >= 8) shares = 0x2204'4422;
  if (level >= 9) shares = 0x4404'4444;
  if (is_far) shares |= (level >= 7 ? 4U : 1U) << 4 * far;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = 0; shares != 0; ++i, shares >>= 4) {
    pass next{static_cast<std::uint32_t>(keys >> 8 * i & 0xff), 1, shares & 15};
    if (next.shares == 0) continue;
    // A long match has many keys, so it is found although few of them are entered.
    const std::uint32_t sparsest = next.key_bytes >= 12 ? 4 : next.key_bytes / 4;
    next.stride = i == far ? 64 / next.shares : max(min(sparsest, 4 / next.shares), 1U);
    run(next);
  }
}

/// The hash table, and as more of it the segments' storage, which is idle until the parse.
template <effort Effort>
class pass_table {
  static constexpr std::uint32_t own_slots = hash_table<Effort>::slots;

 public:
  static constexpr std::uint32_t slots =
      own_slots + Effort.tile_segments * std::uint32_t{sizeof(segment_storage<Effort>)} / 4;

  CUDEC_DETAIL_INLINE pass_table(hash_table<Effort>& table,
                                 segment_storage<Effort>* segments) noexcept
      : own_{table.data()}, more_{reinterpret_cast<std::uint32_t*>(segments)} {}

  CUDEC_DETAIL_INLINE std::uint32_t& operator[](std::uint32_t slot) const noexcept {
    return *(slot < own_slots ? own_ + slot : more_ + (slot - own_slots));
  }

 private:
  std::uint32_t* own_;
  std::uint32_t* more_;
};

/// One share of a pass.
template <effort Effort, class Group>
class sweep {
  static constexpr std::uint32_t slots = pass_table<Effort>::slots;
  using quad_offsets = typename proposals<Effort>::quad;

 public:
  Group group;
  const window& input;
  pass_table<Effort> table;
  proposals<Effort> proposed;
  pass way;
  std::uint32_t share;

  /// Begins with a barrier.
  CUDEC_DETAIL_INLINE void run() const noexcept {
    group.sync();
    for (std::uint32_t i = 2 * group.rank(); i < slots; i += 2 * Group::size)
      store_words(&table[i], words<2>{});
    group.sync();
    // Hardly any entry would outlast more history.
    const std::uint32_t history =
        min(min(input.begin, Effort.farthest), 2 * slots * way.shares * way.stride);
    const std::uint32_t jump = max(way.stride, 4U);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t back = jump * (group.rank() + 1); back <= history;
         back += jump * Group::size)
      insert(quad_at(input.begin - back));
    group.sync();
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t step = input.begin; step < input.end; step += step_bytes) add_step(step);
  }

 private:
  // A key is a position and a tag, as in `hash_table`. An empty slot is out of any position's
  // reach.
  static constexpr std::uint32_t tag_bits = 11;
  static constexpr std::uint32_t first_position = 3U << 19;
  static constexpr std::uint32_t reversed = (step_bytes - 1) << tag_bits;
  static_assert(Effort.farthest + step_bytes < first_position &&
                first_position + Effort.piece_bytes < 1U << (32 - tag_bits));

  /// Four positions in a row.
  struct quad {
    std::uint32_t places[4]; ///< In the table, or past it for another share's.
    std::uint32_t keys[4];
    std::uint32_t gaps[4]; ///< Offsets, less 1.
    quad_offsets offsets;
    bool is_run;     ///< Its 16 bytes are 8 bytes twice.
    bool is_sampled; ///< The stride falls on its first position.
  };

  /// Adds the first `count` bytes at each of four positions, up to 12, to their hashes. A shift of
  /// the factor drops the other bytes of a word.
  CUDEC_DETAIL_INLINE static void mix(std::uint32_t (&hashes)[4], words<4> bytes,
                                      std::uint32_t count,
                                      const std::uint32_t (&factors)[3]) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t word = 0; word < 3; ++word) {
      const std::uint32_t dropped = 4 * word + 4 - min(count, 4 * word + 4);
      const std::uint32_t factor = dropped < 4 ? factors[word] << 8 * dropped : 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i)
        hashes[i] += funnel_shift(bytes.at[word], bytes.at[word + 1], 8 * i) * factor;
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE quad quad_at(std::uint32_t at) const noexcept {
    const words<4> bytes = input.load(at);
    std::uint32_t hashes[4] = {};
    mix(hashes, bytes, way.key_bytes, {0x9e37'79b1, 0x85eb'ca77, 0xc2b2'ae3d});
    if (way.key_bytes > 12)
      mix(hashes, input.load(at + 12), way.key_bytes - 12, {0x27d4'eb2f, 0x1656'67b1, 0x7feb'352d});
    quad own{};
    own.is_run = bytes.at[0] == bytes.at[2] && bytes.at[1] == bytes.at[3];
    own.is_sampled = ((at - input.begin) & (way.stride - 1)) == 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      const std::uint64_t spread = std::uint64_t{hashes[i]} * std::uint32_t{slots * way.shares};
      own.places[i] = static_cast<std::uint32_t>(spread >> 32) - share * slots;
      own.keys[i] =
          (first_position + at - input.begin + i) << tag_bits | (hashes[i] >> 5) % (1U << tag_bits);
      own.gaps[i] = Effort.farthest;
    }
    return own;
  }

  /// A run stays out, since its positions would queue for one slot.
  CUDEC_DETAIL_INLINE void insert(const quad& own) const noexcept {
    if (own.is_run || !own.is_sampled) return;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      if (own.places[i] < slots && (i & (way.stride - 1)) == 0)
        raise_to<Group>(table[own.places[i]], own.keys[i] ^ reversed);
    }
  }

  /// The rotation makes a gap too large if the tags differ.
  CUDEC_DETAIL_INLINE void look(quad& own) const noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      const std::uint32_t found = own.places[i] < slots ? table[own.places[i]] : 0;
      const std::uint32_t distance = own.keys[i] - (found ^ reversed) - (1U << tag_bits);
      own.gaps[i] = min(own.gaps[i], funnel_shift(distance, distance, tag_bits));
    }
  }

  CUDEC_DETAIL_INLINE void add_step(std::uint32_t first) const noexcept {
    quad quads[quads_per_thread<Group>];
    const auto for_each_quad = [&](auto work) { visit_quads(group, quads, first, work); };

    for_each_quad([&](quad& own, std::uint32_t at) {
      const quad_offsets earlier = proposed.quad_at(at);
      own = quad_at(at);
      own.offsets = earlier;
      look(own);
    });
    group.sync();
    for_each_quad([&](const quad& own, std::uint32_t /*at*/) { insert(own); });
    group.sync();
    for_each_quad([&](quad& own, std::uint32_t at) {
      if (own.is_run && own.offsets.at[0] - 1U < 16) return; // a near offset is kept
      look(own);
      bool is_changed = false;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        if (own.gaps[i] >= Effort.farthest) continue;
        own.offsets.at[i] = static_cast<typename proposals<Effort>::offset_type>(own.gaps[i] + 1);
        is_changed = true;
      }
      if (is_changed) proposed.set_quad(at, own.offsets);
    });
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
