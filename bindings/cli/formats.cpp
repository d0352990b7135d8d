#include "formats.hpp"

#include <algorithm>
#include <array>
#include <c/suffixes.hpp>
#include <cudec/core/byte_reader.hpp>
#include <cudec/detail/formats/padding.hpp>
#include <filesystem>
#include <optional>

#include "codec.hpp"
#include "error.hpp"
#include "pieces.hpp"

namespace tool {
namespace {

constexpr bool joins = true;
constexpr bool empty = true;
constexpr bool bounded = true;

constexpr std::array formats{
    format{"blosc", decode_whole},
    format{"deflate", decode_deflate},
    format{"gdeflate-tiles", decode_whole},
    format{"gzip", decode_members, joins},
    format{"lz4-block", decode_whole, !joins, empty},
    format{"lz4-frame", decode_lz4_frames, joins, !empty, bounded},
    format{"lz4-hadoop", decode_lz4_hadoop, !joins, empty},
    format{"lz4-java", decode_lz4_java, !joins, !empty, bounded},
    format{"lz4-parquet", decode_whole, !joins, empty},
    format{"orc-deflate", decode_orc, !joins, empty},
    format{"orc-lz4", decode_orc, !joins, empty},
    format{"orc-snappy", decode_orc, !joins, empty},
    format{"orc-zstd", decode_orc, !joins, empty},
    format{"snappy-framed", decode_snappy_framed, joins, !empty, bounded},
    format{"snappy-hadoop", decode_snappy_hadoop, !joins, empty},
    format{"snappy-raw", decode_whole, !joins, empty},
    format{"snappy-xerial", decode_snappy_xerial, joins},
    format{zip_name, nullptr},
    format{"zlib", decode_members},
    format{"zstd", decode_zstd, joins},
};

using cudec::detail::c_api::suffix;
using cudec::detail::c_api::suffix_of;
using cudec::detail::c_api::suffixes;

constexpr std::size_t magic_bytes = 16;

/// Consumes the skippable frame that the input begins with, if any, and its padding.
bool skip_skippable_frame(source& input) {
  using cudec::detail::skippable_frame;
  cudec::byte_reader header{input.peek(8)};
  std::uint32_t word = 0;
  std::uint32_t size = 0;
  if (!header.read(word) || !skippable_frame::has_magic(word) || !header.read(size)) return false;
  // Its last byte stays, for the rule of padding.
  const cudec::const_byte_span last =
      input.skip(size + std::uint64_t{7}) ? input.peek(1) : cudec::const_byte_span{};
  if (last.empty()) throw bad_data{cudec::cause::truncated};
  const bool may_pad = size != 0 && skippable_frame::allows_padding(last.first(1));
  input.consume(1);
  if (may_pad) input.skip_zeros();
  return true;
}

/// As a stage of integers does. An empty file is then no sign of damage.
bool writes_nothing_for_nothing(const codec& whole) {
  if (!whole.encodes()) return false;
  void* const nowhere = nullptr;
  const std::size_t size = 0;
  cudec_result done{};
  cudec_batch batch{};
  batch.struct_size = sizeof(batch);
  batch.count = 1;
  batch.src_ptrs = batch.dst_ptrs = &nowhere;
  batch.src_sizes = batch.dst_capacities = &size;
  batch.results = &done;
  check_host(cudec_codec_encode(whole.get(), &batch, CUDEC_ON_HOST));
  return done.status == CUDEC_OK;
}

} // namespace

format format_named(std::string_view name) {
  const auto* const found = std::ranges::find(formats, name, &format::name);
  if (found != formats.end()) return *found;
  return {name, decode_whole, !joins, writes_nothing_for_nothing(codec{std::string{name}})};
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
  const char* const name =
      start.empty() ? "lz4-frame"
                    : cudec_codec_recognize(start.data(), start.size(), input.name().c_str());
  if (name == nullptr) {
    throw error{input.name(), "has no magic number that cudec knows",
                "if it is in a format that has none, name that with --format (see --help)"};
  }
  return format_named(name);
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
