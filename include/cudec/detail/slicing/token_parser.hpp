// Parses a slice of any `lz::grammar`, for `guessing`.
//
// Each thread works out, from the back, where the tokens from each byte of its range would leave
// it. One warp hops along those, and so tells each range its first token. Each lane begins from a
// guess, with a lead-in of a few ranges. Only the first lane's is left to be confirmed.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/slicing/guessing.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

template <lz::grammar Grammar>
class token_parser {
  /// In words it is odd, so that lanes spread over the banks. One word of 64 bits marks its tokens.
  static constexpr std::uint32_t range = 60;
  static constexpr std::uint32_t lead_bytes = 12 * range;
  static constexpr std::uint32_t window_bytes = threads * range;
  static constexpr std::uint32_t lane_bytes = window_bytes / warp::size;

  /// It bounds the work of a wrong guess. A longer token is the only one of its round.
  static constexpr std::uint32_t longest = 1 << 20;

  /// A lead-in may try each of its bytes, so it must give up on a length within a few.
  static constexpr std::uint32_t longest_in_lead = 2048;

  /// An exit before the slice's limit is at a token that is too long, or invalid.
  struct chain {
    std::uint32_t entry;
    std::uint32_t exit;
  };

 public:
  static constexpr std::uint32_t units = 1;
  static constexpr std::uint32_t most_bytes = window_bytes - lead_bytes - vector_bytes;
  static constexpr double bytes_per_segment = 1.5;
  static constexpr std::uint32_t slices_per_block = 5;
  static constexpr std::uint32_t ample_room = 52 << 10;
  static constexpr std::uint32_t pool_share = 44;
  static constexpr std::uint32_t usual_window = 32 << 10;
  static constexpr bool searches = false;
  static constexpr checksum_family sums = checksum_family::none;

  template <class Group>
  struct storage {
    alignas(vector_bytes) std::uint8_t bytes[window_bytes + lz::short_token_reach + vector_bytes];
    union {
      /// How far it is out of the range, or else to a token that is not short.
      std::uint8_t hops[window_bytes];
      /// Where each warp's tokens are. Only a stream's last has fewer than two bytes.
      std::uint16_t positions[team_count<Group>][warp::size * range / 2 + 1];
    };
    std::uint32_t entries[Group::size];
    chain real;
    scan_storage<Group> sums;
  };

  template <class Group>
  CUDEC_DETAIL_INLINE static parsed parse(Group group, const stretch& part,
                                          storage<Group>& memory) noexcept {
    const std::uint64_t size = part.input.size();
    const std::uint64_t limit = min(part.limit, size);
    parsed found;
    if (part.guesses ? part.begin >= size : part.from.position >= limit) {
      if (!part.guesses) found = {part.from, part.from, nullptr, 0, 0, 0, ending::whole};
      return found;
    }

    const window seen{group, part, limit, memory};
    const std::uint32_t begin = min(group.rank() * range, seen.limit);
    if (begin != seen.limit) seen.map_range(begin, memory.hops);
    memory.entries[group.rank()] = none;
    group.sync();
    const auto lanes = group.this_warp();
    if (group.warp_index() == 0) {
      const chain followed = seen.follow(lanes, part, memory.hops, memory.entries);
      if (group.rank() == 0) memory.real = followed;
    }
    group.sync();
    const chain real = memory.real;
    found.entry = seen.place_at(real.entry);
    found.literals = part.input.data() + part.begin;
    if (real.exit == real.entry && real.exit < seen.limit && part.begin == part.origin)
      return parse_long_token(group, part, found);

    const std::uint32_t end = min(min(begin + range, seen.limit), real.exit);
    std::uint64_t starts = 0;
    std::uint32_t count = 0;
    std::uint32_t bytes = 0;
    bool is_valid = true;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = memory.entries[group.rank()]; lanes.ballot(at < end) != 0;) {
      if (at >= end) continue;
      starts |= std::uint64_t{1} << (at - begin);
      token next{};
      at += seen.read_at(at, next);
      count += next.segments();
      bytes += next.literals + next.match;
      is_valid = is_valid && next.is_valid();
    }
    if (group.sync_any(!is_valid)) return found;
    found.exit = seen.place_at(real.exit);
    found.end = real.exit < seen.limit ? ending::early : ending::whole;
    const auto counts = scan(group, count, memory.sums);
    const auto sizes = scan(group, bytes, memory.sums);
    found.count = counts.total;
    found.bytes = sizes.total;

