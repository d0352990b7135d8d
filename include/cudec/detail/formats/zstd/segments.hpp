// Lists one block of a long frame as segments, before the blocks ahead of it are known.
//
// So an offset that repeats one of theirs stays a placeholder, until `fill_in_offsets`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/cursor.hpp>
#include <cudec/detail/formats/zstd/expand.hpp>
#include <cudec/detail/formats/zstd/repeats.hpp>
#include <cudec/detail/lz/list.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

struct block_slice : slicing::slice {
  block_job job;
  repeats offsets;         ///< Those after it, as a function; and then those before it.
  std::uint32_t open;      ///< No later segment has a placeholder.
  std::uint64_t end;       ///< In the input.
  std::uint64_t listed_at; ///< The header of the block that this slice will be in the next round.
  bool is_broken;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t most_segments() const noexcept {
    return 2 * job.parts.sequence_count + 1;
  }
};

template <class Group>
struct segments_storage {
  expand_storage<Group> expansion;
  noted_sequences noted;
  repeats offsets;
};

/// The `source` of the placeholder just above `repeats::too_far`, less one. No segment has such.
inline constexpr std::uint32_t first_open_source = 0x9000'0000;

/// Whether an offset is a placeholder that has been counted down so far that a scan over a block of
/// threads could take it for another. No encoder comes near that.
CUDEC_DETAIL_INLINE bool is_worn(std::uint32_t offset) noexcept {
  return offset > repeats::too_far &&
         (repeats::too_far - offset) % repeats::spacing >= repeats::spacing / slicing::threads;
}

/// `scratch` has what the entropy stages have found.
template <class Group>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): its counts stay in registers
CUDEC_DETAIL_INLINE void list_segments(Group group, block_slice& slice, const std::uint8_t* scratch,
                                       const code_table& codes,
                                       segments_storage<Group>& memory) noexcept {
  using slicing::segment;
  const block_job& job = slice.job;
  const std::uint32_t literal_count = job.parts.literal_count;
  const std::uint32_t limit = job.frame.block_limit;
  const bool has_sequences = job.parts.sequence_count != 0;
  const bool is_run = job.parts.type == literals_type::rle;
  const std::uint32_t run_byte = is_run ? *job.parts.literals.data : 0;
  const auto literals_at = [&](std::uint32_t offset, std::uint32_t start) {
    return is_run ? run_byte : segment::run(offset, start);
  };
  segment* const segments = as_global(slice.segments);
  bool is_broken =
      job.literals_fault() != cause::none || (has_sequences && job.sequences_fault != cause::none);
  if (group.rank() == 0) {
    memory.noted = has_sequences && !is_broken ? job.noted : noted_sequences{};
    memory.offsets = repeats::placeholders();
  }
  group.sync();

  std::uint32_t bytes = 0;
  std::uint32_t literals = 0;
  std::uint32_t count = 0;
  std::uint32_t reach = 0;
  std::uint32_t open = 0;
  CUDEC_DETAIL_NO_UNROLL
  while (!is_broken) {
    constexpr std::uint32_t each = lz::listed_per_thread;
    lz::listed_sequences own{};
    const std::uint32_t listed =
        expand<true>(group, memory.noted, memory.offsets, codes, own, memory.expansion);
    if (listed == 0) break;
    const std::uint32_t held = min(listed - min(listed, each * group.rank()), each);
    std::uint32_t own_bytes = 0;
    std::uint64_t own_literals = 0; // and in its upper half, the segments
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < each; ++i) {
      if (i >= held) continue;
      own_bytes += own.literals.at[i] + own.matches.at[i];
      own_literals += own.literals.at[i] + (std::uint64_t{own.literals.at[i] != 0 ? 2U : 1U} << 32);
    }
    const auto all_bytes = scan(group, own_bytes, memory.expansion.sums);
    const auto all_literals = scan(group, own_literals, memory.expansion.sums);
    std::uint32_t at = bytes + all_bytes.before;
    std::uint32_t literal = literals + static_cast<std::uint32_t>(all_literals.before);
    std::uint32_t next = count + static_cast<std::uint32_t>(all_literals.before >> 32);
    bytes += all_bytes.total;
    literals += static_cast<std::uint32_t>(all_literals.total);
    count += static_cast<std::uint32_t>(all_literals.total >> 32);

    const repeats after = memory.offsets;
    bool is_wrong = bytes > limit || literals > literal_count || is_worn(after.latest) ||
                    is_worn(after.second) || is_worn(after.third);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < each; ++i) {
      if (i >= held) continue;
      if (own.literals.at[i] != 0)
        segments[next++] = {at + own.literals.at[i], literals_at(literal, at)};
      literal += own.literals.at[i];
      at += own.literals.at[i];
      const std::uint32_t offset = own.offsets.at[i];
      const bool is_open = offset > repeats::too_far;
      is_wrong = is_wrong || (!is_open && offset - 1 >= segment::farthest);
      if (!is_open) reach = max(reach, slicing::reach_of(offset, at));
      at += own.matches.at[i];
      segments[next++] = {
          at, is_open ? first_open_source + (offset - repeats::too_far) : segment::match(offset)};
      if (is_open) open = next;
    }
    is_broken = group.this_warp().ballot(group.sync_any(is_wrong)) != 0;
  }

  reach = scan_highest(group, reach, memory.expansion.sums).total;
  open = scan_highest(group, open, memory.expansion.sums).total;
  if (group.rank() != 0) return;
  const std::uint32_t end = bytes + (literal_count - literals);
  slice.is_broken = is_broken || end > limit;
  if (!slice.is_broken && end != bytes) segments[count++] = {end, literals_at(literals, bytes)};
  slice.literals = job.parts.has_huffman() ? scratch + job.scratch_at + job.record_bytes()
                                           : job.parts.literals.data;
  slice.count = count;
  slice.bytes = end;
  slice.reach = reach;
  slice.open = open;
  slice.offsets = memory.offsets;
}

/// Once the slice has the offsets that come before it.
template <class Group>
CUDEC_DETAIL_INLINE void fill_in_offsets(Group group, block_slice& slice,
                                         scan_storage<Group>& sums) noexcept {
  using slicing::segment;
  segment* const segments = as_global(slice.segments);
  const repeats before = slice.offsets;
  std::uint32_t reach = slice.reach;
  bool is_wrong = false;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < slice.open; i += Group::size) {
    const std::uint32_t source = segments[i].source;
    if (source < first_open_source || source >= segment::first_run) continue;
    const std::uint32_t offset = before.fill_in(source - first_open_source + repeats::too_far);
    is_wrong = is_wrong || offset - 1 >= segment::farthest;
    reach = max(reach, slicing::reach_of(offset, i == 0 ? 0 : segments[i - 1].end));
    segments[i].source = segment::match(offset);
  }
  reach = scan_highest(group, reach, sums).total;
  if (is_wrong = group.sync_any(is_wrong); group.rank() != 0) return;
  slice.reach = reach;
  slice.is_broken = is_wrong;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
