// What the symbols of Deflate and GDeflate mean, and the tables that find them.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/entropy/huffman_table.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// GDeflate has Deflate64's symbols: longer matches, from further back.
enum class dialect : std::uint8_t { deflate, gdeflate };

enum class alphabet : std::uint8_t { precode, literals, distances };

inline constexpr std::uint32_t window_bytes = 32'768;
inline constexpr std::uint32_t longest_match = 258;
inline constexpr std::uint32_t end_of_block = 256;
inline constexpr std::uint32_t max_literal_symbols = 288;
inline constexpr std::uint32_t max_distance_symbols = 32;
inline constexpr std::uint32_t precode_symbols = 19;

/// The most that zlib or libdeflate makes of `bytes` bytes in one call: 9 bits each, and headers.
CUDEC_HOST_DEVICE constexpr std::size_t max_stream_bytes(std::size_t bytes) noexcept {
  return saturating_add(bytes, bytes / 8 + bytes / 64 + 32);
}

/// A table's entry: a code, and the extra bits after it. From its lowest byte, it holds the size of
/// both, the size of the code, and the least value.
struct symbol {
  /// Added to the size of a symbol that ends a block or is reserved, so that a loop which sums
  /// sizes needs no other test. It leaves the low five bits alone, which a shift goes by.
  static constexpr std::uint32_t stop = 0xc0;

  /// Marks a length, which a distance follows, or a precode symbol that repeats the last length.
  static constexpr std::uint32_t linked = 0x8000;

  std::uint32_t packed;

  CUDEC_DETAIL_INLINE static std::uint32_t pack(std::uint32_t least, std::uint32_t extra_bits,
                                                std::uint32_t flags = 0) noexcept {
    return least << 16 | flags | extra_bits;
  }

  /// The entry for `meaning`, from `pack`, once it has a code.
  CUDEC_DETAIL_INLINE static std::uint32_t with_code(std::uint32_t meaning,
                                                     std::uint32_t code_bits) noexcept {
    return meaning + code_bits * 0x101;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bits() const noexcept { return packed % 32; }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool stops() const noexcept { return (packed & stop) != 0; }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_linked() const noexcept {
    return (packed & linked) != 0;
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t least() const noexcept { return packed >> 16; }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_reserved() const noexcept {
    return stops() && least() != end_of_block;
  }

  /// `input` begins with the code.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t value(std::uint32_t input) const noexcept {
    return least() + funnel_shift(input & ~funnel_shift_up(0, 0xffff'ffff, packed), 0, packed >> 8);
  }
};

/// A precode symbol's value is a code length, or, from here on, this plus the size of a run.
inline constexpr std::uint32_t first_run = 16;

/// Lengths and distances come in rows of `row` symbols. The first two rows have no extra bits, and
/// each further row has one more.
CUDEC_DETAIL_INLINE std::uint32_t graded(std::uint32_t nth, std::uint32_t row, std::uint32_t least,
                                         std::uint32_t flags) noexcept {
  const std::uint32_t extra_bits = max(nth / row, 1U) - 1;
  return symbol::pack(least + ((nth - row * extra_bits) << extra_bits), extra_bits, flags);
}

/// What symbol `index` stands for. Any past the alphabet's end is reserved.
template <dialect Dialect, alphabet Alphabet>
CUDEC_DETAIL_INLINE std::uint32_t meaning_of(std::uint32_t index) noexcept {
  constexpr bool wide = Dialect == dialect::gdeflate;
  constexpr std::uint32_t distances = wide ? 32 : 30;
  constexpr std::uint32_t last_least = wide ? 3 : 258;
  constexpr std::uint32_t last_extra_bits = wide ? 16 : 0;
  if constexpr (Alphabet == alphabet::precode) {
    if (index < 16) return symbol::pack(index, 0);
    if (index == 16) return symbol::pack(first_run + 3, 2, symbol::linked);
    if (index == 17) return symbol::pack(first_run + 3, 3);
    if (index == 18) return symbol::pack(first_run + 11, 7);
  } else if constexpr (Alphabet == alphabet::literals) {
    if (index < end_of_block) return symbol::pack(index, 0);
    if (index == end_of_block) return symbol::pack(index, 0, symbol::stop);
    if (index < 285) return graded(index - 257, 4, 3, symbol::linked);
    if (index == 285) return symbol::pack(last_least, last_extra_bits, symbol::linked);
  } else {
    if (index < distances) return graded(index, 2, 1, 0);
  }
  return symbol::pack(0, 0, symbol::stop);
}

using literal_table = entropy::huffman_table<max_literal_symbols, 7, 2>;
using distance_table = entropy::huffman_table<max_distance_symbols, 6, 3>;

/// A block's two codes.
struct code_tables {
  literal_table literals; ///< And lengths, and the end of the block.
  distance_table distances;
};

/// One thread's view of them.
class symbol_reader {
 public:
  CUDEC_DETAIL_INLINE explicit symbol_reader(const code_tables& tables) noexcept
      : tables_{tables}, literals_{tables.literals.index}, distances_{tables.distances.index} {}

  /// It is right if its code has at most `Bits` bits.
  template <std::uint32_t Bits = literal_table::max_bits>
  [[nodiscard]] CUDEC_DETAIL_INLINE symbol literal(std::uint32_t input) const noexcept {
    return symbol{tables_.literals.entries[literals_.within<Bits>(input)]};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE symbol distance(std::uint32_t input) const noexcept {
    return symbol{tables_.distances.entries[distances_(input)]};
  }

 private:
  const code_tables& tables_;
  literal_table::indexer literals_;
  distance_table::indexer distances_;
};

/// A literal, the end of a block, or a length and its distance, as Deflate has them in a row.
struct coded_token {
  static constexpr std::uint32_t max_bits = 48;

  symbol first;
  std::uint32_t bits; ///< Plus `symbol::stop`, if this is no token.
  std::uint32_t packed;

  /// From the input's next 64 bits, but for up to 11 that are `skipped`.
  CUDEC_DETAIL_INLINE coded_token(const symbol_reader& codes, std::uint32_t low, std::uint32_t high,
                                  std::uint32_t skipped = 0) noexcept
      : first{codes.literal(funnel_shift(low, high, skipped))} {
    const std::uint32_t rest = funnel_shift(low, high, skipped + first.packed);
    const symbol second =
        opaque(first.packed & symbol::linked) != 0 ? codes.distance(rest) : symbol{0};
    bits = dot_bytes(first.packed, 1, dot_bytes(second.packed, 1, 0));
    packed = lz::token::pack(first.value(funnel_shift(low, high, skipped)), second.value(rest));
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
