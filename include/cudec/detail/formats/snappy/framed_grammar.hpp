// Snappy's framing format. Each chunk is a type, a 24-bit little-endian size, and that many bytes:
//
//   FF        "sNaPpY", which begins the stream and may come again
//   00, 01    a masked CRC-32C of at most 64 KiB, then those bytes: compressed, or stored
//   02 to 7F  reserved
//   80 to FE  skipped
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/formats/container_blocks.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/framing/writer.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/formats/snappy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class snappy_framed_grammar {
  using mode = framing::mode;

 public:
  static constexpr std::uint32_t opening = 0x06'ff;
  static constexpr std::uint64_t magic = 0x59'70'50'61'4e'73;
  static constexpr bool sizes_blocks = true;
  static constexpr bool sums_output = true;

  template <class Group>
  union storage {
    lz::storage<Group> blocks;
    crc32c::storage<Group> checksum;
  };

  bool verifies;

  /// Of a stream of full chunks.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(snappy::max_encoded_bytes(bytes), bytes / chunk_bytes * 40 + 18);
  }

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, mode& state,
                                        framing::unit& next) noexcept {
    const std::uint32_t type = input.rest().front();
    if (state == 0 || type == identifier) {
      state = 1;
      next.opens = true;
      const cause broken = framing::read_magic(input, opening, 4);
      return broken != cause::none ? broken : framing::read_magic(input, magic, 6);
    }
    if (type > stored && type < first_skippable) return cause::reserved_field;
    std::uint32_t header = 0;
    const_byte_span data;
    if (!input.read(header) || !input.take(header >> 8, data)) return cause::truncated;
    if (type >= first_skippable) return cause::none;

    byte_reader chunk{data};
    next.has_checksum = true;
    if (!chunk.read(next.checksum)) return cause::truncated;
    if (type != stored) return blocks_of<snappy>::hold(next, chunk.rest(), chunk_bytes);
    next.hold(framing::content::stored, chunk.rest(),
              static_cast<std::uint32_t>(chunk.remaining()));
    return next.most > chunk_bytes ? cause::block_too_large : cause::none;
  }

  CUDEC_DETAIL_INLINE static bool may_end(mode /*state*/) noexcept { return true; }

  CUDEC_DETAIL_INLINE static bool is_likely(std::uint32_t word, mode /*state*/) noexcept {
    return word % 256 <= stored && (word >> 8) - 5 < snappy::max_encoded_bytes(chunk_bytes);
  }

  template <bool Write, class Group>
  CUDEC_DETAIL_INLINE static result expand(Group group, const_byte_span data, byte_span room,
                                           framing::history before,
                                           storage<Group>& memory) noexcept {
    return blocks_of<snappy>::expand<Write>(group, data, room, before, memory.blocks);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t checksum(Group group, const_byte_span bytes,
                                                    storage<Group>& memory) noexcept {
    return masked(crc32c::of(group, bytes, memory.checksum));
  }

  CUDEC_DETAIL_INLINE static std::uint32_t masked(std::uint32_t crc) noexcept {
    return (crc >> 15 | crc << 17) + 0xa282'ead8;
  }

 private:
  static constexpr std::uint32_t stored = 0x01;
  static constexpr std::uint32_t first_skippable = 0x80;
  static constexpr std::uint32_t identifier = 0xff;
  static constexpr std::uint32_t chunk_bytes = 65'536;
};

struct snappy_framed_layout : framing::bare_layout {
  static constexpr std::uint32_t header_bytes = 8;
  static constexpr bool stores = true;

  template <class Group>
  using storage = crc32c::storage<Group>;

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group group, const_byte_span /*input*/,
                                       matches::stream& out) noexcept {
    out.put(group, snappy_framed_grammar::opening, 4);
    out.put(group, snappy_framed_grammar::magic, 6);
  }

  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t checksum(Group group, const_byte_span plain,
                                                    storage<Group>& memory) noexcept {
    return snappy_framed_grammar::masked(crc32c::of(group, plain, memory));
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    store_number(store_number(to, (block.size + 4) << 8 | (block.is_stored ? 1 : 0), 4),
                 block.checksum, 4);
  }
};

using snappy_framed_engine = framing::with_layout<framing::engine<snappy_framed_grammar>,
                                                  snappy_framed_layout, snappy_writer>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
