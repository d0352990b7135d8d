// Writes raw Snappy. `grammar.hpp` gives the layout. As in libsnappy's streams, no element crosses
// or reaches across a multiple of 64 KiB.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/token_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class snappy_writer : public matches::token_format {
  using sequence = matches::sequence;
  static constexpr std::uint32_t max_tag_literals = 60;
  static constexpr std::uint32_t max_match = 64;

 public:
  static constexpr std::uint32_t last_literals = 0;
  static constexpr std::uint32_t history_bytes = 0;

  CUDEC_DETAIL_INLINE static std::uint32_t head_bytes(std::uint32_t literals) noexcept {
    if (literals <= max_tag_literals) return min(literals, 1U);
    return literals <= 256 ? 2 : 3;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t tail_bytes(sequence next) noexcept {
    return is_near(next) ? 2 : (next.length + max_match - 1) / max_match * 3;
  }

  CUDEC_DETAIL_INLINE static std::uint8_t* write_head(std::uint8_t* to, sequence next) noexcept {
    if (next.literals == 0) return to;
    if (next.literals <= max_tag_literals) return store_number(to, (next.literals - 1) << 2, 1);
    const std::uint32_t size = head_bytes(next.literals);
    return store_number(to, (next.literals - 1) << 8 | (max_tag_literals + size - 2) << 2, size);
  }

  CUDEC_DETAIL_INLINE static std::uint8_t* write_tail(std::uint8_t* to, sequence next) noexcept {
    if (is_near(next)) {
      return store_number(
          to, next.offset % 256 << 8 | next.offset / 256 << 5 | (next.length - 4) << 2 | 1, 2);
    }
    CUDEC_DETAIL_NO_UNROLL
    while (next.length != 0) {
      const std::uint32_t part = min(next.length, max_match);
      to = store_number(to, next.offset << 8 | (part - 1) << 2 | 2, 3);
      next.length -= part;
    }
    return to;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group group, const_byte_span input,
                                       matches::stream& out) noexcept {
    std::size_t size = input.size();
    CUDEC_DETAIL_NO_UNROLL
    for (; size >= 128; size >>= 7) out.put(group, size | 128, 1);
    out.put(group, size, 1);
  }

  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE void write(Group group, const matches::window& piece, matches::stream& out,
                                 Bench bench) const noexcept {
    matches::write_tokens<snappy_writer>(group, given, piece, out, bench);
    std::uint8_t* const head = out.claim(head_bytes(out.carry));
    if (head != nullptr && group.rank() == 0) write_head(head, {out.carry, 0, 0});
    out.copy(group, piece.data + (piece.end - out.carry), out.carry);
    out.carry = 0;
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static void close(Group /*group*/, const_byte_span /*input*/,
                                        matches::stream& /*out*/) noexcept {}

 private:
  CUDEC_DETAIL_INLINE static bool is_near(sequence next) noexcept {
    return next.length < 12 && next.offset < 2048;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
