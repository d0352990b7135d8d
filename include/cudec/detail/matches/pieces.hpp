// Encodes a chunk as pieces whose matches are found apart. One group writes them in turn, and a
// batch gives them to many (`schedulers/ordered.hpp`). The bytes are the same.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/settings.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

struct stream : byte_writer {
  /// What a piece hands to the next: the literals that wait for a match, or a checksum so far.
  std::uint32_t carry = 0;

  cause fault = cause::none; ///< Only `close` may set it.

  [[nodiscard]] CUDEC_DETAIL_INLINE result verdict() const noexcept {
    return fault != cause::none ? failure(fault) : outcome();
  }

  /// Appends fewer than 2^31 bytes.
  template <class Group>
  CUDEC_DETAIL_INLINE void copy(Group group, const std::uint8_t* from,
                                std::uint32_t count) noexcept {
    std::uint8_t* const to = claim(count);
    if (to != nullptr) copy_bytes(group, to, from, count);
  }
};

/// What a group works in. The scratch is aligned to 16 bytes.
template <class Format, class Group>
struct workbench {
  hash_table<Format::search>& table;
  typename Format::template storage<Group>& memory;
  std::uint8_t* scratch;
};

/// The writer of one format.
///
/// - `open` and `close` write what comes before the first piece and after the last.
/// - `write` appends a piece, in at most `max_piece_bytes` if nothing is carried. A piece has up to
///   `piece_bytes`, and up to `history_bytes` before those.
/// - `join`, which is optional, appends a piece that was written as a stream of its own. Without
///   it, that is a copy.
/// - `record`, which is optional, learns where in the stream a piece has come to begin.
/// - No match covers the `last_literals` of a chunk, and no chunk is larger than `max_bytes`.
/// - With `has_fastest_kernel`, a batch has one for the default settings alone. Sharing registers
///   with the other searches costs up to a tenth of the speed.
/// - `scratch_bytes` is what any piece of a chunk of a size needs, and a multiple of 16.
template <class Format>
concept piece_writer =
    requires(const Format format, thread group, const_byte_span input, const window& piece,
             stream& out, workbench<Format, thread> bench, std::size_t bytes) {
      format.open(group, input, out);
      format.write(group, piece, out, bench);
      format.close(group, input, out);
      { format.given } -> std::convertible_to<settings>;
      { Format::search } -> std::convertible_to<effort>;
      { Format::piece_bytes + Format::history_bytes } -> std::same_as<std::uint32_t>;
      { Format::max_piece_bytes + Format::last_literals } -> std::same_as<std::uint32_t>;
      { Format::max_bytes } -> std::convertible_to<std::size_t>;
      { Format::scratch_bytes(format.given, bytes) } -> std::same_as<std::uint32_t>;
    };

/// As a `max_bytes`, for a format with no limit of its own. Pieces are numbered in 32 bits.
inline constexpr std::size_t any_size = std::size_t{1} << 47;

template <class Format, class Group>
struct storage_with_table {
  hash_table<Format::search> table;
  typename Format::template storage<Group> rest;
};

/// Even an empty chunk has one.
template <piece_writer Format>
CUDEC_DETAIL_INLINE constexpr std::size_t piece_count(std::size_t bytes) noexcept {
  return max<std::size_t>(parts_of(bytes, Format::piece_bytes), 1);
}

template <piece_writer Format>
CUDEC_DETAIL_INLINE window piece_of(const_byte_span input, std::size_t index) noexcept {
  const std::size_t first = index * Format::piece_bytes;
  const std::size_t left = input.size() - first;
  const auto part = [](std::size_t bytes) {
    return static_cast<std::uint32_t>(min<std::size_t>(bytes, Format::piece_bytes));
  };
  const auto history = static_cast<std::uint32_t>(min<std::size_t>(first, Format::history_bytes));
  return {input.data() + (first - history),
          history,
          history + part(left - min<std::size_t>(left, Format::last_literals)),
          history + part(left),
          part(left) == left,
          static_cast<std::uint32_t>(index)};
}

/// Why a chunk of so many `bytes` cannot be written in that much `scratch`, if it cannot.
template <piece_writer Format>
CUDEC_DETAIL_INLINE cause refusal(const Format& format, std::size_t bytes,
                                  std::size_t scratch) noexcept {
  cause broken = format.given.check(Format::search.codes_entropy);
  if (broken == cause::none && bytes > Format::max_bytes) broken = cause::size_limit;
  const bool is_short = scratch < Format::scratch_bytes(format.given, bytes);
  return broken == cause::none && is_short ? cause::scratch_too_small : broken;
}

/// Appends the `draft` of a piece. If `out` has no room, this only counts, and needs no group.
template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE void join(Group group, const window& piece, const stream& draft,
                              stream& out) noexcept {
  if constexpr (requires { Format::join(group, piece, draft, out); }) {
    Format::join(group, piece, draft, out);
  } else {
    out.copy(group, draft.output.data(), static_cast<std::uint32_t>(draft.size));
  }
}

/// Once `out` ends with a piece, which it has from `begin` on.
template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE void record([[maybe_unused]] Group group, [[maybe_unused]] const window& piece,
                                [[maybe_unused]] std::size_t begin,
                                [[maybe_unused]] const stream& out) noexcept {
  if constexpr (requires { Format::record(piece, begin, out); }) {
    if (group.rank() == 0 && !out.overflowed()) Format::record(piece, begin, out);
  }
}

/// Appends a chunk that has no `refusal`.
template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE void write_all(const Format& format, Group group, const_byte_span input,
                                   stream& out, workbench<Format, Group> bench) noexcept {
  format.open(group, input, out);
  CUDEC_DETAIL_NO_UNROLL
  for (std::size_t i = 0; i < piece_count<Format>(input.size()) && !out.overflowed(); ++i) {
    const window piece = piece_of<Format>(input, i);
    const std::size_t begin = out.size;
    format.write(group, piece, out, bench);
    record<Format>(group, piece, begin, out);
  }
  format.close(group, input, out);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
