#include "formats/zstd.hpp"

#define ZSTD_STATIC_LINKING_ONLY // for the decoder that goes block by block
#define ZSTD_DISABLE_DEPRECATE_WARNINGS
#include <zdict.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace test::zstd {
namespace {

bool failed(std::size_t code) { return ZSTD_isError(code) != 0; }

std::size_t checked(std::size_t code) {
  if (failed(code)) throw std::runtime_error{ZSTD_getErrorName(code)};
  return code;
}

std::vector<bytes> encode(const bytes& plain, const bytes& dictionary, encoders chosen) {
  std::vector<bytes> frames;
  for (const settings& how :
       {settings{}, settings{.level = -5}, settings{.level = 7, .checksum = true},
        settings{.level = 22}, settings{.long_mode = true},
        settings{.checksum = true, .flush_bytes = 700 + plain.size() / 20}}) {
    frames.push_back(compress(plain, how, dictionary));
    if (chosen == encoders::usual) break;
  }
  return frames;
}

/// Only libzstd's block-by-block decoder holds each block to its frame's limit. It is no judge of
/// an empty frame, in which it refuses an empty RLE block.
bool blocks_fit(ZSTD_DCtx* context, cudec::const_byte_span frame, cudec::byte_span output,
                const bytes& dictionary) {
  if (failed(ZSTD_decompressBegin_usingDict(context, dictionary.data(), dictionary.size()))) {
    return false;
  }
  while (const std::size_t wanted = ZSTD_nextSrcSizeToDecompress(context)) {
    const std::size_t written =
        ZSTD_decompressContinue(context, output.data(), output.size(), frame.data(), wanted);
    if (failed(written)) return false;
    frame = frame.subspan(wanted);
    output = output.subspan(written);
  }
  return true;
}

/// libzstd refuses a window above 2 GiB, which the format allows. No block can tell one from 1 GiB.
void narrow_window(cudec::byte_span frame) {
  constexpr std::uint8_t one_gib = 20 << 3;
  if (frame.size() > 5 && frame[0] == 0x28 && (frame[4] & 32) == 0) {
    frame[5] = std::min(frame[5], one_gib);
  }
}

/// The rule of docs/reference/zstd.md, for a whole frame.
bool may_be_padded(cudec::const_byte_span frame) {
  ZSTD_frameHeader header{};
  checked(ZSTD_getFrameHeader(&header, frame.data(), frame.size()));
  if (header.checksumFlag != 0 || frame.back() != 0) return true;
  if (header.frameType != ZSTD_frame || header.headerSize == 0) return false;
  constexpr std::size_t raw = 0;
  constexpr std::size_t run = 1;
  for (std::size_t at = header.headerSize, before = raw;;) {
    const std::size_t fields = frame[at] + frame[at + 1] * 256U + frame[at + 2] * 65'536U;
    const std::size_t type = fields / 2 % 4;
    const std::size_t size = fields / 8;
    at += 3 + (type == run ? 1 : size);
    if (at == frame.size() && type == run) return size >= 32;
    if (at == frame.size()) {
      return size == 0 && (before != raw || header.frameContentSize != ZSTD_CONTENTSIZE_UNKNOWN);
    }
    before = type;
  }
}

std::optional<bytes> decode(const bytes& input, std::size_t capacity, const bytes& dictionary) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context{ZSTD_createDCtx(),
                                                                        ZSTD_freeDCtx};
  bytes frames = input;
  bytes plain(capacity + 1);
  cudec::byte_span room{plain.data(), capacity};
  for (cudec::byte_span rest{frames.data(), frames.size()}; !rest.empty();) {
    narrow_window(rest);
    const std::size_t size = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    if (failed(size)) return std::nullopt;
    const std::size_t written =
        ZSTD_decompress_usingDict(context.get(), room.data(), room.size(), rest.data(), size,
                                  dictionary.data(), dictionary.size());
    if (failed(written)) return std::nullopt;
    if (written != 0 && !blocks_fit(context.get(), rest.first(size), room, dictionary)) {
      return std::nullopt;
    }
    const bool is_padded = size < rest.size() && rest[size] == 0 && may_be_padded(rest.first(size));
    rest = rest.subspan(size + (is_padded ? leading_zeros(rest.subspan(size)) : 0));
    room = room.subspan(written);
  }
  plain.resize(capacity - room.size());
  return plain;
}

/// libzstd may not check that a stream of literals ends with them or that an FSE table ends within
/// its block, even in a Huffman tree, and reads a content size of 2^64 - 1 as none. It may be built
/// to read old versions.
bool may_accept_wrongly(const bytes& input, cudec::cause broken) {
  using enum cudec::cause;
  return broken == old_version || broken == invalid_huffman_code || broken == invalid_literals ||
         broken == invalid_fse_table ||
         (broken == size_limit && !std::ranges::search_n(input, 8, 0xff).empty());
}

} // namespace

bytes compress(const bytes& plain, const settings& how, const bytes& dictionary) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> owner{ZSTD_createCCtx(),
                                                                      ZSTD_freeCCtx};
  ZSTD_CCtx* const context = owner.get();
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, how.level));
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, how.checksum ? 1 : 0));
  checked(
      ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, how.long_mode ? 1 : 0));
  checked(ZSTD_CCtx_loadDictionary(context, dictionary.data(), dictionary.size()));

  bytes frame(2 * ZSTD_compressBound(plain.size()));
  ZSTD_outBuffer output{frame.data(), frame.size(), 0};
  ZSTD_inBuffer input{plain.data(), 0, 0};
  while (how.flush_bytes != 0 && input.size < plain.size()) {
    input.size = std::min(input.size + how.flush_bytes, plain.size());
    checked(ZSTD_compressStream2(context, &output, &input, ZSTD_e_flush));
  }
  input.size = plain.size();
  checked(ZSTD_compressStream2(context, &output, &input, ZSTD_e_end));
  frame.resize(output.pos);
  return frame;
}

bytes train(const std::vector<bytes>& samples, std::size_t size) {
  bytes joined;
  std::vector<std::size_t> sizes;
  for (const bytes& each : samples) {
    joined = std::move(joined) + each;
    sizes.push_back(each.size());
  }
  bytes dictionary(size);
  dictionary.resize(checked(ZDICT_trainFromBuffer(
      dictionary.data(), size, joined.data(), sizes.data(), static_cast<unsigned>(sizes.size()))));
  return dictionary;
}

} // namespace test::zstd

namespace test {

oracle zstd_format::reference() {
  return {.name = "zstd",
          .encode = zstd::encode,
          .decode = zstd::decode,
          .invent = zstd::invent,
          .rule_cases = zstd::rule_cases,
          .may_accept_wrongly = zstd::may_accept_wrongly,
          .has_dictionary = true,
          .is_lz = true,
          .finds_matches = true};
}

} // namespace test
