#include "formats.hpp"

#include <algorithm>
#include <array>
#include <cudec/core/byte_reader.hpp>
#include <optional>

#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using namespace std::string_view_literals;

constexpr std::array formats{
    format{"deflate", CUDEC_FORMAT_DEFLATE, decode_whole},
    format{"gdeflate-page", CUDEC_FORMAT_GDEFLATE, decode_whole},
    format{"gdeflate-tiles", CUDEC_FORMAT_GDEFLATE_TILES, decode_whole},
    format{"gzip", CUDEC_FORMAT_GZIP, decode_gzip},
    format{"lz4-block", CUDEC_FORMAT_LZ4_BLOCK, decode_whole},
    format{"lz4-frame", CUDEC_FORMAT_LZ4_FRAME, decode_lz4_frames},
    format{"lz4-hadoop", CUDEC_FORMAT_LZ4_HADOOP, decode_lz4_hadoop},
    format{"snappy-framed", CUDEC_FORMAT_SNAPPY_FRAMED, decode_snappy_framed},
    format{"snappy-hadoop", CUDEC_FORMAT_SNAPPY_HADOOP, decode_snappy_hadoop},
    format{"snappy-raw", CUDEC_FORMAT_SNAPPY, decode_whole},
    format{"snappy-xerial", CUDEC_FORMAT_SNAPPY_XERIAL, decode_snappy_xerial},
    format{"zlib", CUDEC_FORMAT_ZLIB, decode_whole},
    format{"zstd", CUDEC_FORMAT_ZSTD, decode_zstd},
};

constexpr std::size_t magic_bytes = 10;

std::optional<cudec_format> format_of(cudec::const_byte_span start) {
  const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
  if (text.starts_with("\x04\x22\x4d\x18") || text.starts_with("\x02\x21\x4c\x18")) {
    return CUDEC_FORMAT_LZ4_FRAME;
  }
  if (text.starts_with("\x1f\x8b")) return CUDEC_FORMAT_GZIP;
  if (text.starts_with("\xff\x06\0\0sNaPpY"sv)) return CUDEC_FORMAT_SNAPPY_FRAMED;
  if (text.starts_with("\x82SNAPPY\0"sv)) return CUDEC_FORMAT_SNAPPY_XERIAL;
  if (text.starts_with("\x04\xfb")) return CUDEC_FORMAT_GDEFLATE_TILES;
  if (text.size() < 4) return std::nullopt;
  if (text.substr(1, 3) == "\xb5\x2f\xfd") return CUDEC_FORMAT_ZSTD; // of any version
  // The method is Deflate, the window is at most 32 KiB, and the header's check holds.
  if ((start[0] & 0x8f) == 8 && (start[0] * 256 + start[1]) % 31 == 0) return CUDEC_FORMAT_ZLIB;
  return std::nullopt;
}

/// LZ4 and Zstandard have the same skippable frames.
bool skip_frame(source& input) {
  cudec::byte_reader header{input.peek(magic_bytes)};
  std::uint32_t magic = 0;
  std::uint32_t size = 0;
  if (!header.read(magic) || magic >> 4 != 0x184'd2a5 || !header.read(size)) return false;
  for (std::size_t left = size + std::size_t{8}; left != 0;) {
    const std::size_t passed =
        std::min(left, input.peek(std::min<std::size_t>(left, 1 << 16)).size());
    if (passed == 0) throw bad_data{cudec::cause::truncated};
    input.consume(passed);
    left -= passed;
  }
  return true;
}

} // namespace

std::span<const format> all_formats() { return formats; }

const format& recognise(source& input) {
  while (skip_frame(input)) {
  }
  const cudec::const_byte_span start = input.peek(magic_bytes);
  const bool was_all_skipped = start.empty() && input.consumed() != 0;
  const std::optional<cudec_format> id =
      was_all_skipped ? CUDEC_FORMAT_LZ4_FRAME : format_of(start);
  if (!id) {
    throw error{input.name(), start.empty() ? "is empty" : "has no magic number that cudec knows",
                "name its format with --format (see --help)"};
  }
  return *std::ranges::find(formats, *id, &format::id);
}

} // namespace tool
