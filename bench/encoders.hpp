// The CPU encoders that make the benchmark's input, and the decoders that check cudec's encoders.
#pragma once

#include <libdeflate.h>
#include <lz4.h>
#include <lz4hc.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "samples.hpp"

#ifdef CUDEC_BENCH_NVCOMP
#include <nvcomp/native/gdeflate_cpu.h>
#include <nvcomp/version.h>
#endif

namespace bench {

/// `High` takes the HC encoder, at its default level.
template <bool High = false>
bytes encode_lz4(std::span<const std::uint8_t> plain) {
  const auto size = static_cast<int>(plain.size());
  bytes block(static_cast<std::size_t>(LZ4_compressBound(size)));
  const auto* const from = reinterpret_cast<const char*>(plain.data());
  auto* const to = reinterpret_cast<char*>(block.data());
  const auto room = static_cast<int>(block.size());
  const int written = High ? LZ4_compress_HC(from, to, size, room, LZ4HC_CLEVEL_DEFAULT)
                           : LZ4_compress_default(from, to, size, room);
  block.resize(static_cast<std::size_t>(written));
  return block;
}

inline bytes encode_snappy(std::span<const std::uint8_t> plain) {
  std::string stream;
  snappy::Compress(reinterpret_cast<const char*>(plain.data()), plain.size(), &stream);
  return {stream.begin(), stream.end()};
}

template <int Level, bool Checksum = false, bool StatesSize = true>
bytes encode_zstd(std::span<const std::uint8_t> plain) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context{ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, Level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, Checksum ? 1 : 0);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, StatesSize ? 1 : 0);
  bytes frame(ZSTD_compressBound(plain.size()));
  frame.resize(
      ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size()));
  return frame;
}

/// At level 3. A `window_log` of 0 is that level's own.
inline bytes zstd_frame(std::span<const std::uint8_t> plain, int window_log,
                        std::size_t flush_bytes) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context{ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, window_log);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, window_log != 0 ? 1 : 0);
  bytes frame(2 * plain.size() + 64);
  ZSTD_outBuffer to{frame.data(), frame.size(), 0};
  for (ZSTD_inBuffer from{plain.data(), 0, 0}; from.pos < plain.size();) {
    from.size = std::min(plain.size(), from.pos + flush_bytes);
    ZSTD_compressStream2(context.get(), &to, &from,
                         from.size == plain.size() ? ZSTD_e_end : ZSTD_e_flush);
  }
  frame.resize(to.pos);
  return frame;
}

template <std::size_t FlushBytes>
bytes encode_flushed_zstd(std::span<const std::uint8_t> plain) {
  return zstd_frame(plain, 0, FlushBytes);
}

struct zlib_style {
  int level = 6;
  int strategy = Z_DEFAULT_STRATEGY;
  std::size_t flush_bytes = SIZE_MAX;
};

/// Bare Deflate from zlib, in blocks as long as those of `gzip`. It ends with `last_flush`.
inline bytes zlib_blocks(std::span<const std::uint8_t> given, const zlib_style& style,
                         int last_flush) {
  bytes plain{given.begin(), given.end()}; // zlib's pointer is not to const
  z_stream state{};
  deflateInit2(&state, style.level, Z_DEFLATED, -15, 9, style.strategy);
  bytes blocks(2 * plain.size() + 64);
  state.next_in = plain.data();
  state.next_out = blocks.data();
  state.avail_out = static_cast<uInt>(blocks.size());
  while (state.total_in < plain.size()) {
    const std::size_t left = plain.size() - state.total_in;
    state.avail_in = static_cast<uInt>(std::min(left, style.flush_bytes));
    deflate(&state, state.avail_in == left ? last_flush : Z_SYNC_FLUSH);
  }
  blocks.resize(state.total_out);
  deflateEnd(&state);
  return blocks;
}

template <std::size_t FlushBytes = SIZE_MAX>
bytes encode_with_zlib(std::span<const std::uint8_t> plain) {
  return zlib_blocks(plain, {.flush_bytes = FlushBytes}, Z_FINISH);
}

