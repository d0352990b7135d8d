// The steps that give parts their places in the output and their tasks, and judge the whole.
//
// A block that does not declare its size is nearly always full, so a part can be written where it
// would then belong, and again if that proves wrong. But no byte past the true end may change. So
// that is done only below a size that the output is known to reach, and enough of the last parts
// are measured first for that to cover all the others.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/schedulers/framed/part_table.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// Takes in what a slice's parts have just done, and sums their sizes.
struct tally_parts {
  static constexpr std::uint32_t threads = slice_cells;

  template <class Group>
  using storage = no_storage;

  template <class Warp, class Table>
  CUDEC_DETAIL_INLINE static void run(Warp lanes, const Table& table, std::uint32_t index,
                                      no_storage& /*memory*/) noexcept {
    const std::uint32_t cell = index * slice_cells + lanes.rank();
    bounds size{};
    if (part* const own = table.part_in(cell); own != nullptr) {
      if (own->next != task::nothing) {
        const result done = table.outcomes[table.chunks.size() + cell];
        // A faulty part keeps all its room, so that no other writes into it.
        if (done.status == status::ok) own->size.most = done.bytes;
        own->size.least = own->size.most;
        own->fault = done.cause;
        own->is_written = own->next == task::write;
        own->next = task::nothing;
      }
      size = own->size;
    }
    size = {sum_warp(lanes, size.least), sum_warp(lanes, size.most)};
    if (lanes.rank() == 0) table.shared->slices[index].size = size;
  }
};

enum class round : std::uint8_t {
  measuring, ///< The parts that cannot be written on trust.
  writing,   ///< Those that can. Any others whose size is still open are measured.
  mending,   ///< All sizes are known: the parts that are not in their places.
};

/// Places a slice's parts as if those of unknown size were full, and gives them their tasks.
template <round Round>
struct place_parts {
  static constexpr std::uint32_t threads = slice_cells;

  template <class Group>
  using storage = no_storage;

  template <class Warp, class Table>
  CUDEC_DETAIL_INLINE static void run(Warp lanes, const Table& table, std::uint32_t index,
                                      no_storage& /*memory*/) noexcept {
    cut& owner = table.cut_of(index);
    part* const own = table.part_in(index * slice_cells + lanes.rank());
    const bounds size = own != nullptr ? own->size : bounds{};
    bounds earlier{};
    bounds all{};
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t i = lanes.rank(); i < owner.slices; i += Warp::size) {
      const bounds each = table.shared->slices[owner.first_slice + i].size;
      all = {all.least + each.least, all.most + each.most};
      if (owner.first_slice + i < index) earlier = all;
    }
    all = {sum_warp(lanes, all.least), sum_warp(lanes, all.most)};
    const bounds before{sum_warp(lanes, earlier.least) + scan_warp(lanes, size.least).before,
                        sum_warp(lanes, earlier.most) + scan_warp(lanes, size.most).before};
    if (index == owner.first_slice && lanes.rank() == 0) owner.decoded_bytes = all.most;
    if (own == nullptr) return;

    own->next = choose(table, owner, *own, before, all);
    own->output_at = before.most;
    if (own->next != task::nothing) own->inherited.bytes = none;
  }

 private:
  template <class Table>
  CUDEC_DETAIL_INLINE static task choose(const Table& table, const cut& owner, const part& own,
                                         bounds before, bounds all) noexcept {
    if (!table.chunks.writes || owner.has_windows()) {
      if (Round == round::mending) return task::nothing;
      return Round == round::measuring ? task::measure : task::write;
    }
    if (Round == round::mending) {
      return own.is_written && own.output_at == before.most ? task::nothing : task::write;
    }

    // If the chunk decodes, it reaches `sure`.
    const chunk_spans spans = table.chunks.spans(owner.chunk);
    const std::uint64_t capacity = spans.output.size();
    const std::uint64_t declared = content_size<typename Table::format_type>(spans.input);
    std::uint64_t sure = max(all.least, declared == none ? 0 : declared);
    const std::uint64_t end = before.most + own.size.most;
    if (Round == round::measuring && all.most - end > own.size.most) {
      // So it will, once the parts after this one prove full, but for one block.
      sure = max(sure, before.least + own.size.least + (all.most - end - own.size.most));
    }
    const bool may_be_full = all.most <= capacity + own.size.most;
    const bool is_safe =
        may_be_full && end <= (table.chunks.exact ? capacity : min(sure, capacity));
    if (Round == round::writing && (is_safe || before.is_exact())) return task::write;
    return is_safe || own.size.is_exact() ? task::nothing : task::measure;
  }
};

