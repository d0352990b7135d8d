// Reads the description of a block's codes and builds their tables, with a thread or a warp.
//
// Deflate and GDeflate describe codes alike, but deal out the bits differently. So they come from a
// `Stream`, which reads zeros past its end, and has these members for the whole team:
//
// - `read(bits)` gives one field to all lanes.
// - `read_each(count, bits, take)` has some lane call `take(index, value)` for each of many fields.
// - `read_lengths(precode, list)` offers symbols to a `length_list` until that is full.
// - `overran()` tells whether it has read past its end.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/entropy/huffman.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// Of a dynamic block, from the byte of its first bit on. No code length takes over 7 bits, but for
/// a run that is too long.
inline constexpr std::size_t max_header_bytes =
    (7 + 17 + 3 * precode_symbols + 7 * (max_literal_symbols + max_distance_symbols + 1)) / 8 + 1;

enum class block_type : std::uint8_t { stored, fixed, dynamic, reserved };

/// The precode symbol whose length comes `nth`: 16 17 18 0 8 7 9 6 10 5 11 4 12 3 13 2 14 1 15.
CUDEC_DETAIL_INLINE std::uint32_t precode_order(std::uint32_t nth) noexcept {
  if (nth < 4) return nth < 3 ? 16 + nth : 0;
  return nth % 2 == 0 ? 6 + nth / 2 : 9 - nth / 2;
}

/// Of a fixed block's codes. Distances count on from the literals.
CUDEC_DETAIL_INLINE std::uint32_t fixed_length(std::uint32_t index) noexcept {
  if (index >= max_literal_symbols) return 5;
  if (index >= 256) return index < 280 ? 7 : 8;
  return index < 144 ? 8 : 9;
}

struct header_storage {
  /// With two more symbols, which fill the gaps of an incomplete code.
  entropy::huffman_code<literal_table::max_bits, max_literal_symbols + 2> code;
  alignas(vector_bytes) std::uint8_t lengths[max_literal_symbols + max_distance_symbols];
};

/// Expands precode symbols into code lengths. After a fault it goes on until it is full, so that
/// every team reads the same bits.
template <class Team>
class length_list {
 public:
  /// The `count` lengths start as zeros.
  CUDEC_DETAIL_INLINE length_list(Team team, std::uint8_t* lengths, std::uint32_t count) noexcept
      : team_{team}, lengths_{lengths}, count_{count} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE bool full() const noexcept { return size_ >= count_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool valid() const noexcept {
    return ballot_team(team_, broken_) == 0;
  }

  /// Each lane that `offers` has the next symbol, whose code begins `input`. Lane 0 always does.
  /// Returns the number of bits that the list took from this lane.
  CUDEC_DETAIL_INLINE std::uint32_t append(bool offers, symbol next, std::uint32_t input) noexcept {
    const std::uint32_t value = next.value(input);
    const std::uint32_t run = value < first_run ? 1 : value - first_run;
    const auto runs = scan_team(team_, offers ? run : 0);
    const std::uint32_t at = size_ + runs.before;
    const bool taken = offers && at < count_;

    // A repeat has the length of the nearest lane below that is none, or else of the last call.
    const std::uint32_t own = value < first_run ? value : 0;
    const std::uint32_t givers = ballot_team(team_, offers && !next.is_linked());
    const std::uint32_t below = givers << (31 - team_.rank());
    const std::uint32_t given = shuffle_team(
        team_, own, team_.rank() - static_cast<std::uint32_t>(bit::countl_zero(below)));
    const std::uint32_t length = below != 0 ? given : last_;

    if (taken && (next.stops() || at + run > count_ || (at == 0 && next.is_linked()))) {
      broken_ = true;
    } else if (taken && length != 0) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < run; ++i) lengths_[at + i] = static_cast<std::uint8_t>(length);
    }
    last_ = shuffle_team(team_, length, Team::size - 1);
    size_ += runs.total;
    return taken ? next.bits() : 0;
  }

 private:
  Team team_;
  std::uint8_t* lengths_;
  std::uint32_t count_;
  std::uint32_t size_ = 0;
  std::uint32_t last_ = 0;
  bool broken_ = false;
};

template <dialect Dialect, class Team>
class code_builder {
 public:
  CUDEC_DETAIL_INLINE code_builder(Team team, header_storage& memory, code_tables& tables) noexcept
      : team_{team}, memory_{memory}, tables_{tables} {}

