// Large containers that decode to one sample again and again. Its blocks are compressed once.
#pragma once

#include <lz4frame.h>

#include <cstddef>
#include <cstdint>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/checksum/xxhash32.hpp>
#include <cudec/group/thread.hpp>
#include <memory>
#include <span>

#include "encoders.hpp"
#include "samples.hpp"

namespace bench {

/// A file that is `head`, then `body` so many `times`, then `tail`.
struct repetition {
  std::size_t times;
  bytes head;
  bytes body = {};
  bytes tail = {};

  [[nodiscard]] std::size_t size() const { return head.size() + times * body.size() + tail.size(); }

  /// Calls `write(piece)` for each piece in order.
  template <class Write>
  void for_each(Write write) const {
    write(head);
    for (std::size_t i = 0; i < times; ++i) write(body);
    write(tail);
  }
};

inline void append_word(bytes& data, std::size_t word, bool big_endian = false) {
  for (int i = 0; i < 4; ++i) {
    data.push_back(static_cast<std::uint8_t>(word >> 8 * (big_endian ? 3 - i : i)));
  }
}

/// The sample is a whole number of blocks. Linked blocks of its second copy suit every later one.
inline repetition lz4_file(const bytes& plain, std::size_t copies, const LZ4F_frameInfo_t& frame) {
  LZ4F_cctx* context = nullptr;
  LZ4F_createCompressionContext(&context, LZ4F_VERSION);
  const std::unique_ptr<LZ4F_cctx, LZ4F_errorCode_t (*)(LZ4F_cctx*)> owner{
      context, LZ4F_freeCompressionContext};
  LZ4F_preferences_t chosen{};
  chosen.frameInfo = frame;
  chosen.autoFlush = 1;
  repetition file{copies - 1, bytes(LZ4F_HEADER_SIZE_MAX)};
  file.head.resize(LZ4F_compressBegin(context, file.head.data(), file.head.size(), &chosen));
  for (bytes* const part : {&file.head, &file.body}) {
    const std::size_t at = part->size();
    part->resize(at + LZ4F_compressBound(plain.size(), &chosen));
    part->resize(at + LZ4F_compressUpdate(context, part->data() + at, part->size() - at,
                                          plain.data(), plain.size(), nullptr));
  }
  append_word(file.tail, 0);
  if (frame.contentChecksumFlag != LZ4F_noContentChecksum) {
    cudec::detail::xxhash32 hash;
    for (std::size_t i = 0; i < copies; ++i) {
      hash.add_stripes(cudec::thread{}, {plain.data(), plain.size()});
    }
    append_word(file.tail, hash.finish({}));
  }
  return file;
}

/// `frame(body, part, block)` appends what goes before each `block`, which `part` compresses to.
template <class Frame>
repetition framed_file(const bytes& plain, std::size_t copies, const bytes& header, encoder encode,
                       std::size_t block_bytes, Frame frame) {
  repetition file{copies, header};
  for (std::size_t at = 0; at < plain.size(); at += block_bytes) {
    const auto part = std::span{plain}.subspan(at, block_bytes);
    const bytes block = encode(part);
    frame(file.body, part, block);
    file.body.insert(file.body.end(), block.begin(), block.end());
  }
  return file;
}

inline repetition snappy_framed_file(const bytes& plain, std::size_t copies) {
  return framed_file(plain, copies, {0xff, 6, 0, 0, 's', 'N', 'a', 'P', 'p', 'Y'}, encode_snappy,
                     64 << 10, [](bytes& body, auto part, const bytes& block) {
                       const auto crc = cudec::detail::crc32c::of_few({part.data(), part.size()});
                       append_word(body, (block.size() + 4) << 8);
                       append_word(body, (crc >> 15 | crc << 17) + 0xa282'ead8);
                     });
}

/// With snappy-java's usual 32 KiB.
inline repetition xerial_file(const bytes& plain, std::size_t copies) {
  return framed_file(plain, copies, {0x82, 'S', 'N', 'A', 'P', 'P', 'Y', 0, 0, 0, 0, 1, 0, 0, 0, 1},
                     encode_snappy, 32 << 10, [](bytes& body, auto /*part*/, const bytes& block) {
                       append_word(body, block.size(), true);
                     });
}

/// With blocks of Hadoop's usual buffer, 256 KiB.
inline repetition hadoop_file(const bytes& plain, std::size_t copies, encoder encode) {
  return framed_file(plain, copies, {}, encode, 256 << 10,
                     [](bytes& body, auto part, const bytes& block) {
                       append_word(body, part.size(), true);
                       append_word(body, block.size(), true);
                     });
}

} // namespace bench
