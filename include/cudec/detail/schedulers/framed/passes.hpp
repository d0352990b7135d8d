// Decodes a batch of containers with many groups on each large one.
//
// Each part runs the same `reader` as a whole chunk does, from the state that it would have there.
// So the first part with a fault has the fault that a single group would meet.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/schedulers/framed/cutting.hpp>
#include <cudec/detail/schedulers/framed/links.hpp>
#include <cudec/detail/schedulers/framed/part_table.hpp>
#include <cudec/detail/schedulers/framed/placing.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// One run of groups over the items that have `Task`.
template <task Task, class Table>
struct pass {
  using format_type = typename Table::format_type;
  static constexpr bool writes = Task == task::write;

  Table table;
  bool takes_chunks; ///< Those that are not cut. Such a pass that writes also probes links.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t size() const noexcept {
    return table.chunks.size() + table.limits.slices * slice_cells;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_work(std::size_t item) const noexcept {
    if (item < table.chunks.size()) return takes_chunks && table.first_slices[item] == no_index;
    const std::size_t cell = item - table.chunks.size();
    const part* const own = table.is_claimed(cell / slice_cells) ? table.part_in(cell) : nullptr;
    return own != nullptr && own->next == Task;
  }

  struct extent {
    std::size_t input;
    std::size_t capacity;
  };

  /// Of an item that has work.
  [[nodiscard]] CUDEC_DETAIL_INLINE extent extent_of(std::size_t item) const noexcept {
    if (item < table.chunks.size()) {
      const chunk_spans spans = table.chunks.spans(item);
      return {spans.input.size(), writes ? spans.output.size() : 0};
    }
    const std::size_t cell = item - table.chunks.size();
    const part& own = table.shared->parts[cell];
    return {own.end != none ? own.end - own.from.at : table.cut_of(cell / slice_cells).cell_bytes,
            writes ? own.size.most : 0};
  }

  /// The caller stores the result in the table's `outcomes`.
  template <class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(Group group, std::size_t item, Storage& memory) const noexcept {
    const bool is_part = item >= table.chunks.size();
    const std::size_t cell = item - table.chunks.size();
    const cut* const owner = is_part ? &table.cut_of(cell / slice_cells) : nullptr;
    const std::size_t chunk = is_part ? owner->chunk : item;
    part* const own = is_part ? &table.shared->parts[cell] : nullptr;

    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t plane = 0;; ++plane) {
      const chunk_spans spans = table.chunks.spans(chunk);
      if (!spans.is_valid) return failure(cause::invalid_chunk);
      reader<format_type, writes> units{table.chunks.format(chunk), spans.input, spans.output};
      if (is_part) resume(units, *owner, cell, plane);
      const result done = units.read(group, is_part ? own->end : none, memory);
      if (!is_part || done.status != status::ok) return done;

      // Other parts may be reading this, but then it has its value from an earlier pass.
      if (group.rank() == 0 && own->opened != units.opened) own->opened = units.opened;
      if (!probes(*owner)) return done;
      keep_history(group, units.behind(), units.output.data() + units.written,
                   table.plane(*owner, cell - owner->first_slice * slice_cells + 1, plane));
      if (plane + 1 == plane_count) return done;
    }
  }

 private:
  /// Whether the chunk's parts run once after each pattern of `links.hpp`.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool probes(const cut& owner) const noexcept {
    return writes && has_links<format_type> && takes_chunks && owner.has_windows();
  }

  CUDEC_DETAIL_INLINE void resume(reader<format_type, writes>& units, const cut& owner,
                                  std::size_t cell,
                                  [[maybe_unused]] std::uint32_t plane) const noexcept {
    part& own = table.shared->parts[cell];
    units.place = table.start_of(cell);
    units.inherited = &own.inherited;
    units.output = units.output.subspan(min<std::uint64_t>(own.output_at, units.output.size()));
    if constexpr (writes && has_links<format_type>) {
      if (!format_type::is_linked(units.place.state)) return;
      const std::uint64_t known = own.output_at -
                                  table.output_of_frame(owner, units.place.frame_at) +
                                  units.format.dictionary_for(units.place.state).size();
      units.window = const_byte_span{table.plane(owner, own.window, plane), window_bytes}.last(
          min<std::uint64_t>(known, window_bytes));
    }
  }
};

/// Has `runner` take the steps in order. It calls `Step::run` for each chunk in `for_chunks`, and
/// with a group for each claimed slice in `for_slices`. `run` takes a `pass`.
template <class Table, class Runner>
void run_passes(const Table& table, Runner& runner) {
  using format_type = typename Table::format_type;
  const auto place = [&]<round Round>(place_parts<Round> step) {
    runner.for_slices(tally_parts{});
    runner.for_slices(step);
  };
  const auto measure = [&] { runner.run(pass<task::measure, Table>{table, !table.chunks.writes}); };
  const auto write = [&](bool first) { runner.run(pass<task::write, Table>{table, first}); };

  runner.for_chunks(weigh_chunk{});
  runner.for_chunks(claim_slices<false>{});
  runner.for_chunks(claim_slices<true>{});
  runner.for_slices(guess_parts{});
  runner.for_slices(confirm_parts{});
  if (!table.chunks.writes) {
    place(place_parts<round::measuring>{});
    measure();
    place(place_parts<round::mending>{});
  } else if constexpr (format_type::sizes_blocks) {
    place(place_parts<round::writing>{});
    write(true);
  } else {
    place(place_parts<round::measuring>{});
    measure();
    place(place_parts<round::writing>{});
    measure();
    write(true);
    place(place_parts<round::mending>{});
    if constexpr (has_links<format_type>) runner.for_slices(resolve_windows{});
    write(false);
  }
  runner.for_slices(judge_parts{});
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
