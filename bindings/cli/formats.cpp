#include "formats.hpp"

#include <algorithm>
#include <array>
#include <cudec/core/byte_reader.hpp>
#include <filesystem>
#include <optional>

#include "codec.hpp"
#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

using namespace std::string_view_literals;

constexpr bool magic = true;
constexpr bool empty = true;
constexpr bool bounded = true;

constexpr std::array formats{
    format{"blosc", decode_whole, magic},
    format{"gdeflate-tiles", decode_whole, magic},
    format{"gzip", decode_gzip, magic},
    format{"lz4-block", decode_whole, !magic, empty},
    format{"lz4-frame", decode_lz4_frames, magic, !empty, bounded},
    format{"lz4-hadoop", decode_lz4_hadoop, !magic, empty},
    format{"lz4-java", decode_lz4_java, magic, !empty, bounded},
    format{"lz4-parquet", decode_whole, !magic, empty},
    format{"orc-deflate", decode_orc, !magic, empty},
    format{"orc-lz4", decode_orc, !magic, empty},
    format{"orc-snappy", decode_orc, !magic, empty},
    format{"orc-zstd", decode_orc, !magic, empty},
    format{"snappy-framed", decode_snappy_framed, magic, !empty, bounded},
    format{"snappy-hadoop", decode_snappy_hadoop, !magic, empty},
    format{"snappy-raw", decode_whole, !magic, empty},
    format{"snappy-xerial", decode_snappy_xerial, magic},
    format{zip_name, nullptr, magic},
    format{"zlib", decode_zlib, magic},
    format{"zstd", decode_zstd, magic},
};

struct suffix {
  std::string_view encoded;
  std::string_view name;
  std::string_view decoded = {};
};

/// A format's first is the one that the tool writes.
constexpr std::array suffixes{
    suffix{".zst", "zstd"},
    suffix{".zstd", "zstd"},
    suffix{".tzst", "zstd", ".tar"},
    suffix{".lz4", "lz4-frame"},
    suffix{".tlz4", "lz4-frame", ".tar"},
    suffix{".gz", "gzip"},
    suffix{".bgz", "gzip"},
    suffix{".tgz", "gzip", ".tar"},
    suffix{".sz", "snappy-framed"},
    suffix{".snappy", "snappy-raw"},
    suffix{".zz", "zlib"},
    suffix{".zlib", "zlib"},
    suffix{".deflate", "deflate"},
    suffix{".gdeflate", "gdeflate-tiles"},
    suffix{".blosc", "blosc"},
    suffix{".b2frame", "blosc"},
    suffix{".b2nd", "blosc"},
    suffix{".zip", zip_name},
    suffix{".npz", zip_name, ".npy"},
};

const suffix* suffix_of(std::string_view path) {
  const std::string extension = std::filesystem::path{path}.extension();
  const auto* const found = std::ranges::find(suffixes, extension, &suffix::encoded);
  return found != suffixes.end() ? found : nullptr;
}

constexpr std::size_t magic_bytes = 16;

/// A chunk has no magic number, but its header has a version and three sizes that must agree.
bool is_like_blosc(cudec::const_byte_span start) {
  cudec::byte_reader header{start};
  std::uint32_t fields = 0;
  std::uint32_t decoded = 0;
  std::uint32_t block = 0;
  std::uint32_t encoded = 0;
  return header.read(fields) && header.read(decoded) && header.read(block) &&
         header.read(encoded) && start[0] >= 2 && start[0] <= 5 && start[1] == 1 &&
         block <= std::max(decoded, 1U) && encoded >= 16 && encoded <= decoded + std::uint64_t{32};
}

