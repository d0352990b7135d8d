// Hadoop's `BlockCompressorStream`. Numbers are 32-bit and big-endian:
//
//   a block: decoded size | chunks, until that size is reached
//   a chunk: size | a bare LZ4 block or a raw Snappy stream
//
// A block is a frame here, and a chunk is a block. Finding where a block ends takes no decoding,
// because the fifth byte after a chunk tells. In a header it is the top byte of a chunk's size, so
// it is small. In a chunk that is not empty it is LZ4's first token, which counts some literals in
// its high nibble, or Snappy's first byte of size, which is below 16 only in a tiny chunk.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/container_blocks.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/framing/reader.hpp>
#include <cudec/detail/framing/writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Codec>
class hadoop_grammar : public blocks_of<Codec> {
  using mode = framing::mode;

 public:
  template <class Group>
  using storage = typename Codec::template storage<Group>;

  /// Of a stream whose chunks hold at least 1 KiB.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(Codec::max_encoded_bytes(bytes), bytes / 1024 * 40 + 8);
  }

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, mode& state,
                                        framing::unit& next) noexcept {
    std::uint32_t declared = 0;
    next.opens = state != in_block;
    if (next.opens) {
      if (!input.read_big_endian(declared)) return cause::truncated;
      if (declared > max_decoded_bytes) return cause::size_limit;
      next.closes = declared == 0;
      if (next.closes) return skip_empty_chunk(input);
    }
    std::uint32_t size = 0;
    const_byte_span data;
    if (!input.read_big_endian(size) || !input.take(size, data)) return cause::truncated;
    if (size >= chunk_limit && !input.empty()) return cause::size_limit;
    next.closes = !is_chunk(input);
    state = next.closes ? 0 : in_block;

    const cause broken = blocks_of<Codec>::hold(next, data, max_decoded_bytes);
    if (broken != cause::none || !next.opens || !next.closes) return broken;
    if (declared < next.least || declared > next.most) return cause::size_mismatch;
    next.least = next.most = declared;
    return cause::none;
  }

  CUDEC_DETAIL_INLINE static bool may_end(mode /*state*/) noexcept { return true; }

  /// A size below 1 MiB.
  CUDEC_DETAIL_INLINE static bool is_likely(std::uint32_t word, mode /*state*/) noexcept {
    return (word & 0xf0ff) == 0 && word != 0;
  }

  CUDEC_DETAIL_INLINE static std::uint64_t content_size(const_byte_span frame) noexcept {
    std::uint32_t size = 0;
    return byte_reader{frame}.read_big_endian(size) ? size : framing::none;
  }

 private:
  static constexpr mode in_block = 1;

  /// The top byte of a size below this is below 16.
  static constexpr std::uint32_t chunk_limit = 1U << 28;

  /// A Snappy stream of fewer than 16 bytes is smaller, and a block of fewer has no chunk of 2^24.
  static constexpr std::uint32_t tiny_bytes = 128;

  CUDEC_DETAIL_INLINE static bool is_chunk(byte_reader rest) noexcept {
    std::uint32_t size = 0;
    std::uint8_t fifth = 0;
    return rest.read_big_endian(size) && rest.read(fifth) && size != 0 &&
           (fifth >= 16 || (fifth != 0 && size < tiny_bytes));
  }

  /// Arrow writes no data as an empty block with an empty chunk, where Hadoop writes no chunk.
  CUDEC_DETAIL_INLINE static cause skip_empty_chunk(byte_reader& input) noexcept {
    byte_reader rest = input;
    if (rest.remaining() == 5 && framing::read_magic(rest, 1U << 24, 5) == cause::none) {
      input = rest;
    }
    return cause::none;
  }
};

/// Each block has one chunk.
struct hadoop_layout : framing::bare_layout {
  static constexpr std::uint32_t header_bytes = 8;

  template <class Group>
  CUDEC_DETAIL_INLINE static void open(Group group, const_byte_span input,
                                       matches::stream& out) noexcept {
    if (input.empty()) out.put(group, 0, 4);
  }

  CUDEC_DETAIL_INLINE static void write_header(std::uint8_t* to,
                                               framing::written_block block) noexcept {
    store_big_endian(store_big_endian(to, block.plain_bytes), block.size);
  }
};

template <class Codec>
using hadoop_engine = framing::with_layout<framing::engine<hadoop_grammar<Codec>>, hadoop_layout,
                                           typename Codec::writer_type>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