// Each of these tells whether the stream fills `plain` exactly.

inline bool decode_lz4(const bytes& stream, bytes& plain) {
  const auto size = static_cast<int>(plain.size());
  return LZ4_decompress_safe(reinterpret_cast<const char*>(stream.data()),
                             reinterpret_cast<char*>(plain.data()), static_cast<int>(stream.size()),
                             size) == size;
}

inline bool decode_snappy(const bytes& stream, bytes& plain) {
  std::string text;
  const bool is_valid =
      snappy::Uncompress(reinterpret_cast<const char*>(stream.data()), stream.size(), &text);
  if (!is_valid || text.size() != plain.size()) return false;
  plain.assign(text.begin(), text.end());
  return true;
}

/// As `byte_shuffle<Width>`.
template <std::size_t Width>
bytes shuffled(std::span<const std::uint8_t> plain) {
  bytes planes(plain.begin(), plain.end());
  const std::size_t count = plain.size() / Width;
  for (std::size_t i = 0; i < Width * count; ++i) planes[i % Width * count + i / Width] = plain[i];
  return planes;
}

inline bool decode_zstd(const bytes& stream, bytes& plain) {
  return ZSTD_decompress(plain.data(), plain.size(), stream.data(), stream.size()) == plain.size();
}

template <int WindowBits>
bool decode_with_zlib(const bytes& stream, bytes& plain) {
  bytes input = stream; // zlib's pointer is not to const
  z_stream state{};
  inflateInit2(&state, WindowBits);
  state.next_in = input.data();
  state.avail_in = static_cast<uInt>(input.size());
  state.next_out = plain.data();
  state.avail_out = static_cast<uInt>(plain.size());
  const bool ends = inflate(&state, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&state);
  return ends && state.avail_in == 0 && state.avail_out == 0;
}

inline bytes encode_copy(std::span<const std::uint8_t> plain) {
  return {plain.begin(), plain.end()};
}

/// `Compress` is libdeflate's function for one of its three formats.
template <auto Compress>
bytes encode_deflate(std::span<const std::uint8_t> plain) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> context{
      libdeflate_alloc_compressor(6), libdeflate_free_compressor};
  bytes stream(libdeflate_gzip_compress_bound(context.get(), plain.size()));
  stream.resize(Compress(context.get(), plain.data(), plain.size(), stream.data(), stream.size()));
  return stream;
}

#ifdef CUDEC_BENCH_NVCOMP

#if NVCOMP_VER_MAJOR >= 6
namespace gdeflate = nvcomp::gdeflate;
#endif

inline constexpr std::size_t tile_bytes = gdeflate::nvcompGdeflateCPUCompressionMaxAllowedChunkSize;

/// Of at most `tile_bytes`.
inline bytes encode_gdeflate(std::span<const std::uint8_t> plain) {
  std::size_t size = 0;
  gdeflate::compressCPUGetMaxOutputChunkSize(plain.size(), &size);
  bytes page(size);
  const void* const from = plain.data();
  void* const to = page.data();
  const std::size_t plain_size = plain.size();
  gdeflate::compressCPU(&from, &plain_size, plain_size, 1, &to, &size, 6);
  page.resize(size);
  return page;
}

inline bytes encode_gdeflate_tiles(std::span<const std::uint8_t> plain) {
  const std::size_t tiles = (plain.size() + tile_bytes - 1) / tile_bytes;
  bytes stream(8 + 4 * tiles);
  const auto set_word = [&](std::size_t index, std::size_t value) {
    std::memcpy(&stream[4 * index], &value, 4);
  };
  set_word(0, tiles << 16 | 0xfb04);
  set_word(1, plain.size() % tile_bytes * 4 + 1);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    const auto rest = plain.subspan(tile * tile_bytes);
    const bytes page = encode_gdeflate(rest.first(std::min(rest.size(), tile_bytes)));
    set_word(2 + tile, stream.size() - 8 - 4 * tiles);
    set_word(2, page.size());
    stream.insert(stream.end(), page.begin(), page.end());
  }
  return stream;
}

#endif

} // namespace bench
