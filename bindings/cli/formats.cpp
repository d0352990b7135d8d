#include "formats.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using namespace std::string_view_literals;

constexpr bool magic = true;
constexpr bool empty = true;
constexpr bool bounded = true;

constexpr std::array formats{
    format{"deflate", CUDEC_FORMAT_DEFLATE, decode_whole},
    format{"gdeflate-page", CUDEC_FORMAT_GDEFLATE, decode_whole},
    format{"gdeflate-tiles", CUDEC_FORMAT_GDEFLATE_TILES, decode_whole, magic},
    format{"gzip", CUDEC_FORMAT_GZIP, decode_gzip, magic},
    format{"lz4-block", CUDEC_FORMAT_LZ4_BLOCK, decode_whole, !magic, empty},
    format{"lz4-frame", CUDEC_FORMAT_LZ4_FRAME, decode_lz4_frames, magic, !empty, bounded},
    format{"lz4-hadoop", CUDEC_FORMAT_LZ4_HADOOP, decode_lz4_hadoop, !magic, empty},
    format{"snappy-framed", CUDEC_FORMAT_SNAPPY_FRAMED, decode_snappy_framed, magic, !empty,
           bounded},
    format{"snappy-hadoop", CUDEC_FORMAT_SNAPPY_HADOOP, decode_snappy_hadoop, !magic, empty},
    format{"snappy-raw", CUDEC_FORMAT_SNAPPY, decode_whole, !magic, empty},
    format{"snappy-xerial", CUDEC_FORMAT_SNAPPY_XERIAL, decode_snappy_xerial, magic},
    format{"zlib", CUDEC_FORMAT_ZLIB, decode_zlib, magic},
    format{"zstd", CUDEC_FORMAT_ZSTD, decode_zstd, magic},
};

struct suffix {
  std::string_view encoded;
  cudec_format id;
  std::string_view decoded = {};
};

/// A format's first is the one that the tool writes.
constexpr std::array suffixes{
    suffix{".zst", CUDEC_FORMAT_ZSTD},
    suffix{".zstd", CUDEC_FORMAT_ZSTD},
    suffix{".tzst", CUDEC_FORMAT_ZSTD, ".tar"},
    suffix{".lz4", CUDEC_FORMAT_LZ4_FRAME},
    suffix{".tlz4", CUDEC_FORMAT_LZ4_FRAME, ".tar"},
    suffix{".gz", CUDEC_FORMAT_GZIP},
    suffix{".bgz", CUDEC_FORMAT_GZIP},
    suffix{".tgz", CUDEC_FORMAT_GZIP, ".tar"},
    suffix{".sz", CUDEC_FORMAT_SNAPPY_FRAMED},
    suffix{".snappy", CUDEC_FORMAT_SNAPPY},
    suffix{".zz", CUDEC_FORMAT_ZLIB},
    suffix{".zlib", CUDEC_FORMAT_ZLIB},
    suffix{".deflate", CUDEC_FORMAT_DEFLATE},
    suffix{".gdeflate", CUDEC_FORMAT_GDEFLATE_TILES},
};

const format& format_with(cudec_format id) { return *std::ranges::find(formats, id, &format::id); }

const suffix* suffix_of(std::string_view path) {
  const std::string extension = std::filesystem::path{path}.extension();
  const auto* const found = std::ranges::find(suffixes, extension, &suffix::encoded);
  return found != suffixes.end() ? found : nullptr;
}

constexpr std::size_t magic_bytes = 10;

std::optional<cudec_format> format_of_magic(cudec::const_byte_span start) {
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

/// Hadoop's files have the suffix of their blocks. They begin with a big-endian size below 16 MiB,
/// and other Snappy and LZ4 files never begin with a zero.
std::optional<cudec_format> format_of_suffix(std::string_view path, cudec::const_byte_span start) {
  const suffix* const ending = suffix_of(path);
  if (ending == nullptr) return std::nullopt;
  const bool is_hadoop =
      start.size() >= 4 && start[0] == 0 && (start[1] | start[2] | start[3]) != 0;
  if (is_hadoop && ending->id == CUDEC_FORMAT_LZ4_FRAME) return CUDEC_FORMAT_LZ4_HADOOP;
  if (is_hadoop && ending->id == CUDEC_FORMAT_SNAPPY) return CUDEC_FORMAT_SNAPPY_HADOOP;
  return format_with(ending->id).has_magic ? std::nullopt : std::optional{ending->id};
}

} // namespace

std::span<const format> all_formats() { return formats; }

const format& format_named(std::string_view name) {
  return *std::ranges::find(formats, name, &format::name);
}

const format* format_of_name(std::string_view path) {
  const suffix* const ending = suffix_of(path);
  return ending != nullptr ? &format_with(ending->id) : nullptr;
}

const format& recognise(source& input) {
  while (skip_skippable_frame(input)) {
  }
  const cudec::const_byte_span start = input.peek(magic_bytes);
  std::optional<cudec_format> id = start.empty() ? CUDEC_FORMAT_LZ4_FRAME : format_of_magic(start);
  // A zlib header is two bytes that one raw Snappy stream in 500 begins with too.
  const bool is_weak = !id || (id == CUDEC_FORMAT_ZLIB && input.name().ends_with(".snappy"));
  if (is_weak) id = format_of_suffix(input.name(), start);
  if (!id) {
    throw error{input.name(), "has no magic number that cudec knows",
                "if it is in a format that has none, name that with --format (see --help)"};
  }
  return format_with(*id);
}

std::string decoded_name(const std::string& path) {
  const suffix* const ending = suffix_of(path);
  if (ending == nullptr)
    throw error{path, "has no suffix that cudec knows", "name the output with -o, or pass -c"};
  return path.substr(0, path.size() - ending->encoded.size()).append(ending->decoded);
}

std::string encoded_name(const std::string& path, const format& kind) {
  const auto* const ending = std::ranges::find(suffixes, kind.id, &suffix::id);
  if (ending == suffixes.end()) {
    throw error{path, std::string{kind.name} + " has no suffix",
                "name the output with -o, or pass -c"};
  }
  return path + std::string{ending->encoded};
}

} // namespace tool
