// Writes LZ4 blocks. `block_grammar.hpp` gives the layout.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/token_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class lz4_writer : public matches::token_format {
  using sequence = matches::sequence;
  static constexpr std::uint32_t long_nibble = 15;
  static constexpr std::uint32_t min_match = 4;

 public:
  /// So the last match begins at least 12 bytes before the end, and at least 5 literals follow it.
  static constexpr std::uint32_t last_literals = 12 - matches::min_lazy_length;
  static constexpr std::uint32_t history_bytes = matches::max_offset;

  CUDEC_DETAIL_INLINE static std::uint32_t head_bytes(std::uint32_t literals) noexcept {
    return 1 + more_bytes(literals);
  }

  CUDEC_DETAIL_INLINE static std::uint32_t tail_bytes(sequence next) noexcept {
    return 2 + more_bytes(next.length - min_match);
  }

  CUDEC_DETAIL_INLINE static std::uint8_t* write_head(std::uint8_t* to, sequence next) noexcept {
    *to = static_cast<std::uint8_t>(min(next.literals, long_nibble) << 4 |
                                    min(next.length - min_match, long_nibble));
    return write_more(to + 1, next.literals);
  }

  CUDEC_DETAIL_INLINE static std::uint8_t* write_tail(std::uint8_t* to, sequence next) noexcept {
    return write_more(store_number(to, next.offset, 2), next.length - min_match);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group /*group*/, const_byte_span /*input*/,
                                       matches::stream& /*out*/) noexcept {}

  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE void write(Group group, const matches::window& piece, matches::stream& out,
                                 Bench bench) const noexcept {
    matches::write_tokens<lz4_writer>(group, given, piece, out, bench);
  }

  /// Only the last token may lack a match, so the draft's first takes on the pending literals.
  template <class Group>
  CUDEC_DETAIL_INLINE static void join(Group group, const matches::window& piece,
                                       const matches::stream& draft,
                                       matches::stream& out) noexcept {
    if (draft.size != 0) {
      const std::uint8_t* const token = draft.output.data();
      const std::uint8_t* next = token + 1;
      std::uint32_t literals = *token >> 4U;
      CUDEC_DETAIL_NO_UNROLL
      for (bool more = literals == long_nibble; more; more = *next++ == 255) literals += *next;
      write_literals(group, out.carry + literals, piece.data + piece.begin + literals,
                     *token & long_nibble, out);
      next += literals;
      out.copy(group, next, static_cast<std::uint32_t>(token + draft.size - next));
    }
    out.carry += draft.carry;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void close(Group group, const_byte_span input,
                                        matches::stream& out) noexcept {
    write_literals(group, out.carry, input.data() + input.size(), 0, out);
  }

 private:
  /// Appends a token and its literals, which end at `end`. They may be so many that even their
  /// length needs the whole group.
  template <class Group>
  CUDEC_DETAIL_INLINE static void write_literals(Group group, std::uint32_t count,
                                                 const std::uint8_t* end,
                                                 std::uint32_t match_nibble,
                                                 matches::stream& out) noexcept {
    out.put(group, min(count, long_nibble) << 4 | match_nibble, 1);
    if (count >= long_nibble) {
      const std::uint32_t full = (count - long_nibble) / 255;
      if (std::uint8_t* const to = out.claim(full); to != nullptr) fill_bytes(group, to, 255, full);
      out.put(group, (count - long_nibble) % 255, 1);
    }
    out.copy(group, end - count, count);
    out.carry = 0;
  }

  /// The bytes of a length that follow its nibble.
  CUDEC_DETAIL_INLINE static std::uint32_t more_bytes(std::uint32_t length) noexcept {
    return (length + 255 - long_nibble) / 255;
  }

  CUDEC_DETAIL_INLINE static std::uint8_t* write_more(std::uint8_t* to,
                                                      std::uint32_t length) noexcept {
    if (length < long_nibble) return to;
    CUDEC_DETAIL_NO_UNROLL
    for (length -= long_nibble; length >= 255; length -= 255) *to++ = 255;
    return store_number(to, length, 1);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
