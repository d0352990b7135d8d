// Searches a stretch of a Deflate stream for what looks like the headers of blocks, with a block.
//
// Of all bits, one in twenty can begin a dynamic header, and one in a few thousand has a complete
// precode too. Hardly any that is not a header then describes two complete codes.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

struct search_storage {
  static constexpr std::uint32_t most_candidates = 1024;
  static constexpr std::uint32_t checkers = 128;
  static constexpr std::uint32_t precode_bits = 7;

  std::uint32_t candidates[most_candidates];
  std::uint32_t count;
  /// A column for each checker: the symbol that each code begins with, times 8, plus its length.
  std::uint8_t precodes[1 << precode_bits][checkers];
};

/// A header is an anchor for the places after it. Of two, the one that reaches further is better:
/// a dynamic header only stands for itself, but a stored block outweighs all that lies in it.
class header_search {
 public:
  /// Positions count from `origin`, and are below 2^32. Of the headers of final blocks, only those
  /// near the input's end are taken for likely.
  CUDEC_DETAIL_INLINE header_search(const_byte_span input, std::uint64_t origin) noexcept
      : input_{input}, origin_{origin} {}

  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t position_of(
      std::uint64_t anchor) noexcept {
    return static_cast<std::uint32_t>(anchor);
  }

  /// The best anchor that this thread finds from `begin` up to `end`, or 0.
  template <class Group>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): its loops share their loads
  CUDEC_DETAIL_INLINE std::uint64_t run(Group group, std::uint64_t begin, std::uint64_t end,
                                        search_storage& memory) const noexcept {
    if (group.rank() == 0) memory.count = 0;
    group.sync();
    std::uint64_t best = 0;
    const std::uint64_t first = begin / 8 - misalignment(input_.data() + begin / 8, vector_bytes);
    const std::uint32_t finals = input_.size() - begin / 8 < final_bytes ? ~0U : 0;
    // Its loops keep a warp together, or the lanes would drift apart for good.
    const auto lanes = group.this_warp();
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint64_t row = first + group.warp_index() * lanes.size * vector_bytes;
         row - first <= end / 8 - first; row += Group::size * vector_bytes) {
      const std::uint64_t at = row + lanes.rank() * vector_bytes;
      const words<4> own = load_padded<4>(input_, static_cast<std::int64_t>(at));
      const words<4> next = load_padded<4>(input_, static_cast<std::int64_t>(at + vector_bytes));
      const auto word = [&](std::uint32_t i) { return (i < 4 ? own : next).at[i % 4]; };
      const auto is_inside = [&](std::uint64_t bit) { return bit - begin < end - begin; };

      std::uint32_t stored = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) {
        stored |= stored_starts(word(i), word(i + 1)) << 4 * i;
        std::uint32_t found = 0;
        std::uint32_t left = dynamic_starts(word(i), word(i + 1), finals);
        CUDEC_DETAIL_NO_UNROLL
        for (; lanes.ballot(left != 0) != 0; left &= left - 1) {
          const auto bit = static_cast<std::uint32_t>(bit::popcount(~left & (left - 1)));
          const auto bits = [&](std::uint32_t k) {
            return funnel_shift(word(i + k), word(i + k + 1), bit);
          };
          found |= has_precode(bits(0), bits(1), bits(2)) ? left & (0 - left) : 0;
        }
        CUDEC_DETAIL_NO_UNROLL
        for (; found != 0; found &= found - 1) {
          const std::uint64_t position =
              8 * at + 32 * i + static_cast<std::uint32_t>(bit::countr_zero(found));
          const std::uint32_t place = is_inside(position) ? fetch_add<Group>(memory.count, 1) : ~0U;
          if (place < search_storage::most_candidates)
            memory.candidates[place] = static_cast<std::uint32_t>(position - origin_);
        }
      }
      CUDEC_DETAIL_NO_UNROLL
      for (; stored != 0; stored &= stored - 1) {
        const std::uint64_t lengths_at =
            at + 1 + static_cast<std::uint32_t>(bit::countr_zero(stored));
        if (is_inside(8 * lengths_at - 3)) best = max(best, stored_anchor(lengths_at));
      }
    }
    group.sync();
    if (group.rank() >= search_storage::checkers) return best;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < min(memory.count, search_storage::most_candidates);
         i += search_storage::checkers) {
      const std::uint64_t position = memory.candidates[i];
      if (describes_codes(origin_ + position, &memory.precodes[0][group.rank()]))
        best = max(best, position << 32 | position);
    }
    return best;
  }

  /// Whether this thread finds a stored block around the byte at `position`.
  template <class Group>
  CUDEC_DETAIL_INLINE static bool finds_stored_around(Group group, const_byte_span input,
                                                      std::size_t position) noexcept {
    constexpr std::size_t lengths = sizeof(std::uint32_t);
    const std::size_t first = position - min<std::size_t>(position, 1 + lengths + UINT16_MAX);
    const header_search near{input, 8 * first};
    bool is_found = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t at = first + group.rank(); at + lengths < position; at += Group::size) {
      if (input[at] < 32 && near.stored_anchor(at + 1) >> 32 > 8 * (position - first))
        is_found = true;
    }
    return is_found;
  }

 private:
  static constexpr std::size_t final_bytes = 256 << 10;

  /// The lowest bit of each of the precode's 19 lengths.
  static constexpr std::uint64_t length_bits = 0x0049'2492'4924'9249;

  /// The bits of `low` at which a dynamic block's type and likely counts begin. A complete code of
  /// distances has one of at most four bits, so the precode has 12 lengths or more.
  CUDEC_DETAIL_INLINE static std::uint32_t dynamic_starts(std::uint32_t low, std::uint32_t high,
                                                          std::uint32_t finals) noexcept {
    const auto bit = [&](std::uint32_t ahead) { return funnel_shift(low, high, ahead); };
    return (~low | finals) & ~bit(1) & bit(2) & ~(bit(4) & bit(5) & bit(6) & bit(7)) &
           ~(bit(9) & bit(10) & bit(11) & bit(12)) & bit(16);
  }

  /// The bytes of `low` that end with three zero bits, and that a stored block's lengths follow.
  CUDEC_DETAIL_INLINE static std::uint32_t stored_starts(std::uint32_t low,
                                                         std::uint32_t high) noexcept {
    std::uint32_t found = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      const std::uint32_t lengths = i == 3 ? high : funnel_shift(low, high, 8 * i + 8);
      if (are_stored_lengths(lengths) && byte_of(low, i) < 32) found |= 1U << i;
    }
    return found;
  }

  /// Whether the header that begins these 96 bits has a complete precode.
  CUDEC_DETAIL_INLINE static bool has_precode(std::uint32_t low, std::uint32_t middle,
                                              std::uint32_t high) noexcept {
    // Ten lengths and nine, with one word for each of their three bits.
    constexpr auto tens = static_cast<std::uint32_t>(length_bits) & low_bits(30);
    const std::uint32_t front = funnel_shift(low, middle, 17);
    const std::uint32_t back = funnel_shift(middle, high, 15) & low_bits(6 + 3 * (low >> 13 & 7));
    const auto plane = [&](std::uint32_t bit) {
      return (front >> bit & tens) | (back >> bit & tens) << 1;
    };
    const std::uint32_t planes[3] = {plane(0), plane(1), plane(2)};
    std::uint32_t taken = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t length = 1; length < 8; ++length) {
      const auto is = [&](std::uint32_t bit) {
        return (length >> bit & 1) != 0 ? planes[bit] : ~planes[bit];
      };
      taken += (128U >> length) * static_cast<std::uint32_t>(bit::popcount(is(0) & is(1) & is(2)));
    }
    return taken == 128;
  }

  /// One in 2^19 bytes of noise looks like a stored block. So an empty one is taken on trust, and
  /// any other only if a header follows it.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t stored_anchor(
      std::uint64_t lengths_at) const noexcept {
    byte_reader reader{input_.subspan(min<std::uint64_t>(lengths_at, input_.size()))};
    const_byte_span stored;
    if (take_stored_block(reader, stored) != cause::none) return 0;
    const std::uint64_t end = 8 * (input_.size() - reader.remaining());
    std::uint32_t word[3] = {};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < 3; ++i) {
      word[0] = word[1];
      word[1] = word[2];
      word[2] = static_cast<std::uint32_t>(peek_bits(input_, end + 32 * i));
    }
    const bool is_stored =
        word[0] % 256 < 2 && are_stored_lengths(funnel_shift(word[0], word[1], 8));
    const bool is_dynamic =
        dynamic_starts(word[0], 0, ~0U) % 2 != 0 && has_precode(word[0], word[1], word[2]);
    return stored.empty() || is_stored || is_dynamic
               ? (end - origin_) << 32 | (8 * lengths_at - 3 - origin_)
               : 0;
  }

  /// Fills a checker's column from the lengths of a complete precode, as a header lists them.
  CUDEC_DETAIL_INLINE static void build_precode(std::uint64_t listed,
                                                std::uint8_t* column) noexcept {
    std::uint64_t lengths = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t nth = 0; nth < precode_symbols; ++nth)
      lengths |= (listed >> 3 * nth & 7) << 3 * precode_order(nth);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t length = 1; length < 8; ++length) {
      const std::uint64_t same = ~(lengths ^ length * length_bits);
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint64_t left = same & same >> 1 & same >> 2 & length_bits; left != 0;
           left &= left - 1) {
        const std::uint32_t symbol = static_cast<std::uint32_t>(bit::countr_zero(left)) / 3;
        CUDEC_DETAIL_UNROLL_4
        for (std::uint32_t i = 128U >> length; i != 0; --i, column += search_storage::checkers)
          *column = static_cast<std::uint8_t>(8 * symbol + length);
      }
    }
  }

  /// Whether a header with a complete precode describes a complete code of literals, and no more
  /// distances than there is room for. Noise fails within a few symbols.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool describes_codes(std::uint64_t position,
                                                         std::uint8_t* column) const noexcept {
    constexpr std::uint32_t whole = 1 << 15;
    constexpr std::size_t least_bytes = max_header_bytes + 16; // a later one matters to no slice
    if (input_.size() - position / 8 < least_bytes) return false;
    const auto counts = static_cast<std::uint32_t>(peek_bits(input_, position + 3)) % (1 << 14);
    const std::uint32_t precode_bits = 3 * (4 + counts / 1024);
    build_precode(peek_bits(input_, position + 17) & ~(~std::uint64_t{0} << precode_bits), column);

    // The word after the next is on its way, since one thread waits for each step here.
    position += 17 + precode_bits;
    const std::uint32_t skew = misalignment(input_.data() + position / 8, 4);
    const std::uint8_t* next = input_.data() + position / 8 - skew;
    const auto load = [&] { return load_words<1>((next += 4) - 4).at[0]; };
    std::uint32_t word[3] = {load(), load(), load()};
    std::uint32_t bit = 8 * skew + static_cast<std::uint32_t>(position % 8);
    const std::uint32_t literals = 257 + counts % 32;
    const std::uint32_t all = literals + 1 + counts / 32 % 32;
    std::uint32_t of_literals = 0;
    std::uint32_t of_distances = 0;
    std::uint32_t share = 0; // of the code space, for the last length
    std::uint32_t at = 0;
    CUDEC_DETAIL_NO_UNROLL
    while (at < all && of_literals <= whole) {
      const std::uint32_t ahead = funnel_shift(word[0], word[1], bit);
      const std::uint32_t entry = column[(reverse_bits(ahead) >> 25) * search_storage::checkers];
      const std::uint32_t symbol = entry / 8;
      const std::uint32_t extra_bits = symbol < 16 ? 0 : 0x732U >> 4 * (symbol - 16) & 15;
      const std::uint32_t least_run = symbol == 18 ? 11 : 3;
      const std::uint32_t run =
          (symbol < 16 ? 1 : least_run) + (ahead >> entry % 8 & low_bits(extra_bits));
      bit += entry % 8 + extra_bits;
      if (bit >= 32) {
        bit -= 32;
        word[0] = word[1];
        word[1] = word[2];
        word[2] = load();
      }
      if (symbol != 16) share = symbol - 1 < 15 ? whole >> symbol : 0;
      const std::uint32_t inside = min(run, literals - min(at, literals));
      of_literals += inside * share;
      of_distances += (run - inside) * share;
      at += run;
    }
    return at == all && of_literals == whole &&
           (of_distances == whole || of_distances == whole / 2 || of_distances == 0);
  }

  const_byte_span input_;
  std::uint64_t origin_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