  /// For a block that is `fixed` or `dynamic`. `previous` is the type that the tables were last
  /// built for.
  template <class Stream>
  [[nodiscard]] CUDEC_DETAIL_INLINE cause read(Stream& stream, block_type type,
                                               block_type previous) noexcept {
    std::uint32_t literals = max_literal_symbols;
    std::uint32_t distances = max_distance_symbols;
    if (type == block_type::dynamic) {
      const cause broken = read_lengths(stream, literals, distances);
      if (stream.overran()) return cause::truncated;
      if (broken != cause::none) return broken;
    } else if (previous == block_type::fixed) {
      return cause::none;
    } else {
      set_fixed_lengths();
    }
    const bool valid = build<alphabet::literals>(tables_.literals, 0, literals) &&
                       build<alphabet::distances>(tables_.distances, literals, distances);
    return valid ? cause::none : cause::invalid_huffman_code;
  }

 private:
  CUDEC_DETAIL_INLINE void clear_lengths() noexcept {
    static_assert(sizeof(memory_.lengths) % vector_bytes == 0);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team_.rank(); i < sizeof(memory_.lengths) / vector_bytes;
         i += Team::size) {
      store_words(memory_.lengths + i * vector_bytes, words<4>{});
    }
    team_.sync();
  }

  CUDEC_DETAIL_INLINE void set_fixed_lengths() noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team_.rank(); i < sizeof(memory_.lengths); i += Team::size) {
      memory_.lengths[i] = static_cast<std::uint8_t>(fixed_length(i));
    }
    team_.sync();
  }

  template <class Stream>
  CUDEC_DETAIL_INLINE cause read_lengths(Stream& stream, std::uint32_t& literals,
                                         std::uint32_t& distances) noexcept {
    const std::uint32_t counts = stream.read(14);
    literals = 257 + counts % 32;
    distances = 1 + counts / 32 % 32;
    if (Dialect == dialect::deflate && (literals > 286 || distances > 30)) {
      return cause::invalid_code_lengths;
    }

    clear_lengths();
    stream.read_each(4 + counts / 1024, 3, [&](std::uint32_t nth, std::uint32_t length) {
      memory_.lengths[precode_order(nth)] = static_cast<std::uint8_t>(length);
    });
    team_.sync();
    distance_table& precode = tables_.distances;
    if (!build<alphabet::precode>(precode, 0, precode_symbols)) return cause::invalid_huffman_code;

    clear_lengths();
    length_list list{team_, memory_.lengths, literals + distances};
    stream.read_lengths(
        [&, index = precode.index](std::uint32_t input) {
          return symbol{precode.entries[index.within<9>(input)]};
        },
        list);
    team_.sync();
    if (!list.valid()) return cause::invalid_code_lengths;
    return memory_.lengths[end_of_block] == 0 ? cause::missing_end_of_block : cause::none;
  }

  /// From the `count` lengths at `first`. Only a code with no symbol, or with one of one bit, may
  /// be incomplete. Reserved symbols then take the other bits.
  template <alphabet Alphabet, class Table>
  CUDEC_DETAIL_INLINE bool build(Table& table, std::uint32_t first, std::uint32_t count) noexcept {
    constexpr std::uint32_t whole = 1U << Table::max_bits;
    constexpr std::uint32_t one_symbol = 1U << 23; // above any sum of shares of the whole
    const std::uint8_t* const lengths = memory_.lengths + first;
    std::uint32_t tally = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team_.rank(); i < count; i += Team::size) {
      if (lengths[i] != 0) tally += one_symbol + (whole >> lengths[i]);
    }
    tally = sum_team(team_, tally);
    const bool complete = tally % one_symbol == whole;
    if (!complete && tally != 0 && tally != one_symbol + whole / 2) return false;

    table.build(
        team_, memory_.code, count + (complete ? 0 : 2 - tally / one_symbol),
        [&](std::uint32_t index) { return index < count ? std::uint32_t{lengths[index]} : 1; },
        [&](std::uint32_t index, std::uint32_t bits) {
          return symbol::with_code(meaning_of<Dialect, Alphabet>(index < count ? index : ~0U),
                                   bits);
        });
    return true;
  }

  Team team_;
  header_storage& memory_;
  code_tables& tables_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
