// A chunk of Blosc 1. Numbers are 32-bit and little-endian:
//
//   version | the codec's version | flags | width | decoded size | block size | the chunk's size
//
// Then come the stored bytes, or else the offset of each block. A block is one stream, or one for
// each byte of an element. A stream is its size and its data, which is stored if it has not shrunk.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/blosc/blosclz.hpp>
#include <cudec/detail/framing/block_list.hpp>
#include <cudec/formats/lz4_block.hpp>
#include <cudec/formats/snappy.hpp>
#include <cudec/formats/zlib.hpp>
#include <cudec/formats/zstd.hpp>
#include <cudec/integers/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Its blocks are Blosc's streams.
class blosc_list : public framing::list_header {
 public:
  static constexpr std::uint32_t header_bytes = 16;
  static constexpr bool declares_size = true;
  static constexpr bool shuffles = true;
  static constexpr std::size_t usual_blocks = 8;
  static constexpr std::size_t usual_block_bytes = 32 << 10;
  static constexpr std::uint32_t usual_codec = 2;

  // The flags.
  static constexpr std::uint32_t shuffles_bytes = 0x01;
  static constexpr std::uint32_t is_stored = 0x02;
  static constexpr std::uint32_t shuffles_bits = 0x04;
  static constexpr std::uint32_t reserved = 0x08;
  static constexpr std::uint32_t is_unsplit = 0x10;

  /// After the first, in the order of the flags' top three bits.
  template <template <class...> class List>
  using codecs = List<copy, blosclz, lz4_block, snappy, zlib, cudec::zstd>;

  /// c-blosc stores a chunk that does not shrink, and this library each such block of 64 KiB.
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t plain) noexcept {
    return saturating_add(plain, header_bytes + 8 * parts_of(plain, 64 << 10));
  }

  CUDEC_DETAIL_INLINE blosc_list(const_byte_span input, parameters /*none*/) noexcept
      : input_{input} {
    fault = read_header();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool empty() const noexcept { return written_ == bytes; }

  CUDEC_DETAIL_INLINE cause read(framing::block& next) noexcept {
    if ((flags_ & is_stored) != 0) {
      next = {input_.subspan(header_bytes), 0, bytes};
      written_ = static_cast<std::uint32_t>(bytes);
      return cause::none;
    }
    const std::uint32_t index = written_ / block_bytes_;
    const std::uint32_t begin = index * block_bytes_;
    const std::uint32_t size = min(block_bytes_, static_cast<std::uint32_t>(bytes) - begin);
    if (written_ == begin) {
      static_cast<void>(
          byte_reader{input_.subspan(header_bytes + std::size_t{4} * index)}.read(at_));
    }

    byte_reader stream{input_.subspan(min<std::size_t>(at_, input_.size()))};
    std::uint32_t stream_bytes = 0;
    if (!stream.read(stream_bytes) || !stream.take(stream_bytes, next.data))
      return cause::truncated;
    at_ += 4 + stream_bytes;
    next.bytes = size == block_bytes_ ? size / splits() : size;
    next.codec = stream_bytes == next.bytes ? 0 : 1 + flags_ / 32;
    written_ += static_cast<std::uint32_t>(next.bytes);
    if (written_ - begin != size) return cause::none;

    if ((flags_ & shuffles_bytes) != 0 && width_ > 1) {
      next.run = {size, width_, false};
    } else if ((flags_ & shuffles_bits) != 0 && size >= width_ && size / width_ % 8 == 0) {
      next.run = {size, width_, true};
    }
    return cause::none;
  }

 private:
  /// Of a full block. The flag is younger than the rest of the rule.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t splits() const noexcept {
    return (flags_ & is_unsplit) == 0 && width_ <= 16 && block_bytes_ >= 128 * width_ ? width_ : 1;
  }

  CUDEC_DETAIL_INLINE cause read_header() noexcept {
    constexpr std::uint64_t frame_magic = 0x61'72'66'32'62'a8'9e; // 9E A8 "b2fra"
    byte_reader header{input_};
    std::uint64_t fields = 0;
    std::uint32_t chunk_bytes = 0;
    if (!header.read(fields) || !header.read(block_bytes_) || !header.read(chunk_bytes))
      return cause::truncated;
    const std::uint64_t version = fields % 256;
    if (fields << 8 == frame_magic << 8 || (version >= 3 && version <= 6))
      return cause::blosc2_format;
    if (version != 2) return version == 1 ? cause::old_version : cause::unknown_magic;
    if (chunk_bytes != input_.size())
      return chunk_bytes > input_.size() ? cause::truncated : cause::trailing_bytes;

    flags_ = fields >> 16 & 0xff;
    width_ = fields >> 24 & 0xff;
    bytes = fields >> 32;
    blocks = 0;
    if (bytes == 0) return cause::none;
    if (max<std::uint64_t>(bytes, chunk_bytes) > max_decoded_bytes) return cause::size_limit;
    if ((flags_ & reserved) != 0 || width_ == 0 || block_bytes_ == 0) return cause::reserved_field;
    if (block_bytes_ > bytes) return cause::block_too_large;
    blocks = 1;
    if ((flags_ & is_stored) != 0)
      return bytes == header.remaining() ? cause::none : cause::size_mismatch;

    if (flags_ / 32 > 4 || (fields >> 8 & 0xff) != 1) return cause::reserved_field;
    if (block_bytes_ % splits() != 0) return cause::partial_element;
    const std::uint32_t full = static_cast<std::uint32_t>(bytes) / block_bytes_;
    const std::uint32_t short_blocks = full * block_bytes_ != bytes ? 1 : 0;
    blocks = full * splits() + short_blocks;
    return full + short_blocks > header.remaining() / 4 ? cause::truncated : cause::none;
  }

  const_byte_span input_;
  std::uint32_t flags_ = 0;
  std::uint32_t width_ = 0;
  std::uint32_t block_bytes_ = 0;
  std::uint32_t written_ = 0;
  std::uint32_t at_ = 0; // of the next stream
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
