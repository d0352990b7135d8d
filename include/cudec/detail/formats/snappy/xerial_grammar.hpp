// The framing of snappy-java's `SnappyOutputStream`, which Kafka and Spark use:
//
//   82 "SNAPPY" 00 | two 32-bit versions | chunks of a 32-bit big-endian size and a raw stream
//
// Joined streams repeat the header. Writers disagree on the versions' byte order, so any will do.
// Kafka's other clients write one raw stream under the same codec, which snappy-java reads too.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/container_blocks.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/framing/writer.hpp>
#include <cudec/formats/snappy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct snappy_xerial_grammar : blocks_of<snappy> {
  static constexpr std::uint64_t magic = 0x00'59'50'50'41'4e'53'82;

  template <class Group>
  using storage = snappy::storage<Group>;

  /// Of a stream whose chunks hold at least 1 KiB, which is snappy-java's least.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(snappy::max_encoded_bytes(bytes), bytes / 1024 * 36 + 20);
  }

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, framing::mode& state,
                                        framing::unit& next) noexcept {
    const_byte_span data;
    // In a raw stream, the magic number's third byte would be a copy with nothing before it.
    if (state == 0 && !begins_like(input.rest(), magic % (1U << 24), 0xffU << 24)) {
      state = 1;
      next.opens = input.take(input.remaining(), data);
      return hold(next, data, max_decoded_bytes);
    }
    if (state == 0 || input.rest().front() == magic % 256) { // no size is 2^31 or more
      state = 1;
      next.opens = true;
      const cause broken = framing::read_magic(input, magic, 8);
      return broken != cause::none || input.take(8, data) ? broken : cause::truncated;
    }
    std::uint32_t size = 0;
    if (!input.read_big_endian(size) || !input.take(size, data)) return cause::truncated;
    return hold(next, data, max_decoded_bytes);
  }

  CUDEC_DETAIL_INLINE static bool may_end(framing::mode /*state*/) noexcept { return true; }

  /// A size below 256 KiB.
  CUDEC_DETAIL_INLINE static bool is_likely(std::uint32_t word, framing::mode /*state*/) noexcept {
    return (word & 0xfcff) == 0 && word != 0;
  }
};

struct snappy_xerial_layout : framing::bare_layout {
  static constexpr std::uint32_t header_bytes = 4;

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group group, const_byte_span /*input*/,
                                       matches::stream& out) noexcept {
    out.put(group, snappy_xerial_grammar::magic, 8);
    out.put(group, 0x01'00'00'00'01'00'00'00, 8); // both versions are 1
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    store_big_endian(to, block.size);
  }
};

using snappy_xerial_engine = framing::with_layout<framing::engine<snappy_xerial_grammar>,
                                                  snappy_xerial_layout, snappy_writer>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
