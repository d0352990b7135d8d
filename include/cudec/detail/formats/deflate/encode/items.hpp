// The tokens of a Deflate block that is being encoded, in 16 bits for each code that they take.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/io/bit_reader.hpp>
#include <cudec/detail/io/bit_writer.hpp>
#include <cudec/detail/matches/find.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

inline constexpr matches::effort search{.piece_bytes = 64 << 10,
                                        .history_bytes = window_bytes,
                                        .table_bits = 12,
                                        .segment_bytes = 32,
                                        .tile_segments = 256,
                                        .overlap = matches::min_length - 1,
                                        .farthest = window_bytes,
                                        .codes_entropy = true};

/// A symbol, and the bits after its code.
struct spelling {
  std::uint32_t symbol;
  entropy::bit_field extra;
};

/// The inverse of `graded`, for a value less its least.
CUDEC_DETAIL_INLINE spelling grade(std::uint32_t value, std::uint32_t row) noexcept {
  const auto bits = static_cast<std::uint32_t>(bit::bit_width(value / (2 * row)));
  return {row * bits + (value >> bits), {value & low_bits(bits), bits}};
}

/// A literal, the end of the block, a length, nothing, or a distance.
struct item {
  static constexpr std::uint32_t shortest = 3;
  static constexpr std::uint32_t first_length = end_of_block + 1;
  static constexpr std::uint32_t nothing = first_length + longest_match - shortest + 1;
  static constexpr std::uint32_t first_distance = 0x1'0000 - window_bytes;

  /// They are loaded so many at a time.
  static constexpr std::uint32_t per_vector = vector_bytes / 2;

  std::uint32_t packed;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_distance() const noexcept {
    return packed >= first_distance;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE spelling as_distance() const noexcept {
    return grade(packed - first_distance, 2);
  }

  /// For one that is below `nothing`. GDeflate has no symbol of its own for the longest match.
  template <dialect Dialect>
  [[nodiscard]] CUDEC_DETAIL_INLINE spelling as_literal() const noexcept {
    constexpr std::uint32_t of_longest = 285;
    if (packed < first_length) return {packed, {}};
    if (Dialect == dialect::deflate && packed == nothing - 1) return {of_longest, {}};
    const spelling length = grade(packed - first_length, 4);
    return {first_length + length.symbol, length.extra};
  }
};

/// A block's items, up to its end, and then `nothing` to the end of a vector.
struct item_list {
  std::uint16_t* items; ///< Aligned to 16 bytes.
  std::uint32_t vectors;

  /// A match takes fewer items than it has bytes.
  CUDEC_DETAIL_INLINE static constexpr std::uint32_t most_bytes(std::uint32_t piece) noexcept {
    return (piece / item::per_vector + 1) * vector_bytes;
  }

  template <class Visit>
  CUDEC_DETAIL_INLINE void for_each_in(std::uint32_t vector, Visit visit) const noexcept {
    const words<4> pairs = load_words<4>(items + vector * item::per_vector);
    CUDEC_DETAIL_UNROLL
    for (const std::uint32_t pair : pairs.at) {
      visit(item{pair % 0x1'0000});
      visit(item{pair / 0x1'0000});
    }
  }
};

/// How many of Deflate's matches it takes to cover `length` bytes.
CUDEC_DETAIL_INLINE std::uint32_t match_parts(std::uint32_t length) noexcept {
  return (length + longest_match - 1) / longest_match;
}

/// Returns the end of the items.
CUDEC_DETAIL_INLINE std::uint16_t* list_match(std::uint16_t* to, matches::sequence next) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t left = next.length; left != 0;) {
    const std::uint32_t part =
        left <= longest_match ? left : min(longest_match, left - item::shortest);
    *to++ = static_cast<std::uint16_t>(item::first_length + part - item::shortest);
    *to++ = static_cast<std::uint16_t>(item::first_distance + next.offset - 1);
    left -= part;
  }
  return to;
}

/// The scratch of `list_items`, for any piece of a chunk of so many `bytes`.
CUDEC_HOST_DEVICE constexpr std::uint32_t listing_bytes(const matches::settings& given,
                                                        std::size_t bytes) noexcept {
  const auto piece = static_cast<std::uint32_t>(min<std::size_t>(bytes, search.piece_bytes));
  return item_list::most_bytes(piece) + matches::search_bytes<search>(given, bytes);
}

/// Finds a piece's matches, and lists it in the scratch. Begins and ends with a barrier.
template <matches::effort Effort, class Group>
CUDEC_DETAIL_INLINE item_list list_items(Group group, const matches::settings& given,
                                         const matches::window& piece,
                                         matches::hash_table<Effort>& table,
                                         matches::finder_storage<Effort, Group>& memory,
                                         std::uint8_t* scratch) noexcept {
  auto* const items = reinterpret_cast<std::uint16_t*>(scratch);
  std::uint32_t count = 0;
  const matches::search_bench<Effort, Group> tools{
      table, memory, scratch + item_list::most_bytes(piece.piece_bytes())};
  const std::uint32_t last = matches::find(group, given, piece, 0, tools, [&](const auto& own) {
    std::uint32_t size = 0;
    own.for_each([&](matches::sequence next, const std::uint8_t* /*literals*/) {
      size += next.literals + 2 * match_parts(next.length);
    });
    const auto sizes = scan(group, size, memory.scans);
    std::uint16_t* to = items + count + sizes.before;
    own.write(team_of(group), [&](matches::sequence next) {
      std::uint16_t* const literals = to;
      to = list_match(literals + next.literals, next);
      return literals;
    });
    count += sizes.total;
  });
  matches::copy_literals(group, items + count, piece.data + (piece.end - last), last);
  count += last;
  const std::uint32_t vectors = count / item::per_vector + 1;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = count + group.rank(); i < vectors * item::per_vector; i += Group::size) {
    items[i] = static_cast<std::uint16_t>(i == count ? end_of_block : item::nothing);
  }
  group.sync();
  return {items, vectors};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
