// The bytes that the match finder looks at, and how hard it looks.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

inline constexpr std::uint32_t min_length = 5;
inline constexpr std::uint32_t max_offset = 65'535;

/// The input alone and these numbers decide the matches. The group has no say.
struct effort {
  std::uint32_t piece_bytes;   ///< No match crosses from one piece into the next.
  std::uint32_t history_bytes; ///< How far before its piece a match may reach, in whole KiB.
  std::uint32_t table_bits;
  std::uint32_t segment_bytes; ///< What one thread parses: 32 or 64.
  std::uint32_t tile_segments; ///< A multiple of 32. A larger group finds matches no sooner.
  std::uint32_t overlap;       ///< How far inside a match the search for the next begins: 0 to 4.
  std::uint32_t farthest = max_offset; ///< Of offsets. Only `passes.hpp` goes past `max_offset`.
  bool codes_entropy = false;          ///< A near offset then takes fewer bits than a far one.
  bool repeats_offsets = false;        ///< And a recent one hardly any.
};

inline constexpr effort quick{.piece_bytes = 64 << 10,
                              .history_bytes = 0,
                              .table_bits = 12,
                              .segment_bytes = 32,
                              .tile_segments = 256,
                              .overlap = 0};

inline constexpr effort thorough{.piece_bytes = 128 << 10,
                                 .history_bytes = 64 << 10,
                                 .table_bits = 13,
                                 .segment_bytes = 64,
                                 .tile_segments = 224,
                                 .overlap = min_length - 1,
                                 .farthest = (1 << 20) - 4,
                                 .codes_entropy = true,
                                 .repeats_offsets = true};

struct match {
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t offset;
};

/// A piece and its history. Positions count from `data`.
struct window {
  const std::uint8_t* data;
  std::uint32_t begin; ///< Of the piece.
  std::uint32_t limit; ///< No match goes past this.
  std::uint32_t end;
  bool is_last;
  std::uint32_t number = 0; ///< Of the piece, in its chunk.

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t piece_bytes() const noexcept {
    return end - begin;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span piece() const noexcept {
    return {data + begin, piece_bytes()};
  }

  /// The same piece, with `history` of the bytes before it.
  [[nodiscard]] CUDEC_DETAIL_INLINE window with_history(std::uint32_t history) const noexcept {
    const std::uint32_t cut = begin - history;
    return {data + cut, history, limit - cut, end - cut, is_last, number};
  }

  /// The four bytes at `at`, with zeros for any past the window.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t load_word(std::uint32_t at) const noexcept {
    if (at - 3 >= max(end, 10U) - 10) return load_padded<1>({data, end}, at).at[0];
    const std::uint32_t skew = misalignment(data + at, 4);
    const std::uint8_t* const from = data + (at - skew);
    return funnel_shift(load_words<1>(from).at[0], load_words<1>(from + 4).at[0], 8 * skew);
  }

  /// The 16 bytes at `at`, which may be below 0, with zeros for any outside the window.
  [[nodiscard]] CUDEC_DETAIL_INLINE words<4> load(std::uint32_t at) const noexcept {
    // Three aligned pairs of words cover them, and lie within [at - 7, at + 24).
    if (at - 7 >= max(end, 30U) - 30) {
      return load_padded<4>({data, end}, static_cast<std::int32_t>(at));
    }
    const std::uint32_t skew = misalignment(data + at, 8);
    const std::uint8_t* const from = data + (at - skew);
    const words<2> pairs[3] = {load_words<2>(from), load_words<2>(from + 8),
                               load_words<2>(from + 16)};
    std::uint32_t around[5];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 5; ++i) {
      around[i] = skew < 4 ? pairs[i / 2].at[i % 2] : pairs[(i + 1) / 2].at[(i + 1) % 2];
    }
    words<4> bytes{};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      bytes.at[i] = funnel_shift(around[i], around[i + 1], 8 * skew);
    }
    return bytes;
  }

  /// The bits in which the 16 bytes at `at` differ from those `offset` before them.
  [[nodiscard]] CUDEC_DETAIL_INLINE words<4> compare(std::uint32_t at,
                                                     std::uint32_t offset) const noexcept {
    words<4> bytes = load(at);
    const words<4> earlier = load(at - offset);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) bytes.at[i] ^= earlier.at[i];
    return bytes;
  }
};

/// How many bytes of a comparison agree, from its first on.
CUDEC_DETAIL_INLINE std::uint32_t equal_bytes(words<4> differences) noexcept {
  std::uint32_t word = differences.at[3];
  std::uint32_t before = 12;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 3; i-- > 0;) {
    before = differences.at[i] != 0 ? 4 * i : before;
    word = differences.at[i] != 0 ? differences.at[i] : word;
  }
  return before + static_cast<std::uint32_t>(bit::countr_zero(word)) / 8;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
