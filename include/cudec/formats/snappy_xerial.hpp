// The framing of snappy-java's `SnappyOutputStream`, which Kafka and Spark use:
//
//   82 "SNAPPY" 00 | two 32-bit versions | chunks of a 32-bit big-endian size and a raw stream
//
// Joined streams repeat the header. Writers disagree on the versions' byte order, so any will do.
// Kafka's other clients write one raw stream under the same codec, which snappy-java reads too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/containers/grammar.hpp>
#include <cudec/containers/reader.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/formats/blocks.hpp>
#include <cudec/formats/padding.hpp>
#include <cudec/formats/snappy.hpp>

namespace cudec {
namespace detail {

struct snappy_xerial_grammar : blocks_of<snappy> {
  template <class Group>
  using storage = snappy::storage<Group>;

  /// Of a stream whose chunks hold at least 1 KiB, which is snappy-java's least.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(snappy::max_encoded_bytes(bytes), bytes / 1024 * 36 + 20);
  }

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, containers::mode& state,
                                        containers::unit& next) noexcept {
    constexpr std::uint64_t magic = 0x00'59'50'50'41'4e'53'82;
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
      const cause broken = containers::read_magic(input, magic, 8);
      return broken != cause::none || input.take(8, data) ? broken : cause::truncated;
    }
    std::uint32_t size = 0;
    if (!input.read_big_endian(size) || !input.take(size, data)) return cause::truncated;
    return hold(next, data, max_decoded_bytes);
  }

  CUDEC_DETAIL_INLINE static bool may_end(containers::mode /*state*/) noexcept { return true; }

  /// A size below 256 KiB.
  CUDEC_DETAIL_INLINE static bool is_likely(std::uint32_t word,
                                            containers::mode /*state*/) noexcept {
    return (word & 0xfcff) == 0 && word != 0;
  }
};

using snappy_xerial_engine = containers::engine<snappy_xerial_grammar>;

} // namespace detail

/// A snappy-java stream, several joined, or one raw Snappy stream. A batch spreads the chunks of a
/// large one over the whole GPU.
struct snappy_xerial {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr detail::snappy_xerial_engine engine() noexcept {
    return {};
  }
};

} // namespace cudec
