// What a container tells the code that reads it.
//
// A container is a run of units: headers, blocks and trailers. Units form frames, which may state
// their decoded size and their checksum.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// All that a grammar remembers between units. It is 0 at the start of the input.
using mode = std::uint32_t;

/// No position or size.
inline constexpr std::uint64_t none = UINT64_MAX;

/// A linked block reaches less than this far back.
inline constexpr std::uint32_t window_bytes = 65'536;

enum class content : std::uint8_t { nothing, stored, encoded };

struct unit {
  const_byte_span data;
  std::uint32_t least; ///< Bounds on the decoded size. If they are equal, it is declared.
  std::uint32_t most;
  /// Of the frame if the unit closes one, and else of the block. Unless `has_checksum`, a unit that
  /// closes may keep any word here for `check_end`.
  std::uint32_t checksum;
  content holds;
  bool has_checksum;
  bool opens;  ///< A frame, before its block.
  bool closes; ///< A frame, after its block.

  CUDEC_DETAIL_INLINE void hold(content kind, const_byte_span bytes, std::uint32_t size) noexcept {
    holds = kind;
    data = bytes;
    least = most = size;
  }
};

/// What a block may copy from: the `kept` bytes before its output, and `dictionary` before those.
struct history {
  const_byte_span dictionary;
  std::uint32_t kept;
};

/// A place between two units.
struct cursor {
  std::uint64_t at;
  std::uint64_t frame_at; ///< Where the last frame was opened.
  mode state;
};

/// The rules of one container.
///
/// - `read` reads one unit from input that is not empty, or names the rule that it breaks. It gets
///   a unit of zeros to fill in.
/// - `may_end` tells whether the input may end in a mode.
/// - `is_likely` tells whether a unit that starts with these four bytes, as a little-endian word,
///   is of a usual kind. It only guides a search.
/// - `expand<Write>(group, data, output, history, storage)` decodes or measures an encoded block.
/// - `sizes_blocks` promises that every block's size is declared.
///
/// These are optional:
///
/// - `content_size(input)` is what the frame that `input` begins with declares, or `none`.
/// - `check_end(input, size, word)` names the rule that this frame breaks if it decodes to `size`
///   bytes, and its closing unit has `word`.
/// - `verifies`, and `checksum(group, bytes, storage)`, for units that have one. A block's covers
///   its decoded bytes if `sums_output`, and else its `data`.
/// - `is_linked(mode)` tells whether blocks copy from earlier ones of their frame, and
///   `dictionary_for(mode)` what comes before the first, or else before each.
template <class Format>
concept grammar = requires(const Format format, byte_reader& input, mode& state, unit& next,
                           std::uint32_t word, typename Format::template storage<thread>& memory) {
  { format.read(input, state, next) } -> std::same_as<cause>;
  { Format::may_end(state) } -> std::same_as<bool>;
  { Format::is_likely(word, state) } -> std::same_as<bool>;
  {
    Format::template expand<true>(thread{}, next.data, byte_span{}, history{}, memory)
  } -> std::same_as<result>;
  { Format::sizes_blocks } -> std::convertible_to<bool>;
};

template <class Format>
concept has_links = requires(mode state) { Format::is_linked(state); };

template <class Format>
concept has_checksums = requires { Format::sums_output; };

template <class Format>
CUDEC_DETAIL_INLINE bool is_linked([[maybe_unused]] mode state) noexcept {
  if constexpr (has_links<Format>) {
    return Format::is_linked(state);
  } else {
    return false;
  }
}

template <class Format>
CUDEC_DETAIL_INLINE std::uint64_t content_size([[maybe_unused]] const_byte_span frame) noexcept {
  if constexpr (requires { Format::content_size(frame); }) {
    return Format::content_size(frame);
  } else {
    return none;
  }
}

/// Reads the unit at `place`, which is before the end of `input`, and moves past it.
template <class Format>
CUDEC_DETAIL_INLINE cause advance(const Format& format, const_byte_span input, cursor& place,
                                  unit& next) noexcept {
  byte_reader reader{input.subspan(place.at)};
  next = unit{};
  const cause broken = format.read(reader, place.state, next);
  if (next.opens) place.frame_at = place.at;
  place.at = input.size() - reader.remaining();
  return broken;
}

/// Reads a magic number of up to 8 bytes, given as little-endian.
CUDEC_DETAIL_INLINE cause read_magic(byte_reader& input, std::uint64_t magic,
                                     std::uint32_t size) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint8_t byte = 0; size != 0; --size, magic >>= 8) {
    if (!input.read(byte)) return cause::truncated;
    if (byte != magic % 256) return cause::unknown_magic;
  }
  return cause::none;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
