// The steps that cut chunks into parts.
//
// Only a unit's header says where the next one is, and a header takes most of a microsecond to
// load. So each slice guesses its first unit and walks on from there, and one warp then holds each
// guess to the exit of the slice before. A wrong guess costs only that slice's walk.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/search.hpp>
#include <cudec/detail/schedulers/framed/links.hpp>
#include <cudec/detail/schedulers/framed/part_table.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

struct weigh_chunk {
  template <class Table>
  CUDEC_DETAIL_INLINE static void run(const Table& table, std::size_t chunk) noexcept {
    add_to_counter(table.shared->claimed.input_bytes, table.chunks.spans(chunk).input.size());
  }
};

/// Gives a chunk its share of the slices, if it has enough blocks to gain by them. Shares round
/// down, so a second round gives what is `Left` to chunks that have at least half a slice's share.
template <bool Left>
struct claim_slices {
  template <class Table>
  CUDEC_DETAIL_INLINE static void run(const Table& table, std::size_t chunk) noexcept {
    if constexpr (!Left) table.first_slices[chunk] = no_index;
    const const_byte_span input = table.chunks.spans(chunk).input;
    const fineness& limits = table.limits;
    claims& claimed = table.shared->claimed;
    const auto share_of = [&](std::uint32_t all) {
      return input.size() / parts_of(claimed.input_bytes, all);
    };
    if (input.size() < 2 * limits.least_cell || (share_of(limits.slices) == 0) != Left) return;
    if (Left && share_of(2 * limits.slices) == 0) return;

    // The first block stands for all.
    cursor place{};
    unit first{};
    for (int units = 0; units < 8 && place.at < input.size() && first.holds == content::nothing;
         ++units) {
      if (advance(table.chunks.format(chunk), input, place, first) != cause::none) return;
    }
    const std::size_t block = first.data.size();
    if (block > input.size() / 2) return;
    // A slice holds several blocks, so that each finds one.
    std::size_t cells = min((Left ? 1 : share_of(limits.slices)) * slice_cells,
                            input.size() / max<std::size_t>(limits.least_cell, block / 8));
    std::uint32_t first_window = no_index;
    if (table.chunks.writes && is_linked<typename Table::format_type>(place.state)) {
      if constexpr (Left) return;
      cells = min(min(cells, max<std::size_t>(share_of(limits.windows), 1) - 1),
                  input.size() / max<std::size_t>(limits.least_linked_cell, block));
      if (cells < limits.least_linked_cells) return;
      first_window = static_cast<std::uint32_t>(add_to_counter(claimed.windows, cells + 1));
    }

    const std::size_t cell_bytes = parts_of(input.size(), cells);
    const auto slices =
        static_cast<std::uint32_t>(parts_of(input.size(), cell_bytes * slice_cells));
    const auto first_slice = static_cast<std::uint32_t>(add_to_counter(claimed.slices, slices));
    if (first_slice >= limits.slices) return;
    table.first_slices[chunk] = first_slice;
    table.shared->cuts[first_slice] = {.chunk = chunk,
                                       .cell_bytes = cell_bytes,
                                       .decoded_bytes = 0,
                                       .fault = none,
                                       .first_slice = first_slice,
                                       .slices = slices,
                                       .first_window = first_window,
                                       .likely_state = place.state,
                                       .is_searched = block < limits.search_bytes};
    for (std::uint32_t i = 0; i < slices; ++i) {
      table.shared->first_slices[first_slice + i] = first_slice;
    }
  }
};

/// Lists a slice's parts, from the first unit that begins in it. Returns the first unit after them,
/// which is at `none` after a broken one. A lane keeps each part.
template <class Warp, class Table>
CUDEC_DETAIL_INLINE cursor list_parts(Warp lanes, const Table& table, const cut& owner,
                                      std::uint32_t index, cursor place) noexcept {
  using format_type = typename Table::format_type;
  const format_type format = table.chunks.format(owner.chunk);
  const const_byte_span input = table.chunks.spans(owner.chunk).input;
  const std::uint64_t begin = (index - owner.first_slice) * owner.slice_bytes();
  const std::uint64_t own_end = begin + (lanes.rank() + 1) * owner.cell_bytes;
  const bool keeps_links = table.chunks.writes && !owner.has_windows();

  part own{};
  own.inherited.bytes = none;
  while (place.at < min<std::uint64_t>(begin + owner.slice_bytes(), input.size())) {
    const std::uint32_t cell = leading_lanes(lanes.ballot(own_end <= place.at));
    const std::uint64_t end = begin + (cell + 1) * owner.cell_bytes;
    if (lanes.rank() == cell) own.from = place;
    do {
      unit next;
      if (advance(format, input, place, next) != cause::none) {
        place.at = none;
      } else if (lanes.rank() == cell) {
        own.size = {own.size.least + next.least, own.size.most + next.most};
      }
    } while (place.at < input.size() &&
             (place.at < end || (keeps_links && is_linked<format_type>(place.state))));
    if (lanes.rank() == cell) own.end = place.at;
  }
  table.shared->parts[index * slice_cells + lanes.rank()] = own;
  return place;
}

