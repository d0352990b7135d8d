// Deals bits over GDeflate's 32 lanes: the mirror of `lanes.hpp`.
//
// A reader takes a word before it needs its bits. So each lane reserves the words that a reader
// would take, at most two, and stores each once it is full.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/encode/items.hpp>
#include <cudec/detail/formats/gdeflate/lanes.hpp>
#include <cudec/detail/io/bit_writer.hpp>
#include <cudec/detail/io/byte_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate {

/// A thread or a warp calls every member. Words past the `room` are only counted.
template <class Team>
class lane_writer {
  using item = deflate::item;
  static constexpr std::uint32_t turns = lanes<Team>::turns;

 public:
  CUDEC_DETAIL_INLINE lane_writer(Team team, byte_span room) noexcept : team_{team}, room_{room} {
    for (std::uint32_t turn = 0; turn < turns; ++turn)
      queues_[turn] = {0, 0, turn + team.rank(), 0};
  }

  /// One phase: lane `i % 32` makes a step of `field_at(i)`, for each of `count`.
  template <class FieldAt>
  CUDEC_DETAIL_INLINE void write_each(std::uint32_t count, FieldAt field_at) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t turn = 0; turn * Team::size < count; ++turn) {
      const std::uint32_t index = turn * Team::size + team_.rank();
      step(turn, index < count ? field_at(index) : entropy::bit_field{});
    }
  }

  CUDEC_DETAIL_INLINE void write(entropy::bit_field field) noexcept {
    write_each(1, [&](std::uint32_t /*index*/) { return field; });
  }

  /// The phase of a block's symbols. A lane writes a match's distance in the round after its
  /// length.
  template <class Code>
  CUDEC_DETAIL_INLINE void write_items(deflate::item_list list, const Code& code) noexcept {
    const std::uint32_t count = list.vectors * item::per_vector;
    const auto item_at = [&](std::uint32_t at) {
      return item{at < count ? list.items[at] : item::nothing};
    };
    item owed[turns] = {};
    std::uint32_t next = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (bool drains = false; !drains;) {
      drains = next >= count;
      for (std::uint32_t turn = 0; turn < turns; ++turn) {
        const bool is_free = !owed[turn].is_distance();
        const auto takers = count_votes(team_, is_free);
        const std::uint32_t at = next + place_of_token(takers.before, next, item_at);
        step(turn, code.field_of(is_free ? item_at(at) : owed[turn]));
        owed[turn] = is_free ? item_at(at + 1) : item{};
        next += takers.total + count_votes(team_, owed[turn].is_distance()).total;
      }
    }
  }

  /// Returns the page's size.
  CUDEC_DETAIL_INLINE std::size_t finish() noexcept {
    for (const queue& own : queues_) {
      store(own.first, own.bits);
      if (own.held != 0) store(own.second, 0);
    }
    return std::size_t{4} * cursor_;
  }

 private:
  struct queue {
    std::uint32_t bits;
    std::uint32_t held;
    std::uint32_t first;  ///< The word that they begin.
    std::uint32_t second; ///< It is reserved while any are held.
  };

  /// How many items lie between the token at `first` and the `nth` after it.
  template <class ItemAt>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t place_of_token(
      [[maybe_unused]] std::uint32_t nth, [[maybe_unused]] std::uint32_t first,
      [[maybe_unused]] ItemAt item_at) const noexcept {
    std::uint32_t place = 0;
    if constexpr (Team::size > 1) {
      const std::uint32_t own = first + team_.rank();
      const std::uint64_t low = team_.ballot(!item_at(own).is_distance());
      const std::uint64_t high = team_.ballot(!item_at(own + lane_count).is_distance());
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t span = lane_count; span != 0; span /= 2) {
        const auto before =
            static_cast<std::uint32_t>(bit::popcount((high << 32 | low) << (64 - place - span)));
        if (before <= nth) place += span;
      }
    }
    return place;
  }

  /// Of at most 31 bits, or of none for a lane that makes no step.
  CUDEC_DETAIL_INLINE void step(std::uint32_t turn, entropy::bit_field field) noexcept {
    queue& own = queues_[turn % turns];
    const std::uint32_t total = own.held + field.count;
    const bool reserves = total > (own.held == 0 ? 0U : 32U);
    const auto all = count_votes(team_, reserves);
    own.bits |= field.value << own.held;
    if (total >= 32) {
      store(own.first, own.bits);
      own.bits = field.value >> (32 - own.held);
      own.first = own.second;
    }
    own.held = total % 32;
    if (reserves) own.second = cursor_ + all.before;
    cursor_ += all.total;
  }

  CUDEC_DETAIL_INLINE void store(std::uint32_t word, std::uint32_t bits) const noexcept {
    if (word >= room_.size() / 4) return;
    std::uint8_t* const to = room_.data() + std::size_t{4} * word;
    if (misalignment(to, 4) == 0) {
      store_words(to, words<1>{bits});
    } else {
      store_number(to, bits, 4);
    }
  }

  Team team_;
  byte_span room_;
  std::uint32_t cursor_ = lane_count;
  queue queues_[turns];
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate
