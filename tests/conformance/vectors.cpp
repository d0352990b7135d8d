// Streams written by other implementations.
#include <openssl/sha.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <iomanip>
#include <set>
#include <sstream>
#include <string>

#include "conformance/check.hpp"
#include "support/files.hpp"

namespace test {
namespace {

std::string sha256(const bytes& data) {
  bytes digest(SHA256_DIGEST_LENGTH);
  SHA256(data.data(), data.size(), digest.data());
  std::ostringstream text;
  for (const unsigned byte : digest) text << std::hex << std::setfill('0') << std::setw(2) << byte;
  return text.str();
}

void check_file(const subject& tested, const std::filesystem::path& folder, const row& file) {
  CAPTURE(tested.name, file.at("path"));
  const std::size_t size = std::stoul(file.at("decoded_size"));
  const bytes dictionary =
      file.at("dictionary") == "-" ? bytes{} : read_file(folder / file.at("dictionary"));
  const outcome actual =
      run_checked(tested, {{read_file(folder / file.at("path")), size}}, dictionary).front();
  if (file.contains("outcome") && file.at("outcome") != "ok") {
    CHECK(actual.decoded.status == cudec::status::corrupt_input);
  } else {
    CHECK(actual.decoded == cudec::success(size));
    CHECK(sha256(actual.output) == file.at("decoded_sha256"));
  }
}

/// Checks those that decode to from `least` up to `most` bytes, and returns how many its format has
/// in all.
std::size_t check_files(const subject& tested, const std::filesystem::path& folder,
                        std::size_t least, std::size_t most) {
  std::size_t of_this_format = 0;
  for (const row& file : read_table(folder / "bytes.tsv")) {
    const bool is_own = file.at("format") == tested.reference.name;
    of_this_format += is_own ? 1 : 0;
    const std::size_t size = std::stoul(file.at("decoded_size"));
    // Parquet writes pages of no bytes under any codec.
    if ((is_own || file.at("format") == "parquet-empty") && size >= least && size < most)
      check_file(tested, folder, file);
  }
  return of_this_format;
}

/// A sanitizer takes seconds over each file of this size, where one thread or one warp has it.
constexpr std::size_t large_file_bytes = 100'000;

TEST_CASE("files from other implementations decode", "[reduced][long]") {
  const auto folder = vectors_folder("bytes");
  const subject tested = each_subject(is_lz);
  CHECK(check_files(tested, folder, 0, large_file_bytes) > 0);
}

TEST_CASE("large files from other implementations decode") {
  const auto folder = vectors_folder("bytes");
  const subject tested = each_subject(is_lz);
  CHECK(check_files(tested, folder, large_file_bytes, SIZE_MAX) > 0);
}

/// The layouts in the folder `ordinary` that each format reads, by how their files' names begin.
std::vector<std::string> ordinary_layouts(const std::string& format) {
  if (format == "blosc") return {"blosc"};
  if (format == "lz4-java") return {"lz4-java-block"};
  if (format == "lz4-parquet") return {"parquet-bare-lz4"};
  if (format == "lz4-sized") return {"lz4-size-prefix"};
  if (format == "orc-deflate") return {"orc-stream"};
  if (format == "deflate") return {"avro-deflate"};
  if (format == "gzip") return {"gzip-inner-zeros", "gzip-trailer"};
  if (format == "lz4-frame") return {"lz4-late-match", "lz4-legacy-trailer"};
  if (format == "snappy-xerial") return {"kafka-raw-snappy"};
  if (format == "zlib") return {"zlib-joined"};
  if (format == "zstd") return {"frame-then-zeros", "zstd-dict-12bit"};
  return {};
}

TEST_CASE("ordinary files, as common tools write them, decode", "[reduced][long]") {
  const auto folder = vectors_folder("ordinary");
  const subject tested = each_subject(
      [](const subject& each) { return !ordinary_layouts(each.reference.name).empty(); });
  for (const std::string& layout : ordinary_layouts(tested.reference.name)) {
    std::vector<row> files = read_table(folder / "manifest.tsv");
    std::erase_if(files, [&](const row& file) { return !file.at("path").starts_with(layout); });
    CHECK(!files.empty());
    for (const row& file : files) check_file(tested, folder, file);
  }
}

TEST_CASE("GENIE's streams decode, and are what the encoders write", "[reduced][unsharded]") {
  const auto folder = vectors_folder("genie");
  const std::vector<row> rows = read_table(folder / "manifest.tsv");
  const bytes data = read_file(folder / "data.bin");
  std::set<std::string> passed;
  for (const subject& tested : subjects()) {
    std::vector<std::string> names;
    std::vector<task> streams;
    std::vector<task> lists;
    for (const row& each : rows) {
      if (each.at("codec") != tested.reference.name) continue;
      const bytes stream = part_of(data, each.at("encoded"));
      const bytes list = part_of(data, each.at("expected"));
      names.push_back(each.at("name"));
      streams.push_back({stream, list.size(), names.size() % 4 * 4});
      lists.push_back({list, stream.size(), 0, names.size() % 4 * 4});
    }
    if (names.empty()) continue;
    const std::vector<outcome> decoded = run_checked(tested, streams);
    const std::vector<outcome> encoded = tested.encode(lists, {});
    for (std::size_t i = 0; i < names.size(); ++i) {
      CAPTURE(tested.name, names[i]);
      REQUIRE(decoded[i].decoded == cudec::success(lists[i].input.size()));
      REQUIRE(decoded[i].output == lists[i].input);
      REQUIRE(encoded[i].decoded == cudec::success(streams[i].input.size()));
      REQUIRE(encoded[i].output == streams[i].input);
      passed.insert(names[i]);
    }
  }
  CHECK(passed.size() == rows.size());
}

} // namespace
} // namespace test
