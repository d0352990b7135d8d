// Writes a piece in a byte-aligned format, where each sequence is a head, its literals, and a tail.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/matches/find.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// How a format spells a sequence. `write_head` and `write_tail` return the end of what they wrote.
template <class Format>
concept spelling = requires(sequence next, std::uint8_t* to) {
  { Format::head_bytes(next.literals) } -> std::same_as<std::uint32_t>;
  { Format::tail_bytes(next) } -> std::same_as<std::uint32_t>;
  { Format::write_head(to, next) } -> std::same_as<std::uint8_t*>;
  { Format::write_tail(to, next) } -> std::same_as<std::uint8_t*>;
};

/// What the writers of such formats have in common.
struct token_format {
  static constexpr effort search = quick;
  static constexpr std::uint32_t piece_bytes = search.piece_bytes;
  static constexpr bool has_fastest_kernel = true;
  static constexpr std::size_t max_bytes = max_decoded_bytes;

  /// A head costs more than a match saves only for long literals.
  static constexpr std::uint32_t max_piece_bytes = search.piece_bytes + search.piece_bytes / 128;

  template <class Group>
  using storage = finder_storage<search, Group>;

  settings given;

  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(const settings& chosen,
                                                                 std::size_t bytes) noexcept {
    return search_bytes<search>(chosen, bytes);
  }
};

/// Appends a piece's sequences, and leaves the literals after the last one pending.
template <spelling Format, class Group, class Bench>
CUDEC_DETAIL_INLINE void write_tokens(Group group, const settings& given, const window& piece,
                                      stream& out, Bench bench) noexcept {
  const search_bench<Format::search, Group> tools{bench.table, bench.memory, bench.scratch};
  out.carry = find(group, given, piece, out.carry, tools, [&](const auto& own) {
    std::uint32_t size = 0;
    own.for_each([&](sequence next, const std::uint8_t* /*literals*/) {
      size += Format::head_bytes(next.literals) + next.literals + Format::tail_bytes(next);
    });
    const auto sizes = scan(group, size, bench.memory.scans);
    std::uint8_t* to = out.claim(sizes.total);
    if (to == nullptr) return;
    to += sizes.before;
    own.write(team_of(group), [&](sequence next) {
      std::uint8_t* const literals = Format::write_head(to, next);
      to = Format::write_tail(literals + next.literals, next);
      return literals;
    });
  });
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
