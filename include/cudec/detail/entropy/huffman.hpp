// Canonical Huffman codes, in which longer codes are the smaller numbers.
//
// A lookup table would take 4 KiB a code. Comparing the input with the first code of every length
// at once takes more instructions, but needs only the symbols in order. That suits a lane that has
// a code to itself; for one that a whole group shares, see `huffman_table.hpp`.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

/// Codes are padded to `max_bits`. The arrays are indexed by the number of bits of padding.
template <std::uint32_t MaxBits, std::uint32_t Symbols>
struct huffman_code {
  static_assert(MaxBits <= 15);
  static constexpr std::uint32_t max_bits = MaxBits;
  using symbol_type = std::conditional_t<Symbols <= 256, std::uint8_t, std::uint16_t>;

  std::uint16_t firsts[max_bits + 1]; ///< The first padded code.
  std::int16_t shifts[max_bits + 1];  ///< From a code to its symbol's place.
  union {
    std::uint32_t tallies[max_bits + 1]; ///< Of each length, until the symbols are placed.
    symbol_type symbols[Symbols];
  };

  /// With a thread or a warp. `length_of(symbol)` is at most `max_bits`, or 0 for one with no code.
  /// The code is complete.
  template <class Team, class LengthOf>
  CUDEC_DETAIL_INLINE void build(Team team, std::uint32_t count, LengthOf length_of) noexcept {
    const auto for_each_padding = [&](auto work) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t first = 0; first <= max_bits; first += Team::size) {
        work(first + team.rank(), first + team.rank() <= max_bits);
      }
      team.sync();
    };
    const auto for_each_symbol = [&](auto work) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t first = 0; first < count; first += Team::size) {
        const std::uint32_t symbol = first + team.rank();
        work(symbol, symbol < count ? length_of(symbol) : 0);
      }
      team.sync();
    };

    // A counting sort: first the number of each length, then each symbol's place.
    for_each_padding([&](std::uint32_t padding, bool exists) {
      if (exists) tallies[padding] = 0;
    });
    for_each_symbol([&](std::uint32_t /*symbol*/, std::uint32_t length) {
      if (length != 0) fetch_add<Team>(tallies[max_bits - length], 1);
    });
    std::uint32_t so_far = 0; // places, and above them padded codes
    for_each_padding([&](std::uint32_t padding, bool exists) {
      const auto tally = exists ? tallies[padding] : 0;
      const auto all = scan_team(team, exists ? tally << (16 + padding) | tally : 0);
      if (exists) {
        firsts[padding] = static_cast<std::uint16_t>((so_far + all.before) >> 16);
        shifts[padding] = static_cast<std::int16_t>(so_far + all.before);
      }
      so_far += all.total;
    });
    for_each_symbol([&](std::uint32_t symbol, std::uint32_t length) {
      if (ballot_team(team, length != 0) == 0) return;
      const std::uint32_t place = take_number<4>(team, length != 0, max_bits - length, shifts);
      if (length != 0) symbols[place] = static_cast<symbol_type>(symbol);
    });
    // Each is now the place after its last symbol, which goes with the next length's first code.
    for_each_padding([&](std::uint32_t padding, bool /*exists*/) {
      if (padding >= max_bits) return;
      shifts[padding] =
          static_cast<std::int16_t>(shifts[padding] - (firsts[padding + 1] >> padding));
    });
  }

  /// The code of `symbols[place]`, which has `length` bits.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t code_at(std::uint32_t place,
                                                          std::uint32_t length) const noexcept {
    return place - static_cast<std::uint32_t>(shifts[max_bits - length]);
  }

  /// The symbol of a code that is `padding` bits short of `max_bits`.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t symbol_of(std::uint32_t code,
                                                            std::uint32_t padding) const noexcept {
    return symbols[static_cast<std::int32_t>(code) + shifts[padding]];
  }
};

using byte_code = huffman_code<12, 256>;

/// One thread's view of a code. It is fast for codes that leave the longest length unused, whose
/// comparisons fit in one word.
class huffman_decoder {
  static constexpr std::uint32_t max_bits = byte_code::max_bits;
  static constexpr std::uint32_t pairs = (max_bits - 1) / 2;
  static constexpr std::uint32_t both_halves = 0x0001'0001;