/// Guesses a slice's first unit, and lists the parts that follow from it.
struct guess_parts {
  static constexpr std::uint32_t threads = 128;

  template <class Group>
  using storage = scan_storage<Group>;

  template <class Group, class Table>
  CUDEC_DETAIL_INLINE static void run(Group group, const Table& table, std::uint32_t index,
                                      storage<Group>& memory) noexcept {
    const cut owner = table.cut_of(index);
    cursor entry{0, none, 0};
    if (index != owner.first_slice) {
      entry = guess_entry(group, table, owner, index, memory);
    } else if (owner.has_windows()) {
      write_patterns(group, table, owner);
    }
    if (team_index(group) != 0) return;
    const cursor exit = list_parts(group.this_warp(), table, owner, index, entry);
    if (group.rank() == 0) table.shared->slices[index] = {entry, exit, none, {}};
  }

 private:
  /// A run that starts falsely has often landed on a true unit by chance. So the search begins some
  /// way before the slice, where a false start does no harm.
  template <class Group, class Table>
  CUDEC_DETAIL_INLINE static cursor guess_entry(Group group, const Table& table, const cut& owner,
                                                std::uint32_t index,
                                                storage<Group>& memory) noexcept {
    const auto format = table.chunks.format(owner.chunk);
    const const_byte_span input = table.chunks.spans(owner.chunk).input;
    const std::uint64_t begin = (index - owner.first_slice) * owner.slice_bytes();
    const auto lead = min<std::uint64_t>(owner.slice_bytes(), table.limits.search_bytes);
    cursor place{begin - lead, none, owner.likely_state};
    place.at = owner.is_searched ? find_run(group, format, input, place, begin, memory) : none;
    for (unit next; place.at < begin;) {
      if (advance(format, input, place, next) != cause::none) place.at = none;
    }
    return {place.at, none, place.state};
  }
};

/// The warp of a chunk's first slice follows its true units. It confirms up to 32 slices at once.
struct confirm_parts {
  static constexpr std::uint32_t threads = 32;

  template <class Group>
  using storage = no_storage;

  template <class Warp, class Table>
  CUDEC_DETAIL_INLINE static void run(Warp lanes, const Table& table, std::uint32_t index,
                                      no_storage& /*memory*/) noexcept {
    const cut owner = table.cut_of(index);
    if (index != owner.first_slice) return;
    const std::size_t size = table.chunks.spans(owner.chunk).input.size();
    for (cursor place{}; place.at < size;) {
      const auto first = index + static_cast<std::uint32_t>(place.at / owner.slice_bytes());
      const std::uint32_t own = min(first + lanes.rank(), index + owner.slices - 1);
      slice& guess = table.shared->slices[own];
      const cursor entry = guess.entry;
      const cursor exit = guess.exit;
      const cursor before = own == first ? place : table.shared->slices[own - 1].exit;
      const std::uint32_t right =
          leading_lanes(lanes.ballot(own == first + lanes.rank() && entry.at != none &&
                                     entry.at == before.at && entry.state == before.state));
      if (right == 0) {
        if (lanes.rank() == 0) guess.frame_at = place.frame_at;
        place = list_parts(lanes, table, owner, first, place);
        continue;
      }

      const std::uint32_t openers = lanes.ballot(exit.frame_at != none);
      const auto frame_after = [&](std::uint32_t count) {
        const std::uint32_t among = count == 32 ? openers : openers & ((1U << count) - 1);
        const std::uint64_t latest = shuffle_wide(
            lanes, exit.frame_at, static_cast<std::uint32_t>(bit::bit_width(among)) - 1);
        return among != 0 ? latest : place.frame_at;
      };
      const std::uint64_t frame_at = frame_after(lanes.rank());
      if (lanes.rank() < right) guess.frame_at = frame_at;
      place.frame_at = frame_after(right);
      place.at = shuffle_wide(lanes, exit.at, right - 1);
      place.state = lanes.shuffle(exit.state, right - 1);
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
