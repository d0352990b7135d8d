// The raw Snappy format.
//
// A stream is its decoded size as a varint, then elements. A tag's low two bits give the kind, and
// its upper six a length, less 1:
//
//   0  literals; lengths of 61 to 64 mean that 1 to 4 further bytes hold the real one, less 1
//   1  a match of 4 to 11 bytes, with 3 bits of its offset in the tag and 8 after it
//   2  a match with a 16-bit offset
//   3  a match with a 32-bit offset
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/core/varint.hpp>
#include <cudec/detail/lz/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class snappy_grammar {
  enum kind : std::uint8_t { literal, near_match, match, far_match };
  static constexpr std::uint32_t max_tag_literals = 60;

 public:
  /// The format has no rules for its end.
  static constexpr std::uint32_t tail_bytes = 0;
  static constexpr bool has_one_part = true;

  /// Gives the size that a stream declares.
  CUDEC_DETAIL_INLINE static result read_header(byte_reader& input) noexcept {
    std::uint64_t size = 0;
    const cause broken = read_leb128(input, size, 5);
    if (broken != cause::none) return failure(broken);
    if (size > UINT32_MAX) return failure(cause::invalid_varint);
    return size > max_decoded_bytes ? failure(cause::size_limit) : success(size);
  }

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, std::uint32_t max_length,
                                        lz::sequence& next) noexcept {
    next = {};
    std::uint8_t tag = 0;
    static_cast<void>(input.read(tag)); // the input is not empty
    const std::uint32_t length = length_of(tag);

    const_byte_span field;
    if (!input.take(field_bytes(tag), field)) return cause::truncated;
    std::uint32_t value = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      if (i < field.size()) value |= std::uint32_t{field[i]} << 8 * i;
    }

    if (tag % 4 != literal) {
      next.offset = tag % 4 == near_match ? near_offset(tag, value) : value;
      next.match = tag % 4 == near_match ? near_length(tag) : length;
      return cause::none;
    }
    if (value >= max_length) return cause::size_limit;
    return input.take(field.empty() ? length : value + 1, next.literals) ? cause::none
                                                                         : cause::truncated;
  }

  /// Regular elements have at most one further byte of literal length, and at most two of offset.
  CUDEC_DETAIL_INLINE static lz::short_token read_short(const std::uint8_t* token) noexcept {
    const std::uint32_t tag = token[0];
    const std::uint32_t first = token[1];
    const std::uint32_t second = token[2];
    const std::uint32_t length = length_of(tag);
    const bool is_literal = tag % 4 == literal;
    const bool is_near = tag % 4 == near_match;
    const bool is_long = length > max_tag_literals;

    const std::uint32_t literals_at = is_long ? 2 : 1;
    const std::uint32_t literals = is_long ? first + 1 : length;
    const std::uint32_t match_length = is_near ? near_length(tag) : length;
    return {is_literal ? length <= max_tag_literals + 1 : tag % 4 != far_match,
            is_literal ? literals_at + literals : tag % 4 + 1,
            literals_at,
            is_literal ? literals : 0,
            is_near ? near_offset(tag, first) : first + 256 * second,
            is_literal ? 0 : match_length};
  }

  CUDEC_DETAIL_INLINE static std::uint32_t guess_sizes(std::uint32_t tags,
                                                       std::uint32_t following) noexcept {
    using lz::ones;
    const std::uint32_t kinds = tags & 3 * ones;
    const std::uint32_t lengths = tags >> 2 & 63 * ones;
    const std::uint32_t literals = ~(tags | tags >> 1) & ones;
    // Lengths from 60 on carry into bit 6 when 4 is added, and those from 61 on when 3 is.
    const std::uint32_t long_literals = (lengths + 4 * ones) >> 6 & literals;
    const std::uint32_t irregular =
        ((lengths + 3 * ones) >> 6 & literals) | (tags & tags >> 1 & ones);
    const std::uint32_t sizes =
        ones + kinds + literals + long_literals + (lengths & (literals ^ long_literals) * 255);
    return lz::add_sizes(sizes, following & long_literals * 255) |
           irregular * lz::short_token_bytes;
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint32_t length_of(std::uint32_t tag) noexcept {
    return tag / 4 + 1;
  }
  CUDEC_DETAIL_INLINE static std::uint32_t near_length(std::uint32_t tag) noexcept {
    return tag / 4 % 8 + 4;
  }
  CUDEC_DETAIL_INLINE static std::uint32_t near_offset(std::uint32_t tag,
                                                       std::uint32_t low) noexcept {
    return tag / 32 * 256 + low;
  }

  /// How many bytes of length or offset follow a tag.
  CUDEC_DETAIL_INLINE static std::uint32_t field_bytes(std::uint32_t tag) noexcept {
    if (tag % 4 != literal) return 1U << (tag % 4 - 1);
    return length_of(tag) > max_tag_literals ? length_of(tag) - max_tag_literals : 0;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
