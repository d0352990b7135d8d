// The `slicer` of a long frame with linked blocks, and what lies around those.
//
// Only a header tells where the next one is. So a round first guesses the block that each slice
// begins in, and then walks through the headers wherever a guess was wrong. It goes on as for one
// block.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/checksum/xxhash32.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/lz4/frame_grammar.hpp>
#include <cudec/detail/formats/lz4/frame_parser.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/search.hpp>
#include <cudec/detail/slicing/guessing.hpp>
#include <cudec/detail/slicing/slices.hpp>
#include <cudec/detail/slicing/token_wrapper.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class lz4_frame_slicer : public slicing::guessing<lz4_frame_parser> {
 public:
  struct state : guessing::state {
    std::uint32_t block_bytes; ///< That the present block has decoded to.
    std::uint16_t flags;
  };

  /// Its anchor is the header of the block that it begins in, or 0 if that was not found.
  struct slice : guessing::slice {
    std::uint64_t next_anchor; ///< That its own leads to.
    lz4_block_ends ends;
  };

  struct round : guessing::round {
    bool seeks_headers;
  };

  using bench = slicing::workbench<lz4_frame_slicer>;

  template <class Group>
  CUDEC_DETAIL_INLINE static slicing::next_step advance(Group group, const bench& at, round& now,
                                                        storage<Group>& memory) noexcept {
    if (now.seeks_headers) {
      now.seeks_headers = false;
      confirm_headers(group, at, memory.sums);
      return {now.count};
    }
    now.seeks_headers = now.pass == 0;
    const slicing::next_step step = guessing::advance(group, at, now, memory);
    if (now.seeks_headers) return {(now.count - 1) / slices_per_block + 1};
    return step.items != 0 || are_blocks_small_enough(group, at, step.count, memory.sums)
               ? step
               : slicing::next_step{};
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void run(Group group, const bench& at, std::uint32_t item,
                                      storage<Group>& memory) noexcept {
    if (at.round.seeks_headers)
      return guess_headers(group, at, item * slices_per_block, memory.sums);
    slice& own = at.slices[index_of(at, item)];
    slicing::stretch part = stretch_of(at, item);
    prefetch_range(group, part.input, part.begin, at.round.slice_bytes); // while its header loads
    part.anchor = own.anchor;
    lz4_block_ends ends;
    record(group, own, part,
           lz4_frame_parser::parse(group, part, chain_of(at), ends, memory.parser), memory);
    if (group.rank() == 0) own.ends = ends;
  }

 private:
  CUDEC_DETAIL_INLINE static lz4_block_chain chain_of(const bench& at) noexcept {
    return {{as_global(at.job.input.data()), at.job.input.size()}, at.job.state.flags};
  }

  /// For `slices_per_block` slices from `first` on. The round's first block stands for all.
  template <class Group>
  CUDEC_DETAIL_INLINE static void guess_headers(Group group, const bench& at, std::uint32_t first,
                                                scan_storage<Group>& memory) noexcept {
    const lz4_block_chain blocks = chain_of(at);
    const std::uint64_t begin = begin_of(at, at.round, first);
    const std::uint32_t lead = min(blocks.block_limit(), framing::searched_bytes);
    std::uint64_t header_at = at.job.state.at.mode;
    if (begin - header_at > lead) {
      if (blocks.block_at(header_at).data.size() > lead) return;
      header_at = framing::find_run(group, lz4_frame_grammar{}, blocks.input,
                                    {begin - lead, 0, blocks.mode()}, begin, memory);
    }
    if (header_at == framing::none || group.rank() >= min(at.round.count - first, slices_per_block))
      return;
    const std::uint32_t own = first + group.rank();
    header_at = blocks.block_over(begin_of(at, at.round, own), header_at).header_at;
    at.slices[own].anchor = header_at;
    at.slices[own].next_anchor =
        blocks.block_over(begin_of(at, at.round, own + 1), header_at).header_at;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void confirm_headers(Group group, const bench& at,
                                                  scan_storage<Group>& memory) noexcept {
    const lz4_block_chain blocks = chain_of(at);
    const guessing::round now = at.round;
    std::uint64_t header_at = at.job.state.at.mode;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t next = 0; next < now.count;) {
      const std::uint64_t begin = begin_of(at, now, next);
      slice* const rest = at.slices + next;
      const std::uint64_t guess = rest->anchor;
      const auto found = blocks.block_over(begin, header_at);
      header_at = found.header_at;
      group.sync();
      if (guess == header_at) {
        const std::uint32_t last = count_while<4>(
            group, now.count - next - 1, memory,
            [&](std::uint32_t i) { return rest[i].next_anchor == rest[i + 1].anchor; });
        header_at = rest[last].anchor;
        next += last + 1;
      } else {
        const auto reach =
            static_cast<std::uint32_t>(min<std::uint64_t>(found.end - begin, UINT32_MAX));
        const std::uint32_t count = min((reach - 1) / now.slice_bytes + 1, now.count - next);
        CUDEC_DETAIL_NO_UNROLL
        for (std::uint32_t i = group.rank(); i < count; i += Group::size)
          rest[i].anchor = header_at;
        header_at = found.end;
        next += count;
      }
    }
  }

  /// Holds each block that the first `count` slices share to the frame's limit.
  template <class Group>
  CUDEC_DETAIL_INLINE static bool are_blocks_small_enough(Group group, const bench& at,
                                                          std::uint32_t count,
                                                          scan_storage<Group>& memory) noexcept {
    constexpr std::uint32_t each = 4;
    const std::uint32_t limit = chain_of(at).block_limit();
    std::uint32_t carried = at.job.state.block_bytes;
    bool is_over = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t row = 0; row < count; row += each * Group::size) {
      lz4_block_ends ends;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < each; ++i) {
        const std::uint32_t own = row + each * group.rank() + i;
        const lz4_block_ends next = own < count ? at.slices[own].ends : lz4_block_ends{};
        const std::uint32_t held = ends.add(next.front, next.ends_block());
        if (next.ends_block()) ends.back = next.back;
        is_over = is_over || held > limit;
      }
      const auto sums = scan(group, ends.front + (ends.ends_block() ? ends.back : 0), memory);
      const std::uint32_t reached = carried + sums.before + ends.front;
      const auto opened = scan_highest(group, ends.ends_block() ? reached : 0, memory);
      is_over = is_over || reached - opened.before > limit;
      carried += sums.total - opened.total;
    }
    is_over = group.this_warp().ballot(group.sync_any(is_over)) != 0;
    if (group.rank() == 0) at.job.state.block_bytes = carried;
    return !is_over;
  }
};

