// The LZ4 block format.
//
// A token's high nibble counts literals and its low nibble a match, less 4. A nibble of 15 goes on
// in further bytes, which are added up to the first that is not 255:
//
//   token | more literal length | literals | 16-bit offset | more match length
//
// The last token stops after its literals, of which it has at least five if a match precedes it.
// The specification also has that match start 12 bytes before the end. Some writers do not keep to
// that, and `lz4 -d` reads their files, so only the encoder does.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/lz/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class lz4_grammar {
  static constexpr std::uint32_t long_nibble = 15;
  static constexpr std::uint32_t min_match = 4;
  static constexpr std::uint32_t min_last_literals = 5;

 public:
  /// A longer tail holds another match, or enough literals.
  static constexpr std::uint32_t tail_bytes = min_last_literals;

  /// A match length goes on after this byte.
  static constexpr std::uint8_t run_on_byte = 255;

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, std::uint32_t max_length,
                                        lz::sequence& next) noexcept {
    next = {};
    std::uint8_t token = 0;
    static_cast<void>(input.read(token)); // the input is not empty

    std::uint32_t literals = token >> 4U;
    cause broken = literals == long_nibble ? extend(input, max_length, literals) : cause::none;
    if (broken != cause::none) return broken;
    if (!input.take(literals, next.literals)) return cause::truncated;
    if (input.empty()) return cause::none;

    std::uint16_t offset = 0;
    if (!input.read(offset)) return cause::truncated;
    next.offset = offset;
    next.match = (token & long_nibble) + min_match;
    if (next.match == long_nibble + min_match) broken = extend(input, max_length, next.match);
    if (broken != cause::none || input.remaining() > tail_bytes) return broken;
    return check_tail(input);
  }

  /// Regular tokens have at most one byte per extended length.
  CUDEC_DETAIL_INLINE static lz::short_token read_short(const std::uint8_t* token) noexcept {
    std::uint32_t literals = token[0] >> 4U;
    std::uint32_t match = (token[0] & long_nibble) + min_match;
    std::uint32_t literals_at = 1;
    if (literals == long_nibble) literals += token[literals_at++];
    std::uint32_t size = literals_at + literals + 2;
    const std::uint32_t offset = token[size - 2] + token[size - 1] * 256U;
    if (match == long_nibble + min_match) match += token[size++];
    return {
        match != long_nibble + min_match + run_on_byte, size, literals_at, literals, offset, match};
  }

  CUDEC_DETAIL_INLINE static std::uint32_t guess_sizes(std::uint32_t tokens,
                                                       std::uint32_t following) noexcept {
    using lz::ones;
    const std::uint32_t literals = tokens >> 4 & long_nibble * ones;
    // Only a nibble of 15 carries when it is incremented.
    const std::uint32_t long_literals = (literals + ones) >> 4 & ones;
    const std::uint32_t long_match = ((tokens & long_nibble * ones) + ones) >> 4 & ones;
    return lz::add_sizes(3 * ones + literals + long_literals + long_match,
                         following & long_literals * 255);
  }

 private:
  CUDEC_DETAIL_INLINE static cause extend(byte_reader& input, std::uint32_t max_length,
                                          std::uint32_t& length) noexcept {
    for (std::uint8_t more = 0; input.read(more);) {
      length += more;
      if (length > max_length) return cause::size_limit;
      if (more != run_on_byte) return cause::none;
    }
    return cause::truncated;
  }

  /// The end-of-block rule, for a match that is followed by at most `tail_bytes` bytes.
  CUDEC_DETAIL_INLINE static cause check_tail(byte_reader tail) noexcept {
    std::uint8_t token = 0;
    if (!tail.read(token)) return cause::truncated;
    const bool is_last = token >> 4U == tail.remaining();
    return is_last ? cause::match_near_end : cause::none;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