 public:
  static constexpr std::uint32_t usual_bits = max_bits - 1;

  struct entry {
    std::uint32_t symbol;
    std::uint32_t length;
  };

  [[nodiscard]] CUDEC_DETAIL_INLINE static bool is_usual(const byte_code& code) noexcept {
    return code.firsts[1] == 0;
  }

  CUDEC_DETAIL_INLINE explicit huffman_decoder(const byte_code& code) noexcept : code_{code} {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t pair = 0; pair < pairs; ++pair) {
      biases_[pair] =
          flags(pair) - (code.firsts[2 * pair + 2] + code.firsts[2 * pair + 3] * 65536U) / 2;
    }
  }

  /// What the next `usual_bits` bits begin with, in a code that `is_usual`.
  [[nodiscard]] CUDEC_DETAIL_INLINE entry look_up(std::uint32_t usual) const noexcept {
    const std::uint32_t spare = spare_bits(usual);
    return {code_.symbol_of(usual >> spare, spare + 1), usual_bits - spare};
  }

  /// Decodes all of a `backward_reader` to all of `output`. Returns false if they do not end
  /// together.
  template <class Reader>
  [[nodiscard]] CUDEC_DETAIL_INLINE bool decode(Reader& stream, byte_span output) const noexcept {
    static_assert(Reader::step_bits >= vector_bytes * max_bits);
    std::uint8_t* to = output.data();
    auto left = static_cast<std::uint32_t>(output.size());
    const auto one_by_one = [&](std::uint32_t count) {
      CUDEC_DETAIL_NO_UNROLL
      for (left -= count; count != 0; --count) *to++ = next(stream);
    };
    const auto has_vector = [&] { return left >= vector_bytes && stream.bits_left() >= 0; };

    std::uint32_t loose = min(left, (0 - misalignment(to, vector_bytes)) % vector_bytes);
    CUDEC_DETAIL_NO_UNROLL
    do {
      one_by_one(loose);
      stream.refill();
      loose = vector_bytes;
    } while (!is_usual(code_) && has_vector());
    CUDEC_DETAIL_NO_UNROLL
    for (; has_vector(); left -= vector_bytes) {
      words<4> bytes{};
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t& word : bytes.at) word = next_four(stream);
      store_words(to, bytes);
      to += vector_bytes;
      stream.refill();
    }
    one_by_one(left % vector_bytes);
    return stream.bits_left() == 0;
  }

 private:
  /// Where the comparisons of a pair of lengths carry to. Each pair has bits of its own.
  CUDEC_DETAIL_INLINE static constexpr std::uint32_t flags(std::uint32_t pair) noexcept {
    return both_halves << (usual_bits + pair);
  }

  /// By how many bits the code that begins `usual_bits` bits is shorter than those.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t spare_bits(std::uint32_t usual) const noexcept {
    std::uint32_t reached = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t pair = 0; pair < pairs; ++pair) {
      reached |= (usual * both_halves + biases_[pair]) & flags(pair);
    }
    return static_cast<std::uint32_t>(bit::popcount(reached));
  }

  template <class Reader>
  CUDEC_DETAIL_INLINE std::uint8_t next(Reader& stream) const noexcept {
    const auto padded = static_cast<std::uint32_t>(stream.ahead() >> (64 - max_bits));
    const std::uint32_t padding = padded < code_.firsts[1] ? 0 : spare_bits(padded / 2) + 1;
    stream.skip(max_bits - padding);
    return static_cast<std::uint8_t>(code_.symbol_of(padded >> padding, padding));
  }

  /// The first is the lowest byte. No code may have `max_bits`.
  template <class Reader>
  CUDEC_DETAIL_INLINE std::uint32_t next_four(Reader& stream) const noexcept {
    std::uint64_t bits = stream.ahead();
    std::uint32_t bytes[4] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t& byte : bytes) {
      const entry found = look_up(static_cast<std::uint32_t>(bits >> (64 - usual_bits)));
      bits <<= found.length;
      stream.skip(found.length);
      byte = found.symbol;
    }
    return pack_bytes(bytes);
  }

  const byte_code& code_;
  std::uint32_t biases_[pairs];
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
