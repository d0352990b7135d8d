// The `slicer` of one long frame. A slice is a block, which its header finds.
//
// A block's entropy streams take one thread a millisecond, so a round has as many blocks as the
// scratch can hold the records of. They are then listed as segments, a share of them at a time.
// Meanwhile one thread follows the headers of the next round's.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/cursor.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/repeats.hpp>
#include <cudec/detail/formats/zstd/segments.hpp>
#include <cudec/detail/formats/zstd/waves.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

class slicer {
  enum class stage : std::uint8_t { start, listing, entropy, segments, offsets, taken };

  /// What `waves` needs of a storage to decode the entropy streams.
  template <class Group>
  struct entropy_slots {
    static constexpr std::uint32_t slots = 4;
    using team = team_t<Group>;

    entropy_storage entropy[slots];
    block_job jobs[slots];
    code_table codes;
  };

 public:
  static constexpr std::uint32_t slices_per_block = entropy_slots<thread>::slots;
  static constexpr std::uint32_t pool_share = 74;
  static constexpr std::uint32_t usual_window = slicing::segment::farthest;
  static constexpr checksum_family sums = checksum_family::serial;

  using slice = block_slice;

  /// If it stops short of the input's end, only the frame is left right.
  struct state {
    frame_header frame;
    std::uint64_t position;
    table_sources sources;
    repeats offsets;
    std::uint32_t checksum; ///< That the frame states, once it has ended.
    bool may_pad;
  };

  struct round {
    stage done;
    std::uint32_t listed; ///< For the next round.
    std::uint64_t list_from;
    std::uint32_t count;
    std::uint32_t first; ///< Of those that are being listed as segments.
    std::uint32_t last;
  };

  template <class Group>
  struct storage {
    entropy_slots<Group> wave;
    segments_storage<Group> listing;
  };

  using bench = slicing::workbench<slicer>;

