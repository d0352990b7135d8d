// Writes LZ4 frames. `frame_grammar.hpp` gives the layout.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/checksum/xxhash32.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/lz4/frame_grammar.hpp>
#include <cudec/detail/framing/writer.hpp>
#include <cudec/detail/io/byte_writer.hpp>
#include <cudec/detail/matches/pieces.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// One standard frame that states its size, with independent blocks.
struct lz4_frame_layout : framing::bare_layout {
  static constexpr std::uint32_t header_bytes = 4;
  static constexpr bool stores = true;

  bool has_checksum;

  template <class Group>
  CUDEC_DETAIL_INLINE void open(Group group, const_byte_span input,
                                matches::stream& out) const noexcept {
    using frame = lz4_frame_grammar;
    static_assert(framing::written_block_bytes == 64 << 10);
    const std::uint32_t flags = 4 << 12 | frame::version_1 | frame::independent | frame::has_size |
                                (has_checksum ? frame::content_checksum : 0);
    std::uint8_t descriptor[10];
    store_number(store_number(descriptor, flags, 2), input.size(), 8);
    out.put(group, std::uint64_t{flags} << 32 | frame::standard_magic, 6);
    out.put(group, input.size(), 8);
    out.put(group, frame::header_checksum(descriptor), 1);
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    store_number(to, block.size | (block.is_stored ? lz4_frame_grammar::stored_bit : 0),
                 header_bytes);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE void close(Group group, const_byte_span input,
                                 matches::stream& out) const noexcept {
    out.put(group, 0, 4);
    if (!has_checksum || out.overflowed()) return;
    out.put(group, team_index(group) == 0 ? xxhash32::of(team_of(group), input) : 0, 4);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
