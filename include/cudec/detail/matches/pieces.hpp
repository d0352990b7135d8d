// Encodes a chunk as pieces whose matches are found apart. One group writes them in turn, and a
// batch gives them to many (`schedulers/ordered.hpp`). The bytes are the same.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::detail::matches {

struct stream : byte_writer {
  /// What a piece hands to the next: the literals that wait for a match, or a checksum so far.
  std::uint32_t carry = 0;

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
/// - `write` appends a piece, in at most `max_piece_bytes` if nothing is carried.
/// - `join`, which is optional, appends a piece that was written as a stream of its own. Without
///   it, that is a copy.
/// - No match covers the `last_literals` of a chunk, and no chunk is larger than `max_bytes`.
/// - `scratch_bytes` is what a piece of a size needs, and a multiple of 16.
template <class Format>
concept piece_writer =
    requires(const Format format, thread group, const_byte_span input, const window& piece,
             stream& out, workbench<Format, thread> bench, std::uint32_t bytes) {
      format.open(group, input, out);
      format.write(group, piece, out, bench);
      format.close(group, input, out);
      { Format::search } -> std::convertible_to<effort>;
      { Format::max_piece_bytes } -> std::convertible_to<std::uint32_t>;
      { Format::last_literals } -> std::convertible_to<std::uint32_t>;
      { Format::max_bytes } -> std::convertible_to<std::size_t>;
      { Format::scratch_bytes(bytes) } -> std::same_as<std::uint32_t>;
    };

template <class Format, class Group>
struct storage_with_table {
  hash_table<Format::search> table;
  typename Format::template storage<Group> rest;
};

/// Even an empty chunk has one.
template <piece_writer Format>
CUDEC_DETAIL_INLINE constexpr std::size_t piece_count(std::size_t bytes) noexcept {
  return max<std::size_t>(parts_of(bytes, Format::search.piece_bytes), 1);
}

template <piece_writer Format>
CUDEC_DETAIL_INLINE window piece_of(const_byte_span input, std::size_t index) noexcept {
  const std::size_t first = index * Format::search.piece_bytes;
  const std::size_t left = input.size() - first;
  const auto part = [](std::size_t bytes) {
    return static_cast<std::uint32_t>(min<std::size_t>(bytes, Format::search.piece_bytes));
  };
  const std::uint32_t history = index == 0 ? 0 : Format::search.history_bytes;
  return {input.data() + (first - history), history,
          history + part(left - min<std::size_t>(left, Format::last_literals)),
          history + part(left), part(left) == left};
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

template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE result encode(const Format& format, Group group, const_byte_span input,
                                  byte_span output, workbench<Format, Group> bench) noexcept {
  if (input.size() > Format::max_bytes) return failure(cause::size_limit);
  stream out{{output}};
  format.open(group, input, out);
  CUDEC_DETAIL_NO_UNROLL
  for (std::size_t i = 0; i < piece_count<Format>(input.size()) && !out.overflowed(); ++i) {
    format.write(group, piece_of<Format>(input, i), out, bench);
  }
  format.close(group, input, out);
  return out.outcome();
}

/// For a chunk of so many `bytes`, at any alignment.
template <piece_writer Format>
CUDEC_DETAIL_INLINE constexpr std::size_t scratch_bytes(std::size_t bytes) noexcept {
  const auto piece =
      static_cast<std::uint32_t>(min<std::size_t>(bytes, Format::search.piece_bytes));
  return vector_bytes - 1 + Format::scratch_bytes(piece);
}

template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE result encode(const Format& format, Group group, const_byte_span input,
                                  byte_span output, storage_with_table<Format, Group>& memory,
                                  byte_span scratch) noexcept {
  if (scratch.size() < scratch_bytes<Format>(input.size()))
    return failure(cause::scratch_too_small);
  const std::uint32_t skew = (0 - misalignment(scratch.data(), vector_bytes)) % vector_bytes;
  return encode(format, group, input, output,
                workbench<Format, Group>{memory.table, memory.rest, scratch.data() + skew});
}

/// For a format that needs no scratch.
template <piece_writer Format, class Group>
CUDEC_DETAIL_INLINE result encode(const Format& format, Group group, const_byte_span input,
                                  byte_span output,
                                  storage_with_table<Format, Group>& memory) noexcept {
  return encode(format, group, input, output,
                workbench<Format, Group>{memory.table, memory.rest, nullptr});
}

} // namespace cudec::detail::matches
