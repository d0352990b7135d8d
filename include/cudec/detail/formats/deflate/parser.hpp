// Parses a slice of a Deflate stream, for `slicing::guessing`.
//
// A guess starts from the last header that an earlier slice has found, or else from the round's
// first place. If that is far back, it takes only the block's tables from there, and falls into
// step shortly before the slice. So one huge block divides as well as many.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/places.hpp>
#include <cudec/detail/formats/deflate/search.hpp>
#include <cudec/detail/formats/deflate/tokens.hpp>
#include <cudec/detail/lz/token_list.hpp>
#include <cudec/detail/slicing/guessing.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

class slice_parser {
 public:
  static constexpr std::uint32_t units = 8;
  /// One window of the `span_finder`.
  static constexpr std::uint32_t most_bytes =
      span_storage<slicing::threads>::per_thread * slicing::threads * vector_bytes - vector_bytes;
  static constexpr double bytes_per_segment = 0.7;
  static constexpr std::uint32_t slices_per_block = 2;
  static constexpr std::uint32_t ample_room = 240 << 10;
  static constexpr std::uint32_t pool_share = 52;
  static constexpr std::uint32_t usual_window = window_bytes;
  static constexpr bool searches = true;
  static constexpr checksum_family sums = checksum_family::combined;

  template <class Group>
  union storage {
    stream_storage<Group> stream;
    search_storage search;
  };

  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint64_t search(Group group, const slicing::stretch& part,
                                                  storage<Group>& memory) noexcept {
    const auto end = min<std::uint64_t>(part.limit, 8 * part.input.size());
    if (part.begin >= end) return 0;
    return header_search{part.input, part.origin}.run(group, part.begin, end, memory.search);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static slicing::parsed parse(Group group, const slicing::stretch& part,
                                                   storage<Group>& memory) noexcept {
    slicing::place at = part.from;
    if (part.anchor != 0)
      at = {part.origin + header_search::position_of(part.anchor), mode::between_blocks};
    place_walker walker{group, part.input, memory.stream};
    segment_sink<Group> sink{group, memory.stream, as_global(part.segments), part.room};
    // A search for tokens would run on past the slice's own header, so one walk stops there.
    const std::uint64_t header = part.origin + header_search::position_of(part.own_anchor);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t steps = 0; !sink.keeps || sink.end != part.limit; ++steps) {
      sink.end = part.begin;
      sink.is_lost = false;
      if (sink.keeps) {
        sink.end = part.limit;
      } else if (!part.guesses || at.position >= part.begin || at.mode == slicing::place::ended) {
        sink.keeps = true;
        sink.writes = part.segments != nullptr;
        sink.found.entry = at;
        sink.found.literals = part.input.data() + at.position / 8;
        sink.end = header > at.position ? header : part.limit;
      } else if (at.position + lead_bits < part.begin) {
        if (steps == most_steps) return {};
        sink.is_lost = at.mode != mode::between_blocks;
        if (sink.is_lost) at.position = part.begin - lead_bits;
        if (!sink.is_lost) sink.end = at.position + 1;
      }
      if (walker.walk(at, sink) != cause::none) return {sink.found.entry};
    }
    sink.found.exit = at;
    sink.found.end = slicing::ending::whole;
    return sink.found;
  }

 private:
  static constexpr std::uint32_t lead_bits = 4096;

  /// Of the stored blocks after an anchor, the search would have found a later one.
  static constexpr std::uint32_t most_steps = 4;

  /// A `place_sink`. It drops the tokens of a lead-in.
  template <class Group>
  struct segment_sink {
    Group group;
    stream_storage<Group>& memory;
    slicing::segment* segments;
    std::uint32_t room;
    slicing::parsed found = {};
    std::uint64_t end = 0;
    bool keeps = false;
    bool writes = false;
    bool is_lost = false;

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t limit() const noexcept { return end; }

    CUDEC_DETAIL_INLINE cause store(const_byte_span bytes) noexcept {
      if (!keeps || bytes.empty()) return cause::none;
      const std::uint32_t start = found.bytes;
      found.bytes += static_cast<std::uint32_t>(bytes.size());
      if (writes && found.count < room && group.rank() == 0) {
        segments[found.count] = {
            found.bytes, slicing::segment::run(
                             static_cast<std::uint32_t>(bytes.data() - found.literals), start)};
      }
      ++found.count;
      return cause::none;
    }

    CUDEC_DETAIL_INLINE cause take(lz::listing listed) noexcept {
      constexpr std::uint32_t each = 4;
      const std::uint32_t count = keeps ? listed.count : 0;
      if (count == 0) group.sync(); // or else a scan has the barrier
      writes = writes && found.count + count <= room;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t row = 0; row < count; row += each * Group::size) {
        const std::uint32_t first = row + each * group.rank();
        const auto tokens =
            first < count ? load_words<each>(memory.tokens.data() + first) : words<each>{};
        std::uint32_t starts[each + 1] = {};
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 0; i < each; ++i)
          starts[i + 1] = starts[i] + (first + i < count ? lz::token{tokens.at[i]}.bytes() : 0);
        const auto all = scan(group, starts[each], memory.sums);
        const std::uint32_t before = found.bytes + all.before;
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 0; i < each; ++i) {
          if (first + i >= count) continue;
          const lz::token own{tokens.at[i]};
          found.reach = max(found.reach, slicing::reach_of(own.offset(), before + starts[i]));
          const std::uint32_t source =
              own.offset() == 0 ? own.value() : slicing::segment::match(own.offset());
          if (writes) segments[found.count + first + i] = {before + starts[i + 1], source};
        }
        found.bytes += all.total;
      }
      found.count += count;
      return cause::none;
    }
  };
};

using slicer = slicing::guessing<slice_parser>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
