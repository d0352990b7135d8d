// How the blocks of a team share their work.
//
// A phase is a number of items. Blocks draw a ticket for each, and the one that finishes the last
// opens the next phase. So a block waits only for work that a running one has drawn, and they need
// not all be resident.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

enum class phase : std::uint8_t { start, find, expand, tails, heads, sum, done };

/// One phase after another. One thread of a block makes each call.
class phase_queue {
 public:
  static constexpr std::uint32_t most_items = (1 << 15) - 1;
  static constexpr std::uint32_t no_item = UINT32_MAX;

  /// What a block sees of the queue at some moment.
  struct glance {
    std::uint32_t tickets;

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t next() const noexcept { return tickets % item; }
    [[nodiscard]] CUDEC_DETAIL_INLINE bool has_items() const noexcept {
      return next() < tickets % urgent / item;
    }
    [[nodiscard]] CUDEC_DETAIL_INLINE bool is_urgent() const noexcept { return tickets >= urgent; }
  };

  /// With the items of `phase::start`.
  CUDEC_HOST_DEVICE constexpr explicit phase_queue(std::uint32_t items) noexcept
      : tickets_{items * item}, unfinished_{items} {}

  /// It holds while the block has an item.
  [[nodiscard]] CUDEC_DETAIL_INLINE phase now() const noexcept { return now_; }

  CUDEC_DETAIL_INLINE void open(phase next, std::uint32_t items, bool is_urgent = false) noexcept {
    now_ = next;
    unfinished_ = items;
    release(tickets_, items * item + (is_urgent ? urgent : 0));
  }

  /// Acquiring would empty the cache of the blocks that work beside this one.
  [[nodiscard]] CUDEC_DETAIL_INLINE glance look() const noexcept { return {peek(tickets_)}; }

  /// Only after a look has found items, so that the count of tickets cannot overflow.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t draw() noexcept {
    const glance drawn{add_in_turn(tickets_, 1)};
    return drawn.has_items() ? drawn.next() : no_item;
  }

  /// Returns whether that was the phase's last item.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool finish_item() noexcept {
    return add_in_turn(unfinished_, 0U - 1) == 1;
  }

 private:
  static constexpr std::uint32_t item = 1 << 16;
  static constexpr std::uint32_t urgent = 1U << 31;

  /// One word tells how many there are and how many are drawn, so a ticket is never for a later
  /// phase.
  alignas(line_bytes) std::uint32_t tickets_;
  phase now_ = phase::start;
  alignas(line_bytes) std::uint32_t unfinished_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
