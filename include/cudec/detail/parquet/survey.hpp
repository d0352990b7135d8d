// The steps before any column has memory: they check a page, and count what it holds.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/parquet/strings.hpp>
#include <cudec/detail/parquet/sections.hpp>
#include <cudec/detail/parquet/work.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

struct check_crc {
  template <class Group>
  using storage = crc32::storage<Group>;

  CUDEC_HOST_DEVICE static bool wants(const page_plan& page, const leaf_plan& /*leaf*/) noexcept {
    return page.header.has_crc;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause run(Group group, const page_task& task,
                                       storage<Group>& memory) noexcept {
    const page_header& header = task.page.header;
    const std::uint32_t found = crc32::of(group, {header.stored, header.stored_size}, memory);
    return found == header.crc ? cause::none : cause::checksum_mismatch;
  }
};

class count_entries {
 public:
  template <class Group>
  struct storage {
    level_storage<Group> levels;
    scan_storage<Group> sums;
  };

  CUDEC_HOST_DEVICE static bool wants(const page_plan& /*page*/,
                                      const leaf_plan& /*leaf*/) noexcept {
    return true;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause run(Group group, const page_task& task,
                                       storage<Group>& memory) noexcept {
    if (const result* done = task.page.decompressed; done != nullptr && done->status != status::ok)
      return done->cause == cause::output_full ? cause::size_mismatch : done->cause;
    const std::uint32_t entries = task.page.header.entries;
    const page_sections sections{task};
    if (sections.is_cut) return cause::truncated;

    const leaf_plan& leaf = task.leaf;
    const bool is_data = task.page.header.is_data();
    const tally defined = count(group, sections.definitions, entries,
                                is_data ? leaf.max_definition : 0, leaf.item_level, memory);
    if (defined.fault != cause::none) return defined.fault;
    const bool has_list = is_data && leaf.has_list();
    const tally repeated =
        has_list ? count(group, sections.repetitions, entries, 1, 0, memory) : tally{};
    if (group.rank() == 0) {
      task.report.rows = entries - repeated.highest;
      task.report.items = defined.reaching;
      task.report.values = defined.highest;
      task.report.continues_row = repeated.first != 0;
    }
    return repeated.fault;
  }

 private:
  struct tally {
    std::uint32_t highest = 0;
    std::uint32_t reaching = 0;
    std::uint32_t first = 0; ///< The first level, which only the first thread knows.
    cause fault = cause::none;
  };

  /// Counts the levels that are `most`, and those that are `least` or more.
  template <class Group>
  CUDEC_DETAIL_INLINE static tally count(Group group, const_byte_span runs, std::uint32_t entries,
                                         std::uint32_t most, std::uint32_t least,
                                         storage<Group>& memory) noexcept {
    if (most == 0 || is_one_run(runs, entries, most)) return {entries, entries, most};
    tally own;
    bool is_wrong = false;
    own.fault = read_levels(group, runs, entries, most, memory.levels,
                            [&](std::uint32_t index, std::uint32_t level) {
                              own.highest += level == most ? 1 : 0;
                              own.reaching += level >= least ? 1 : 0;
                              own.first = index == 0 ? level : own.first;
                              is_wrong = is_wrong || level > most;
                            });
    if (any_of(group, is_wrong) && own.fault == cause::none) own.fault = cause::invalid_level;
    return {scan(group, own.highest, memory.sums).total,
            scan(group, own.reaching, memory.sums).total, own.first, own.fault};
  }

  /// As writers give a column with no nulls.
  CUDEC_DETAIL_INLINE static bool is_one_run(const_byte_span runs, std::uint32_t entries,
                                             std::uint32_t level) noexcept {
    hybrid_walker<std::uint8_t> walker{runs, 0, level_width(level)};
    parquet::run<std::uint8_t> first{};
    return entries != 0 && walker.next(thread{}, entries, first) == cause::none &&
           first.width == 0 && first.count == entries && first.base == level;
  }
};

/// Finds the room that the strings of a delta encoding need.
struct measure_deltas {
  template <class Group>
  using storage = string_storage<Group>;

  CUDEC_HOST_DEVICE static bool wants(const page_plan& page, const leaf_plan& leaf) noexcept {
    return page.has_delta_strings() && leaf.format.how != conversion::none;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static cause run(Group group, const page_task& task,
                                       storage<Group>& memory) noexcept {
    if (task.report.values == 0) return cause::none;
    const const_byte_span input = page_sections{task}.values;
    result size = delta_walker<std::uint32_t>{input}.stated();
    if (size.status != status::ok) return size.cause;
    if (size.bytes != task.report.values) return cause::size_mismatch;
    size = task.page.header.values == encoding::delta_byte_array
               ? delta_string_engine::decoded_size(group, input, memory)
               : delta_length_engine::decoded_size(group, input, memory);
    if (group.rank() == 0) task.report.unpacked_bytes = size.bytes;
    return size.cause;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
