// Values that are listed apart, and replace those that an encoding gives.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/vectors.hpp>
#include <cudec/integers/fastlanes/buffers.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace fastlanes {

/// Patch i replaces the value at index `positions[i] - base` with `values[i]`.
template <class T>
struct patch_list {
  index_ref positions = {}; ///< Ascending.
  array_ref<T> values = {};
  std::size_t base = 0;

  /// Optional, and faster than a search: for each vector, how many patches came before it in the
  /// unsliced array. A slice cut off the first `skip` patches of its first vector.
  index_ref chunks = {};
  std::size_t skip = 0;
};

} // namespace fastlanes

namespace detail::fastlanes {

using cudec::fastlanes::patch_list;

template <class T>
CUDEC_DETAIL_INLINE cause patch_fault(const patch_list<T>& patches, array_shape shape) noexcept {
  if (!patches.positions.valid() || !patches.values.valid() || !patches.chunks.valid() ||
      patches.base > max_values) {
    return cause::invalid_parameter;
  }
  if (patches.values.size() != patches.positions.size() ||
      (patches.chunks.size() != 0 && patches.chunks.size() != shape.vectors())) {
    return cause::side_buffer_size;
  }
  return patches.positions.size() <= shape.count ? cause::none : cause::patch_out_of_range;
}

template <class T>
struct patch {
  std::uint64_t position;
  std::uint64_t previous; ///< The position of the patch before it in the list, if any.
  bits_t<T> value;
};

/// The patches of one vector. A whole team makes each call.
///
/// The vectors' runs of patches cover the list. Each checks that its own ascend and lie in it, so
/// together they check the list and its index.
template <class T>
class vector_patches {
 public:
  template <class Team>
  CUDEC_DETAIL_INLINE vector_patches(Team team, const patch_list<T>& list, array_shape shape,
                                     std::uint32_t vector, cause& worst) noexcept
      : list_{list}, shape_{shape}, vector_{vector} {
    if (list.positions.size() == 0) return;
    const auto [first, last] =
        both(team, [&](std::uint32_t next) { return before(vector + next); });
    if (first <= last && last <= list.positions.size() && last - first <= vector_size) {
      first_ = first;
      count_ = static_cast<std::uint32_t>(last - first);
    } else {
      note(worst, misplacement());
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool empty() const noexcept { return count_ == 0; }

  /// Loads a patch for each thread, as far as there are any after the first `done`.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE patch<T> fetch(Team team, std::uint32_t done) const noexcept {
    if (done >= count_) return {};
    const std::size_t i = first_ + min(done + team.rank(), count_ - 1);
    return {list_.positions[i], list_.positions[i == 0 ? 0 : i - 1],
            load_value<bits_t<T>>(bytes_in(list_.values), i)};
  }

  /// After a barrier, calls `put(position, bits)` for each patch, never twice with one position.
  /// `next` is `fetch(team, 0)`, which the caller can ask for early. Ends with a barrier.
  template <class Team, class Put>
  CUDEC_DETAIL_INLINE void apply(Team team, patch<T> next, cause& worst, Put put) const noexcept {
    const position_range range = shape_.range(vector_);
    const std::uint64_t lowest = list_.base + shape_.index(vector_, range.begin);
    bool broken = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t done = 0; done < count_; next = fetch(team, done += Team::size)) {
      const bool real = done + team.rank() < count_;
      const bool ascends = next.previous < next.position || first_ + done + team.rank() == 0;
      const std::uint64_t index = next.position - lowest;
      if (real && (!ascends || index >= range.end - range.begin)) {
        note(worst, fault_of(next.position, ascends));
        broken = true;
      }
      broken = any_of(team, broken);
      if (real && !broken) put(range.begin + static_cast<std::uint32_t>(index), next.value);
    }
    team.sync();
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE cause fault_of(std::uint64_t position,
                                                   bool ascends) const noexcept {
    if (position - list_.base >= shape_.count) return cause::patch_out_of_range;
    return ascends ? misplacement() : cause::unordered_patches;
  }

  /// How many patches come before a vector, which may be the one after the last.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t before(std::uint32_t vector) const noexcept {
    if (vector == shape_.vectors()) return list_.positions.size();
    if (list_.chunks.size() != 0) {
      const std::uint64_t entries = list_.chunks[vector] - list_.chunks[0];
      return entries - min<std::uint64_t>(entries, list_.skip);
    }
    const std::uint64_t bound = list_.base + shape_.index(vector, 0);
    std::size_t low = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t high = vector == 0 ? 0 : list_.positions.size(); low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (list_.positions[middle] < bound) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Without an index, only disorder can hand a vector the wrong patches.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause misplacement() const noexcept {
    return list_.chunks.size() != 0 ? cause::misplaced_patch : cause::unordered_patches;
  }

  const patch_list<T>& list_;
  array_shape shape_;
  std::uint32_t vector_;
  std::size_t first_ = 0;
  std::uint32_t count_ = 0;
};

/// Lists the values that are above `largest`. There must be exactly as many as `list` has room for.
template <class T, class Group, class View>
CUDEC_DETAIL_INLINE cause write_patches(const patch_list<T>& list, Group group, View values,
                                        bits_t<T> largest, scan_storage<Group>& memory) noexcept {
  const std::size_t room = list.positions.size();
  if (!list.positions.writable() || !list.values.writable() || !list.chunks.writable() ||
      list.base != 0 || list.skip != 0 ||
      !can_hold(list.chunks, list.chunks.size() == 0 ? 0 : room) ||
      !can_hold(list.positions, room == 0 ? 0 : values.size - 1)) {
    return cause::invalid_parameter;
  }
  std::size_t found = 0;
  for (std::size_t first = 0; first < values.size; first += Group::size) {
    const std::size_t index = first + group.rank();
    const bits_t<T> value = index < values.size ? values[index] : 0;
    const bool wide = value > largest;
    const auto place =
        any_of(group, wide) ? scan(group, wide ? 1U : 0U, memory) : sums<std::uint32_t>{};
    if (place.total > room - found) return cause::value_too_wide;
    if (index % vector_size == 0 && index / vector_size < list.chunks.size()) {
      store_index(list.chunks, index / vector_size, found + place.before);
    }
    if (wide) {
      store_index(list.positions, found + place.before, index);
      store_value(writable_bytes_in(list.values), found + place.before, value);
    }
    found += place.total;
  }
  return found == room ? cause::none : cause::side_buffer_size;
}

} // namespace detail::fastlanes
} // namespace cudec::inline CUDEC_DETAIL_ABI