/// A `stream_wrapper` for a chunk of one such frame among any skippable ones. It has no dictionary,
/// and no checksums of blocks that are to be verified.
struct lz4_frame_wrapper {
  using slicer = lz4_frame_slicer;
  using grammar = lz4_frame_grammar;

  static constexpr std::uint32_t least_bytes = 256 << 10;
  static constexpr std::uint32_t most_chunks = 32;

  CUDEC_DETAIL_INLINE static bool open(const auto& engine, slicing::task<slicer>& job) noexcept {
    const grammar& format = engine.format;
    framing::cursor place{};
    CUDEC_DETAIL_NO_UNROLL
    for (framing::unit next; !grammar::in_standard(place.state);) {
      if (place.at == job.input.size() || place.state == grammar::in_legacy ||
          framing::advance(format, job.input, place, next) != cause::none)
        return false;
    }
    job.input = job.input.subspan(place.frame_at);
    job.capacity = min(job.capacity, grammar::content_size(job.input));
    job.state.at = {place.at - place.frame_at, place.at - place.frame_at};
    job.state.flags = static_cast<std::uint16_t>(place.state);
    return grammar::is_linked(place.state) && format.dictionary.empty() &&
           (!format.verifies || (place.state & grammar::block_checksums) == 0) &&
           slicing::has_shrunk(job);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static bool close(const auto& engine, Team team,
                                        const slicing::task<slicer>& job) noexcept {
    const grammar& format = engine.format;
    const std::uint64_t stated = grammar::content_size(job.input);
    framing::cursor place{job.state.at.position, 0, job.state.flags};
    framing::unit end_mark{};
    CUDEC_DETAIL_NO_UNROLL
    for (framing::unit next; place.at < job.input.size();) {
      if (framing::advance(format, job.input, place, next) != cause::none ||
          grammar::in_standard(place.state) || place.state == grammar::in_legacy)
        return false;
      if (next.closes) end_mark = next;
    }
    return (stated == framing::none || stated == job.produced) &&
           (!format.verifies || !end_mark.has_checksum ||
            xxhash32::of(team, {job.output, job.produced}) == end_mark.checksum);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