std::optional<std::string_view> format_of_magic(cudec::const_byte_span start) {
  const std::string_view text{reinterpret_cast<const char*>(start.data()), start.size()};
  if (text.starts_with("\x04\x22\x4d\x18") || text.starts_with("\x02\x21\x4c\x18")) {
    return "lz4-frame";
  }
  if (text.starts_with("\x1f\x8b")) return "gzip";
  if (text.starts_with("\xff\x06\0\0sNaPpY"sv)) return "snappy-framed";
  if (text.starts_with("\x82SNAPPY\0"sv)) return "snappy-xerial";
  if (text.starts_with("\x04\xfb")) return "gdeflate-tiles";
  if (text.starts_with("LZ4Block")) return "lz4-java";
  if (text.starts_with("PK\x03\x04") || text.starts_with("PK\x05\x06")) return zip_name;
  if (text.starts_with("\x9e\xa8"
                       "b2frame") ||
      is_like_blosc(start))
    return "blosc";
  if (text.size() < 4) return std::nullopt;
  if (text.substr(1, 3) == "\xb5\x2f\xfd") return "zstd"; // of any version
  // The method is Deflate, the window is at most 32 KiB, and the header's check holds.
  if ((start[0] & 0x8f) == 8 && (start[0] * 256 + start[1]) % 31 == 0) return "zlib";
  return std::nullopt;
}

/// Hadoop's files have the suffix of their blocks. They begin with a big-endian size below 16 MiB,
/// and other Snappy and LZ4 files never begin with a zero.
std::optional<std::string_view> format_of_suffix(std::string_view path,
                                                 cudec::const_byte_span start) {
  const suffix* const ending = suffix_of(path);
  if (ending == nullptr) return std::nullopt;
  const bool is_hadoop =
      start.size() >= 4 && start[0] == 0 && (start[1] | start[2] | start[3]) != 0;
  if (is_hadoop && ending->name == "lz4-frame") return "lz4-hadoop";
  if (is_hadoop && ending->name == "snappy-raw") return "snappy-hadoop";
  return format_named(ending->name).has_magic ? std::nullopt : std::optional{ending->name};
}

} // namespace

format format_named(std::string_view name) {
  const auto* const found = std::ranges::find(formats, name, &format::name);
  if (found != formats.end()) return *found;
  // A stage of integers writes no bytes for no input, which is then no sign of damage.
  const codec whole{std::string{name}};
  std::size_t least = 1;
  if (whole.encodes()) check_host(cudec_codec_max_encoded_size(whole.get(), 0, &least));
  return {name, decode_whole, !magic, least == 0};
}

bool encodes(const format& kind) {
  return kind.name != zip_name && codec{std::string{kind.name}}.encodes();
}

std::optional<format> format_of_name(std::string_view path) {
  const suffix* const ending = suffix_of(path);
  return ending != nullptr ? std::optional{format_named(ending->name)} : std::nullopt;
}

format recognise(source& input) {
  while (skip_skippable_frame(input)) {
  }
  const cudec::const_byte_span start = input.peek(magic_bytes);
  std::optional<std::string_view> name = start.empty() ? "lz4-frame" : format_of_magic(start);
  // A zlib header is two bytes that one raw Snappy stream in 500 begins with too. Raw Deflate may
  // begin as Blosc does.
  const bool is_weak = !name || (name == "zlib" && input.name().ends_with(".snappy")) ||
                       (name == "blosc" && input.name().ends_with(".deflate"));
  if (is_weak) name = format_of_suffix(input.name(), start);
  if (!name) {
    throw error{input.name(), "has no magic number that cudec knows",
                "if it is in a format that has none, name that with --format (see --help)"};
  }
  return format_named(*name);
}

std::string decoded_name(const std::string& path) {
  const suffix* const ending = suffix_of(path);
  if (ending == nullptr)
    throw error{path, "has no suffix that cudec knows", "name the output with -o, or pass -c"};
  return path.substr(0, path.size() - ending->encoded.size()).append(ending->decoded);
}

/// It lies beside the archive, whatever folders the entry names.
std::string entry_name(const std::string& archive, const std::string& entry) {
  std::filesystem::path name = std::filesystem::path{entry}.filename();
  if (archive.ends_with(".npz") && !entry.ends_with(".npy")) name += ".npy";
  return std::filesystem::path{archive}.replace_filename(name);
}

std::string encoded_name(const std::string& path, const format& kind) {
  const auto* const ending = std::ranges::find(suffixes, kind.name, &suffix::name);
  if (ending == suffixes.end()) {
    throw error{path, std::string{kind.name} + " has no suffix",
                "name the output with -o, or pass -c"};
  }
  return path + std::string{ending->encoded};
}

} // namespace tool
