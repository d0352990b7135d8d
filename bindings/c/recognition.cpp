// Tells a stream's format by its magic number, or else by its file's suffix.
#include <cudec.h>

#include <algorithm>
#include <cudec/core/byte_reader.hpp>
#include <string_view>

#include "errors.hpp"
#include "suffixes.hpp"

using namespace cudec;
using namespace cudec::detail::c_api;
using namespace std::string_view_literals;

namespace {

/// A chunk has no magic number, but its header has a version and three sizes that must agree.
bool is_like_blosc(const_byte_span start) {
  byte_reader header{start};
  std::uint32_t fields = 0;
  std::uint32_t decoded = 0;
  std::uint32_t block = 0;
  std::uint32_t encoded = 0;
  return header.read(fields) && header.read(decoded) && header.read(block) &&
         header.read(encoded) && start[0] >= 2 && start[0] <= 5 && start[1] == 1 &&
         block <= std::max(decoded, 1U) && encoded >= 16 && encoded <= decoded + std::uint64_t{32};
}

const char* format_of_magic(const_byte_span start) {
  const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
  if (text.starts_with("\x04\x22\x4d\x18") || text.starts_with("\x02\x21\x4c\x18")) {
    return "lz4-frame";
  }
  if (text.starts_with("\x1f\x8b")) return "gzip";
  if (text.starts_with("\xff\x06\0\0sNaPpY"sv)) return "snappy-framed";
  if (text.starts_with("\x82SNAPPY\0"sv)) return "snappy-xerial";
  if (text.starts_with("\x04\xfb")) return "gdeflate-tiles";
  if (text.starts_with("LZ4Block")) return "lz4-java";
  if (text.starts_with("PK\x03\x04") || text.starts_with("PK\x05\x06")) return "zip";
  if (text.starts_with("\x9e\xa8"
                       "b2frame") ||
      is_like_blosc(start))
    return "blosc";
  if (text.size() < 4) return nullptr;
  if (text.substr(1, 3) == "\xb5\x2f\xfd") return "zstd"; // of any version
  // The method is Deflate, the window is at most 32 KiB, and the header's check holds.
  if ((start[0] & 0x8f) == 8 && (start[0] * 256 + start[1]) % 31 == 0) return "zlib";
  return nullptr;
}

/// Hadoop's files have the suffix of their blocks. They begin with a big-endian size below 16 MiB,
/// and other Snappy and LZ4 files never begin with a zero.
const char* format_of_suffix(std::string_view path, const_byte_span start) {
  const suffix* const ending = suffix_of(path);
  if (ending == nullptr) return nullptr;
  const bool is_hadoop =
      start.size() >= 4 && start[0] == 0 && (start[1] | start[2] | start[3]) != 0;
  if (is_hadoop && ending->name == "lz4-frame") return "lz4-hadoop";
  if (is_hadoop && ending->name == "snappy-raw") return "snappy-hadoop";
  return ending->name == "snappy-raw" || ending->name == "deflate" ? ending->name.data() : nullptr;
}

} // namespace

const char* cudec_codec_recognize(const void* start, size_t size, const char* name) {
  const const_byte_span bytes{static_cast<const std::uint8_t*>(start), start != nullptr ? size : 0};
  const std::string_view path = name != nullptr ? name : "";
  const char* found = format_of_magic(bytes);
  // A zlib header is two bytes that one raw Snappy stream in 500 begins with too. Raw Deflate may
  // begin as Blosc does.
  if (found == nullptr || (found == "zlib"sv && path.ends_with(".snappy")) ||
      (found == "blosc"sv && path.ends_with(".deflate"))) {
    guarded([&] { found = format_of_suffix(path, bytes); });
  }
  return found;
}
