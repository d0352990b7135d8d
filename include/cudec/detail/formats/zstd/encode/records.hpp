// The sequences of a block that is being encoded, and how they become codes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/io/bit_reader.hpp>
#include <cudec/detail/matches/finder.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// A sequence as the finder gives it, in 8 bytes. Its offset's value has at most 20 bits.
CUDEC_DETAIL_INLINE words<2> pack_found(matches::sequence next) noexcept {
  return {next.length << 17 | next.literals, next.length >> 15 << 20 | next.offset};
}

CUDEC_DETAIL_INLINE matches::sequence unpack_found(words<2> packed) noexcept {
  return {packed.at[0] & low_bits(17), packed.at[1] >> 20 << 15 | packed.at[0] >> 17,
          packed.at[1] & low_bits(20)};
}

/// A sequence as codes, in the same 8 bytes.
struct coded_sequence {
  std::uint32_t codes;       ///< Six bits for each length's, and then the offset's value.
  std::uint32_t length_bits; ///< The extra bits of the literal length, and then the match's.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t offset_value() const noexcept {
    return codes >> 12;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t code(std::uint32_t field) const noexcept {
    if (field != offset_code) return codes >> 3 * field & 63;
    return static_cast<std::uint32_t>(bit::bit_width(offset_value())) - 1;
  }
};

/// Sequences lie in memory from the last to the first, which is the order of encoding.
struct sequence_list {
  words<2>* end;
  std::uint32_t count;

  [[nodiscard]] CUDEC_DETAIL_INLINE words<2>& operator[](std::uint32_t index) const noexcept {
    return *(end - 1 - index);
  }
};

/// The codes of lengths. From 128 on, those of both fields go up by one as the length doubles.
struct length_codes {
  code_table meanings;
  std::uint8_t of_small[2][128];

  /// Needs a barrier before use.
  template <class Group>
  CUDEC_DETAIL_INLINE void fill(Group group) noexcept {
    meanings.fill(group);
    group.sync();
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < 256; i += Group::size) {
      const std::uint32_t field = i / 128 * match_length;
      const std::uint32_t length = least(field) + i % 128;
      const std::uint32_t reached = front_where(code_count(field), [&](std::uint32_t j) {
        return meanings.of(field, j).baseline() <= length;
      });
      of_small[i / 128][i % 128] = static_cast<std::uint8_t>(reached - 1);
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t of(std::uint32_t field,
                                                     std::uint32_t length) const noexcept {
    const std::uint32_t value = length - least(field);
    if (value < 128) return of_small[field / match_length][value];
    return code_count(field) - 18 + static_cast<std::uint32_t>(bit::bit_width(value));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE coded_sequence code(matches::sequence next,
                                                        std::uint32_t offset_value) const noexcept {
    const std::uint32_t literals_code = of(literal_length, next.literals);
    const std::uint32_t match_code = of(match_length, next.length);
    const code_meaning literals = meanings.of(literal_length, literals_code);
    const std::uint32_t match_bits = next.length - meanings.of(match_length, match_code).baseline();
    return {offset_value << 12 | match_code << 6 | literals_code,
            match_bits << literals.extra_bits() | (next.literals - literals.baseline())};
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint32_t least(std::uint32_t field) noexcept {
    return field == match_length ? min_match : 0;
  }
};

/// The latest three different offsets, which are the decoder's repeat offsets as long as every
/// offset among them is coded as a repeat. A block knows none of those before it: 0 stands for
/// them.
struct recent_offsets {
  std::uint32_t at[3] = {};

  /// Looks back from sequence `first`, with a thread or a warp.
  template <class Team>
  CUDEC_DETAIL_INLINE void recall(Team team, sequence_list list, std::uint32_t first) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; first != 0 && at[2] == 0; first -= min(first, Team::size)) {
      const std::uint32_t offset =
          team.rank() < first ? unpack_found(list[first - 1 - team.rank()]).offset : 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t& unknown : at) {
        const std::uint32_t lanes =
            ballot_team(team, offset != 0 && offset != at[0] && offset != at[1]);
        const auto lane = static_cast<std::uint32_t>(bit::countr_zero(lanes));
        if (lanes != 0 && unknown == 0) unknown = shuffle_team(team, offset, lane);
      }
    }
  }

  /// Takes a sequence from each lane, in order, and returns the value that codes its offset.
  template <class Team>
  CUDEC_DETAIL_INLINE std::uint32_t take(Team team, matches::sequence next) noexcept {
    // What a sequence moves out of one place goes to the next, unless it was its own offset.
    std::uint32_t value = next.offset + 3;
    std::uint32_t moved = next.offset;
    bool moves = true;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t place = 0; place < 3; ++place) {
      const std::uint32_t lanes = ballot_team(team, moves);
      const auto latest = [&](std::uint32_t among) {
        const auto lane = static_cast<std::uint32_t>(bit::bit_width(among)) - 1;
        const std::uint32_t theirs = shuffle_team(team, moved, lane);
        return among != 0 ? theirs : at[place];
      };
      const std::uint32_t held = latest(lanes & low_bits(team.rank()));
      at[place] = latest(lanes);
      if (held == next.offset) value = next.literals != 0 ? place + 1 : place;
      moves = moves && held != next.offset;
      moved = held;
    }
    return value;
  }
};

/// Turns all of `list` into `coded_sequence`s, and adds each code to `counts`. Each team takes a
/// stretch. Has a barrier before it first uses `codes` or `counts`, and ends with one.
template <class Group>
CUDEC_DETAIL_INLINE void code_sequences(Group group, sequence_list list, const length_codes& codes,
                                        std::uint32_t* counts) noexcept {
  const auto team = team_of(group);
  constexpr std::uint32_t lanes = decltype(team)::size;
  const std::uint32_t each = (list.count + Group::size - 1) / Group::size * lanes;
  const std::uint32_t begin = min(team_index(group) * each, list.count);
  const std::uint32_t end = min(begin + each, list.count);
  recent_offsets recent;
  recent.recall(team, list, begin);
  group.sync();
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t first = begin; first < end; first += lanes) {
    const std::uint32_t i = first + team.rank();
    const matches::sequence next = unpack_found(i < end ? list[i] : words<2>{});
    const std::uint32_t offset_value = recent.take(team, next);
    if (i >= end) continue;
    const coded_sequence coded = codes.code(next, offset_value);
    list[i] = bit_cast<words<2>>(coded);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t field = 0; field < field_count; ++field) {
      fetch_add<Group>(counts[first_code(field) + coded.code(field)], 1);
    }
  }
  group.sync();
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
