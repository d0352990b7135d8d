// Long strings and packed runs, which a lane's whole team reads.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/protobuf/wire/payloads.hpp>
#include <cudec/detail/protobuf/wire/rules.hpp>
#include <cudec/detail/protobuf/wire/words.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// Whether a payload is left to the whole team.
template <class Team>
CUDEC_DETAIL_INLINE bool is_long(std::uint32_t size) noexcept {
  return Team::size > 1 && size > 256;
}

/// One lane's work, as all the lanes of its team see it.
template <class Team>
struct shared_by {
  Team team;
  std::uint32_t lane;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_own() const noexcept { return team.rank() == lane; }

  CUDEC_DETAIL_INLINE std::uint32_t operator()(std::uint32_t value) const noexcept {
    return shuffle_team(team, value, lane);
  }

  CUDEC_DETAIL_INLINE std::uint64_t operator()(std::uint64_t value) const noexcept {
    if constexpr (Team::size == 1) {
      return value;
    } else {
      return shuffle_wide(team, value, lane);
    }
  }

  /// `size` bytes at `at`, of the owner's message.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span part(const word_reader& message,
                                                         std::uint32_t at,
                                                         std::uint32_t size) const noexcept {
    return {byte_at<true>((*this)(address_of(message.data()) + at)), (*this)(size)};
  }
};

/// The whole team calls `help(shared_by)` for each lane that `asks`.
template <class Team, class Help>
CUDEC_DETAIL_INLINE void help_each(Team team, bool asks, Help help) noexcept {
  if constexpr (Team::size > 1) {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t lanes = team.ballot(asks); lanes != 0; lanes &= lanes - 1) {
      help(shared_by<Team>{team, static_cast<std::uint32_t>(bit::countr_zero(lanes))});
    }
  }
}

struct piece {
  std::uint32_t begin;
  std::uint32_t end;
};

/// The calling lane's part of a long string or run of varints. A cut moves back to where a value
/// begins. If there is no such place nearby, the payload is invalid, and so is a piece of it.
template <class Team>
CUDEC_DETAIL_INLINE piece piece_of(Team team, const_byte_span payload, bool is_text) noexcept {
  const auto size = static_cast<std::uint32_t>(payload.size());
  const std::uint32_t share = size / Team::size;
  std::uint32_t begin = team.rank() * share;
  const std::uint32_t lowest = begin - min(begin, max_leb128_bytes);
  CUDEC_DETAIL_NO_UNROLL
  while (begin > lowest && (is_text ? payload[begin] / 64 == 2 : payload[begin - 1] >= 0x80)) {
    --begin;
  }
  const std::uint32_t next = shuffle_team(team, begin, team.rank() + 1);
  return {begin, team.rank() + 1 == Team::size ? size : next};
}

/// The bytes of a payload that are 0x80 or more.
struct high_bytes {
  std::uint32_t count;
  bool has_long_run; ///< Whether more are in a row than a varint allows.
};

template <class Team>
CUDEC_DETAIL_INLINE high_bytes find_high_bytes(Team team, const_byte_span payload) noexcept {
  constexpr std::uint32_t in_flight = 4;
  constexpr std::uint32_t stride = Team::size * vector_bytes;
  const std::uint32_t skew = misalignment(payload.data(), vector_bytes);
  const auto end = static_cast<std::uint32_t>(payload.size()) + skew;
  std::uint32_t count = 0;
  std::uint32_t runs = 0;
  std::uint32_t last = 0; // this lane's flags of the stride before
  const auto take = [&](words<4> bytes) {
    std::uint32_t flags = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) flags |= top_bits_of(bytes.at[i]) << 4 * i;
    count += static_cast<std::uint32_t>(bit::popcount(flags));
    const std::uint32_t before =
        shuffle_team(team, team.rank() + 1 == Team::size ? last : flags, team.rank() - 1);
    const std::uint32_t ones = flags << 16 | before;
    const std::uint32_t twos = ones & ones >> 1;
    const std::uint32_t fours = twos & twos >> 2;
    runs |= fours & fours >> 4 & twos >> 8;
    last = flags;
  };
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t at = 0; at < end;) {
    const std::uint32_t own = at + team.rank() * vector_bytes;
    if (at == 0 || at + in_flight * stride > end) {
      take(own < end ? load_padded<4>(payload, std::int64_t{own} - skew) : words<4>{});
      at += stride;
      continue;
    }
    words<4> loaded[in_flight];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < in_flight; ++i) {
      loaded[i] = load_words<4>(payload.data() + (own + i * stride - skew));
    }
    CUDEC_DETAIL_UNROLL
    for (const words<4>& each : loaded) take(each);
    at += in_flight * stride;
  }
  return {sum_team(team, count), ballot_team(team, runs != 0) != 0};
}

template <class Team>
CUDEC_DETAIL_INLINE bool is_utf8(Team team, const_byte_span text) noexcept {
  if (find_high_bytes(team, text).count == 0) return true;
  const piece own = piece_of(team, text, true);
  return ballot_team(team, !is_utf8(word_reader{text}, own.begin, own.end)) == 0;
}

template <class Team>
CUDEC_DETAIL_INLINE std::uint32_t count_varints(Team team, const_byte_span run) noexcept {
  const high_bytes found = find_high_bytes(team, run);
  if (found.has_long_run || run.back() >= 0x80) return none;
  return static_cast<std::uint32_t>(run.size()) - found.count;
}

template <class Team>
CUDEC_DETAIL_INLINE std::uint32_t count_allowed(Team team, const_byte_span run,
                                                const rulebook& book, const rule& field) noexcept {
  if (!field.has(rule::closed)) return count_varints(team, run);
  const piece own = piece_of(team, run, false);
  return sum_team(team, count_allowed(word_reader{run}, own.begin, own.end, book, field));
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
