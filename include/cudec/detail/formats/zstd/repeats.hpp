// The three repeat offsets (RFC 8878, 3.1.1.5), worked out by a whole group at once.
//
// A thread runs its own sequences from placeholders for the offsets that it does not know yet. What
// it ends with is then a function of what it began with, and a scan composes those functions.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// Each is an offset, or one of three placeholders less a small number.
struct repeats {
  /// No data is this far back, so larger offsets are cut to it and the rest is left to
  /// placeholders.
  static constexpr std::uint32_t too_far = 0xfffe'ffff;

  /// A placeholder may be decremented this often.
  static constexpr std::uint32_t spacing = 1 << 14;

  std::uint32_t latest;
  std::uint32_t second;
  std::uint32_t third;

  CUDEC_DETAIL_INLINE static constexpr repeats placeholders() noexcept {
    return {too_far + spacing, too_far + 2 * spacing, too_far + 3 * spacing};
  }

  /// Applies a sequence's offset value, and returns its offset.
  CUDEC_DETAIL_INLINE std::uint32_t apply(std::uint32_t value, bool has_literals) noexcept {
    const std::uint32_t choice = min(value, 4U) - (has_literals ? 1 : 0);
    std::uint32_t offset = choice == 3 ? latest - 1 : latest;
    if (choice == 1) offset = second;
    if (choice == 2) offset = third;
    if (value > 3) offset = min(value - 3, too_far);
    if (choice >= 2) third = second;
    if (choice >= 1) second = latest;
    return latest = offset;
  }

  /// `offset`, with these in place of the placeholders.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t fill_in(std::uint32_t offset) const noexcept {
    constexpr repeats names = placeholders();
    std::uint32_t change = offset > too_far ? latest - names.latest : 0;
    if (offset > names.latest) change = second - names.second;
    if (offset > names.second) change = third - names.third;
    return offset + change;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE repeats fill_in(const repeats& later) const noexcept {
    return {fill_in(later.latest), fill_in(later.second), fill_in(later.third)};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_open() const noexcept {
    return max(latest, max(second, third)) > too_far;
  }

  template <class Warp>
  [[nodiscard]] CUDEC_DETAIL_INLINE repeats of_lane(Warp warp, std::uint32_t lane) const noexcept {
    return {warp.shuffle(latest, lane), warp.shuffle(second, lane), warp.shuffle(third, lane)};
  }
};

/// Composes each lane's function with those of the lanes below. New offsets soon push the
/// placeholders out, so it seldom takes all five rounds.
template <class Warp>
CUDEC_DETAIL_INLINE repeats compose_lanes(Warp warp, repeats own) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t step = 1; warp.ballot(warp.rank() >= step && own.is_open()) != 0; step *= 2) {
    const repeats below = own.of_lane(warp, warp.rank() - step);
    if (warp.rank() >= step) own = below.fill_in(own);
  }
  return own;
}

template <class Group>
struct repeats_storage {
  repeats of_warp[team_count<Group>];
};

/// Returns the offsets before this thread's sequences, whose function is `own`. `carried` is those
/// before the whole group's, and becomes those after them. `memory` needs a barrier between calls.
template <class Group>
CUDEC_DETAIL_INLINE repeats scan_repeats(Group group, repeats own, repeats& carried,
                                         [[maybe_unused]] repeats_storage<Group>& memory) noexcept {
  repeats before = carried;
  if constexpr (Group::size == 1) {
    carried = before.fill_in(own);
    return before;
  } else {
    const auto warp = group.this_warp();
    constexpr std::uint32_t last = decltype(warp)::size - 1;
    own = compose_lanes(warp, own);
    if constexpr (team_count<Group> > 1) {
      const std::uint32_t index = group.warp_index();
      if (warp.rank() == last) memory.of_warp[index] = own;
      group.sync();
      const bool exists = warp.rank() < team_count<Group>;
      const repeats through =
          before.fill_in(compose_lanes(warp, exists ? memory.of_warp[warp.rank()] : repeats{}));
      carried = through.of_lane(warp, team_count<Group> - 1);
      const repeats earlier = through.of_lane(warp, index - 1);
      if (index != 0) before = earlier;
    }
    own = before.fill_in(own);
    if constexpr (team_count<Group> == 1) carried = own.of_lane(warp, last);
    const repeats below = own.of_lane(warp, warp.rank() - 1);
    return warp.rank() == 0 ? before : below;
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