    // A lane for each token, so that a warp's stores lie together.
    std::uint16_t* const positions = memory.positions[group.warp_index()];
    const auto tokens = scan_team(lanes, static_cast<std::uint32_t>(bit::popcount(starts)));
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint16_t* to = positions + tokens.before; starts != 0; starts &= starts - 1) {
      *to++ =
          static_cast<std::uint16_t>(begin + static_cast<std::uint32_t>(bit::countr_zero(starts)));
    }
    lanes.sync();
    segment* const segments = found.count <= part.room ? part.segments : nullptr;
    count = lanes.shuffle(counts.before, 0);
    bytes = part.bytes_before + lanes.shuffle(sizes.before, 0);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t own = lanes.rank(); own - lanes.rank() < tokens.total; own += warp::size) {
      token next{};
      if (own < tokens.total) seen.read_at(positions[own], next);
      const auto ones = count_votes(lanes, next.segments() != 0);
      const auto twos = count_votes(lanes, next.segments() == 2);
      const auto in_row = scan_team(lanes, next.literals + next.match);
      next.literals_at += part.input_before - seen.begin;
      found.reach = max(found.reach, next.reach(bytes + in_row.before));
      if (segments != nullptr) {
        next.write(as_global(segments) + (count + ones.before + twos.before),
                   bytes + in_row.before);
      }
      count += ones.total + twos.total;
      bytes += in_row.total;
    }
    return found;
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  struct token {
    std::uint32_t literals_at;
    std::uint32_t literals;
    std::uint32_t offset;
    std::uint32_t match;

    [[nodiscard]] CUDEC_DETAIL_INLINE bool is_valid() const noexcept {
      return match == 0 || offset - 1 < segment::farthest;
    }
    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t segments() const noexcept {
      return (literals != 0 ? 1U : 0U) + (match != 0 ? 1U : 0U);
    }

    // These are for when its output begins `at`.

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t reach(std::uint32_t at) const noexcept {
      return match == 0 ? 0 : reach_of(offset, at + literals);
    }
    CUDEC_DETAIL_INLINE void write(segment* to, std::uint32_t at) const noexcept {
      if (literals != 0) *to++ = {at + literals, segment::run(literals_at, at)};
      if (match != 0) *to = {at + literals + match, segment::match(offset)};
    }
  };

  /// Reads the token at the front of `input`, which lies at `at`. Returns its size, or 0.
  CUDEC_DETAIL_INLINE static std::uint32_t read(const_byte_span input, std::uint32_t at,
                                                std::uint32_t max_length, token& next) noexcept {
    byte_reader reader{input};
    lz::sequence found{};
    if (Grammar::read(reader, max_length, found) != cause::none) return 0;
    next = {at + static_cast<std::uint32_t>(address_of(found.literals.data()) -
                                            address_of(input.data())),
            static_cast<std::uint32_t>(found.literals.size()), found.offset, found.match};
    return static_cast<std::uint32_t>(input.size() - reader.remaining());
  }

  /// The slice and its lead-in, in shared memory. Positions count from `origin`.
  struct window {
    const_byte_span input;
    const std::uint8_t* bytes;
    std::uint64_t origin; ///< It is aligned, and wraps if it lies before the input.
    std::uint32_t begin;
    std::uint32_t limit;
    std::uint32_t short_end; ///< A short token ends before this, or else is near the input's end.

    /// Ends with a barrier.
    template <class Group>
    CUDEC_DETAIL_INLINE window(Group group, const stretch& part, std::uint64_t end,
                               storage<Group>& memory) noexcept
        : input{part.input},
          bytes{memory.bytes},
          origin{part.begin - lead_bytes -
                 (address_of(input.data()) + part.begin - lead_bytes) % vector_bytes},
          begin{static_cast<std::uint32_t>(part.begin - origin)},
          limit{static_cast<std::uint32_t>(end - origin)},
          short_end{static_cast<std::uint32_t>(min<std::uint64_t>(input.size() - origin, none)) -
                    Grammar::tail_bytes} {
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t at = group.rank() * vector_bytes; at < limit + lz::short_token_reach;
           at += Group::size * vector_bytes) {
        store_words(memory.bytes + at,
                    load_padded<4>(input, static_cast<std::int64_t>(origin + at)));
      }
      group.sync();
    }

    [[nodiscard]] CUDEC_DETAIL_INLINE place place_at(std::uint32_t at) const noexcept {
      return {origin + at, origin + at == input.size() ? place::ended : 0};
    }

    /// Fills in the hops of the range at `start`.
    CUDEC_DETAIL_INLINE void map_range(std::uint32_t start, std::uint8_t* hops) const noexcept {
      const std::uint32_t end = min(start + range, limit);
      std::uint32_t later = load_words<1>(bytes + start + range).at[0];
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t first = start + range; first != start;) {
        first -= 4;
        const std::uint32_t word = load_words<1>(bytes + first).at[0];
        const std::uint32_t sizes = Grammar::guess_sizes(word, funnel_shift(word, later, 8));
        later = word;
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 4; i-- != 0;) {
          const std::uint32_t size = byte_of(sizes, i);
          const std::uint32_t next = first + i + size;
          bool is_short = size < lz::short_token_bytes && next < short_end;
          if constexpr (requires { Grammar::run_on_byte; })
            is_short = is_short && bytes[next - 1] != Grammar::run_on_byte;
          const std::uint32_t onward = next < end ? hops[next] : 0;
          hops[first + i] = static_cast<std::uint8_t>(is_short ? size + onward : 0);
        }
      }
    }

    /// Each lane takes some ranges. It goes through them again until it enters where the lane
    /// before it leaves, which confirms at least one more each time.
    template <class Warp>
    CUDEC_DETAIL_INLINE chain follow(Warp lanes, const stretch& part, const std::uint8_t* hops,
                                     std::uint32_t* entries) const noexcept {
      const std::uint32_t start = lead_bytes + lanes.rank() * lane_bytes;
      const std::uint32_t first = min(max(start, begin), limit);
      const std::uint32_t end = min(start + lane_bytes, limit);
      const std::uint32_t known = part.guesses
                                      ? begin - static_cast<std::uint32_t>(min<std::uint64_t>(
                                                    part.begin - part.origin, begin))
                                      : static_cast<std::uint32_t>(part.from.position - origin);
      chain own{first == end ? end : lead_in(max(known, start - lead_bytes), first, hops), 0};
      CUDEC_DETAIL_NO_UNROLL
      for (bool has_moved = true;;) {
        if (has_moved) own.exit = hop_along(own.entry, first, end, hops, entries);
        const std::uint32_t left = lanes.shuffle(own.exit, max(lanes.rank(), 1U) - 1);
        const std::uint32_t told = lanes.rank() == 0 ? own.entry : left;
        const std::uint32_t right = leading_lanes(lanes.ballot(told == own.entry));
        const std::uint32_t through = leading_lanes(lanes.ballot(own.exit >= end));
        const std::uint32_t exit = lanes.shuffle(own.exit, min(right - 1, through));
        if (through < right || right == Warp::size) return {lanes.shuffle(own.entry, 0), exit};
        const std::uint32_t next = exit >= first ? exit : told;
        has_moved = lanes.rank() >= right && next != own.entry &&
                    (exit >= first || told - first < end - first);
        if (has_moved) own.entry = next;
      }
    }

    /// The first token from `first` on. One that is invalid, or very long, is taken for a wrong
    /// guess.
    CUDEC_DETAIL_INLINE std::uint32_t lead_in(std::uint32_t at, std::uint32_t first,
                                              const std::uint8_t* hops) const noexcept {
      const std::uint32_t last_range = first / range * range;
      CUDEC_DETAIL_NO_UNROLL
      while (at < first) {
        std::uint32_t size = at < last_range ? hops[at] : 0;
        token unused{};
        if (size == 0) size = read_at(at, unused, longest_in_lead);
        at += size - 1 < lead_bytes ? size : 1;
      }
      return at;
    }

    /// Sets the entries of the ranges from `first` up to `end`, and returns where it got to.
    CUDEC_DETAIL_INLINE std::uint32_t hop_along(std::uint32_t at, std::uint32_t first,
                                                std::uint32_t end, const std::uint8_t* hops,
                                                std::uint32_t* entries) const noexcept {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = first / range; first < end && i * range < end; ++i) entries[i] = none;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t last = none; at < end;) {
        std::uint32_t size = hops[at];
        if (at / range != last) entries[last = at / range] = at;
        token unused{};
        if (size == 0) size = read_at(at, unused);
        if (size == 0) break;
        at += size;
      }
      return at;
    }

    [[nodiscard]] CUDEC_DETAIL_INLINE bool is_short(const lz::short_token& next,
                                                    std::uint32_t at) const noexcept {
      return next.regular && next.size < lz::short_token_bytes && at + next.size < short_end;
    }

    CUDEC_DETAIL_INLINE std::uint32_t read_at(std::uint32_t at, token& next,
                                              std::uint32_t most = longest) const noexcept {
      const lz::short_token seen = Grammar::read_short(bytes + at);
      next = {at + seen.literals_at, seen.literals, seen.offset, seen.match};
      return is_short(seen, at) ? seen.size : read(input.subspan(origin + at), at, most, next);
    }
  };

  /// Takes the round's first token alone, whatever its length.
  template <class Group>
  CUDEC_DETAIL_INLINE static parsed parse_long_token(Group group, const stretch& part,
                                                     parsed found) noexcept {
    token only{};
    const std::uint32_t size = read(part.input.subspan(part.begin), 0, max_decoded_bytes, only);
    if (size == 0 || !only.is_valid() || size + part.input_before >= segment::run_limit)
      return found;
    only.literals_at += part.input_before;
    if (group.rank() == 0 && part.segments != nullptr && only.segments() <= part.room)
      only.write(part.segments, part.bytes_before);
    const std::uint64_t end = part.begin + size;
    return {found.entry,
            {end, end == part.input.size() ? place::ended : 0},
            found.literals,
            only.segments(),
            only.literals + only.match,
            only.reach(part.bytes_before),
            ending::early};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
