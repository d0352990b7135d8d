// Writes LZ4 frames. `frame_grammar.hpp` gives the layout.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/checksum/xxhash32.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/lz4/block_writer.hpp>
#include <cudec/detail/formats/lz4/frame_grammar.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/pieces.hpp>
#include <cudec/detail/matches/token_writer.hpp>

namespace cudec::detail {

/// One standard frame that states its size, with an independent block for each piece.
struct lz4_frame_writer : matches::token_format {
  static constexpr std::size_t max_bytes = std::size_t{1}
                                           << 47; ///< Pieces are numbered in 32 bits.
  static constexpr std::uint32_t last_literals = 0;

  bool has_checksum;

  template <class Group>
  CUDEC_DETAIL_INLINE void open(Group group, const_byte_span input,
                                matches::stream& out) const noexcept {
    using frame = lz4_frame_grammar;
    static_assert(search.piece_bytes == 64 << 10);
    const std::uint32_t flags = 4 << 12 | frame::version_1 | frame::independent | frame::has_size |
                                (has_checksum ? frame::content_checksum : 0);
    std::uint8_t descriptor[10];
    store_number(store_number(descriptor, flags, 2), input.size(), 8);
    out.put(group, std::uint64_t{flags} << 32 | frame::standard_magic, 6);
    out.put(group, input.size(), 8);
    out.put(group, frame::header_checksum(descriptor), 1);
  }

  /// A piece that does not shrink is stored.
  template <class Group, class Bench>
  CUDEC_DETAIL_INLINE static void write(Group group, const matches::window& piece,
                                        matches::stream& out, Bench bench) noexcept {
    const const_byte_span plain{piece.data, piece.end};
    if (plain.empty()) return;
    std::uint8_t* const header = out.claim(4);
    matches::stream block{{out.rest().first(min(out.rest().size(), plain.size() - 1))}};
    lz4_writer::write(group, matches::piece_of<lz4_writer>(plain, 0), block, bench);
    lz4_writer::close(group, plain, block);
    if (block.overflowed()) {
      group.sync();
      out.copy(group, plain.data(), piece.end);
      block.size = piece.end | lz4_frame_grammar::stored_bit;
    } else {
      out.size += block.size;
    }
    if (header != nullptr && group.rank() == 0) store_number(header, block.size, 4);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void close(Group group, const_byte_span input,
                                 matches::stream& out) const noexcept {
    out.put(group, 0, 4);
    if (!has_checksum || out.overflowed()) return;
    out.put(group, team_index(group) == 0 ? xxhash32::of(team_of(group), input) : 0, 4);
  }
};

} // namespace cudec::detail