/// Checks the frames that end in a slice's parts and began before them, and notes its faults.
struct judge_parts {
  static constexpr std::uint32_t threads = slice_cells;

  template <class Group>
  struct storage {
    std::uint32_t checksum;
  };

  template <class Warp, class Table>
  CUDEC_DETAIL_INLINE static void run(Warp lanes, const Table& table, std::uint32_t index,
                                      [[maybe_unused]] storage<Warp>& memory) noexcept {
    using format_type = typename Table::format_type;
    cut& owner = table.cut_of(index);
    const chunk_spans spans = table.chunks.spans(owner.chunk);
    const std::uint32_t cell = index * slice_cells + lanes.rank();
    const part* const own = table.part_in(cell);
    // A frame's end comes before any fault of the part's own.
    const auto report = [&](std::uint64_t order, cause broken) {
      lower_to(owner.fault, (2 * cell + order) * 256 + static_cast<std::uint64_t>(broken));
    };

    const_byte_span frame;
    bool is_summed = false;
    if (own != nullptr) {
      const bool has_run = own->next != task::nothing;
      const cause fault = has_run ? table.outcomes[table.chunks.size() + cell].cause : own->fault;
      if (fault != cause::none) report(1, fault);
      if (own->inherited.bytes != none) {
        const std::uint64_t header = table.start_of(cell).frame_at;
        const std::uint64_t begin = table.output_of_frame(owner, header);
        const std::uint64_t end = own->output_at + own->inherited.bytes;
        const cause misfit = check_size<format_type>(spans.input.subspan(header), end - begin,
                                                     own->inherited.checksum);
        if (misfit != cause::none) {
          report(0, misfit);
        } else if (table.chunks.writes && begin <= end && end <= spans.output.size()) {
          frame = spans.output.subspan(begin, end - begin); // else an earlier part has a fault
          is_summed = own->inherited.has_checksum;
        }
      }
    }
    if constexpr (requires { requires !format_type::sums_output; }) {
      for (std::uint32_t left = lanes.ballot(is_summed); left != 0; left &= left - 1) {
        const auto lane = static_cast<std::uint32_t>(bit::countr_zero(left));
        const std::uint64_t begin =
            shuffle_wide(lanes, address_of(frame.data()) - address_of(spans.output.data()), lane);
        const std::uint64_t size = shuffle_wide(lanes, frame.size(), lane);
        const std::uint32_t stated =
            table.shared->parts[index * slice_cells + lane].inherited.checksum;
        const bool holds = passes(table.chunks.format(owner.chunk), lanes, true, stated,
                                  spans.output.subspan(begin, size), memory);
        if (!holds && lanes.rank() == lane) report(0, cause::checksum_mismatch);
      }
    }
  }
};

/// A chunk's result, once all steps have run.
template <class Table>
CUDEC_DETAIL_INLINE result verdict(const Table& table, std::size_t chunk) noexcept {
  if (table.first_slices[chunk] == no_index) return table.outcomes[chunk];
  const cut& owner = table.shared->cuts[table.first_slices[chunk]];
  return owner.fault == none ? success(owner.decoded_bytes)
                             : failure(static_cast<cause>(owner.fault % 256));
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