  /// A step with nothing in it stops the team.
  template <class Group>
  CUDEC_DETAIL_INLINE static slicing::next_step advance(Group group, const bench& at, round& now,
                                                        storage<Group>& all) noexcept {
    expand_storage<Group>& memory = all.listing.expansion;
    if (now.done == stage::start) {
      now.done = stage::listing;
      now.list_from = at.job.state.position;
      return {1};
    }
    if (now.done == stage::listing || (now.done == stage::taken && now.first == now.count)) {
      const std::uint32_t count = split_blocks(group, at, now.listed, memory.sums);
      if (count == 0) return {};
      const slice& last = at.slices[count - 1];
      now = {stage::entropy, 0, last.job.is_last ? nowhere : last.end, count, 0, 0};
      return {1 + (count - 1) / slices_per_block + 1};
    }
    if (now.done == stage::entropy || now.done == stage::taken) {
      now.done = stage::segments;
      now.last = now.first + place_segments(group, at, now, memory.sums);
      return {now.last - now.first};
    }
    const std::uint32_t count = now.last - now.first;
    slice* const slices = at.slices + now.first;
    if (count_while(group, count, memory.sums,
                    [&](std::uint32_t i) { return !slices[i].is_broken; }) != count)
      return {};
    if (now.done == stage::offsets) {
      now.done = stage::taken;
      return {0, now.first, count};
    }
    now.done = stage::offsets;
    scan_offsets(group, slices, count, at.job.state.offsets, memory.offsets);
    return {count};
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void run(Group group, const bench& at, std::uint32_t item,
                                      storage<Group>& memory) noexcept {
    const stage now = at.round.done;
    if (now <= stage::entropy && item == 0) {
      if (group.rank() == 0) list_headers(at);
    } else if (now == stage::offsets) {
      fill_in_offsets(group, at.slices[at.round.first + item], memory.listing.expansion.sums);
    } else {
      memory.wave.codes.fill(group);
      if (now == stage::entropy) return decode_entropy(group, at, item - 1, memory.wave);
      list_segments(group, at.slices[at.round.first + item], at.pool.data(), memory.wave.codes,
                    memory.listing);
    }
  }

  CUDEC_DETAIL_INLINE static bool commit(const bench& at, std::uint32_t taken) noexcept {
    round& now = at.round;
    if (taken == 0 || taken != now.last - now.first) return false;
    now.first = now.last;
    at.job.state.position = at.slices[now.last - 1].end;
    at.job.has_ended = at.slices[now.last - 1].job.is_last;
    return !at.job.has_ended;
  }

 private:
  static constexpr std::uint64_t nowhere = UINT64_MAX;

  /// The front of the pool has records and literals, and the rest segments.
  CUDEC_DETAIL_INLINE static std::uint32_t record_room(const bench& at) noexcept {
    return static_cast<std::uint32_t>(at.pool.size() / line_bytes * 5 / 8 * line_bytes);
  }

  /// With one thread. A block's records take more room than its input does.
  CUDEC_DETAIL_INLINE static void list_headers(const bench& at) noexcept {
    if (at.round.list_from == nowhere) return;
    const const_byte_span input{as_global(at.job.input.data()), at.job.input.size()};
    const frame_header frame = at.job.state.frame;
    const std::uint64_t stop = at.round.list_from + record_room(at) / 4 * 3;
    byte_reader rest{input.subspan(at.round.list_from)};
    std::uint32_t count = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (block_header header{}; !header.is_last && count < at.blocks * slices_per_block; ++count) {
      const std::uint64_t position = input.size() - rest.remaining();
      if (position >= stop || read_block_header(rest, frame, header) != cause::none) break;
      at.slices[count].listed_at = position;
    }
    at.round.listed = count;
  }

  /// Reads the sections of a listed block. The sources of the tables that it does not give are the
  /// input's first byte, which no table is.
  CUDEC_DETAIL_INLINE static void split(const bench& at, slice& own) noexcept {
    const const_byte_span input = at.job.input;
    const table_list unknown{input.data(), 1, 0};
    block_job& job = own.job;
    job.parts.sources = {{input.data(), 1}, {unknown, unknown, unknown}};
    job.frame = at.job.state.frame;
    job.chunk = input.data();
    byte_reader rest{input.subspan(own.listed_at)};
    block_header header{};
    own.is_broken = read_block_header(rest, job.frame, header) != cause::none ||
                    split_block(header, job.parts) != cause::none ||
                    job.parts.least_bytes() > job.frame.block_limit;
    job.is_last = header.is_last;
    own.end = input.size() - rest.remaining();
    if (own.is_broken || !header.is_last) return;
    at.job.state.checksum = header.checksum;
    at.job.state.may_pad = allows_padding(job.frame, header, block_type::raw);
  }

  /// Makes jobs of as many listed blocks as are valid and fit, and returns their number. Ends with
  /// a barrier.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t split_blocks(Group group, const bench& at,
                                                        std::uint32_t listed,
                                                        scan_storage<Group>& memory) noexcept {
    std::uint32_t taken = 0; // of the room for records
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t first = 0;; first += Group::size) {
      slice* const row = at.slices + first;
      slice& own = row[min(group.rank(), max(listed - first, 1U) - 1)];
      bool is_valid = first + group.rank() < listed;
      if (is_valid) split(at, own);
      is_valid = is_valid && !own.is_broken;
      const auto bytes = scan(group, is_valid ? own.job.scratch_bytes() : 0, memory);
      if (is_valid) own.job.scratch_at = taken + bytes.before;
      taken += bytes.total;
      is_valid = inherit_tables(group, at, row, is_valid, memory) &&
                 own.job.scratch_at + own.job.scratch_bytes() <= record_room(at);
      const std::uint32_t count = count_leading(group, is_valid, memory);
      if (group.rank() + 1 == count) at.job.state.sources = own.job.parts.sources;
      group.sync();
      if (count != Group::size || first + count == listed) return first + count;
    }
  }

  /// Gives each block that `is_valid` the latest tables before it. Returns whether it still is.
  template <class Group>
  CUDEC_DETAIL_INLINE static bool inherit_tables(Group group, const bench& at, slice* row,
                                                 bool is_valid,
                                                 scan_storage<Group>& memory) noexcept {
    bool has_all = is_valid;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t table = 0; table <= field_count; ++table) {
      const bool is_tree = table == field_count;
      const auto data_in = [&](const table_sources& sources) {
        return is_tree ? sources.tree.data : sources.fields[table].data;
      };
      const bool gives =
          is_valid && data_in(row[group.rank()].job.parts.sources) != at.job.input.data();
      const std::uint32_t giver = scan_highest(group, gives ? group.rank() + 1 : 0, memory).before;
      if (!is_valid || gives) continue;
      block_parts& own = row[group.rank()].job.parts;
      const table_sources& from =
          giver == 0 ? at.job.state.sources : row[giver - 1].job.parts.sources;
      if (is_tree) own.sources.tree = from.tree;
      if (!is_tree) own.sources.fields[table] = from.fields[table];
      if ((is_tree ? own.has_huffman() : own.sequence_count != 0) && data_in(from) == nullptr)
        has_all = false;
    }
    return has_all;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void decode_entropy(Group group, const bench& at, std::uint32_t item,
                                                 entropy_slots<Group>& memory) noexcept {
    const std::uint32_t own = item * slices_per_block + group.rank();
    const bool has_slot = group.rank() < slices_per_block;
    const bool has_job = has_slot && own < at.round.count;
    if (has_job) memory.jobs[group.rank()] = at.slices[own].job;
    if (has_slot && !has_job) memory.jobs[group.rank()].clear();
    group.sync();
    waves<Group, entropy_slots<Group>, true, true>{group, memory, at.pool}.decode_entropy();
    if (has_job) at.slices[own].job = memory.jobs[group.rank()];
  }

  /// Gives the next blocks room for their segments, and returns how many have got it.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t place_segments(Group group, const bench& at,
                                                          const round& now,
                                                          scan_storage<Group>& memory) noexcept {
    const byte_span room = at.pool.subspan(record_room(at));
    auto* const segments = reinterpret_cast<slicing::segment*>(room.data());
    slice* const slices = at.slices + now.first;
    prefix_sum<2>(
        group, now.count - now.first, memory,
        [&](std::size_t i) { return slices[i].most_segments(); },
        [&](std::size_t i, std::uint64_t before) {
          const bool fits = (before + slices[i].most_segments()) * sizeof(*segments) <= room.size();
          slices[i].segments = fits ? segments + before : nullptr;
        });
    group.sync();
    return count_while(group, now.count - now.first, memory,
                       [&](std::uint32_t i) { return slices[i].segments != nullptr; });
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void scan_offsets(Group group, slice* slices, std::uint32_t count,
                                               repeats& stored,
                                               repeats_storage<Group>& memory) noexcept {
    repeats carried = stored;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t own = group.rank(); own - group.rank() < count; own += Group::size) {
      const repeats before = scan_repeats(
          group, own < count ? slices[own].offsets : repeats::placeholders(), carried, memory);
      if (own < count) slices[own].offsets = before;
      group.sync();
    }
    if (group.rank() == 0) stored = carried;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
