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

TEST_CASE("files from other implementations decode", "[reduced][long]") {
  const auto folder = vectors_folder("bytes");
  const subject tested = each_subject(is_lz);
  std::size_t of_this_format = 0;
  for (const row& file : read_table(folder / "bytes.tsv")) {
    // Parquet writes pages of no bytes under any codec.
    if (file.at("format") != tested.reference.name && file.at("format") != "parquet-empty")
      continue;
    if (file.at("format") == tested.reference.name) ++of_this_format;

    CAPTURE(tested.name, file.at("path"));
    const std::size_t size = std::stoul(file.at("decoded_size"));
    const bytes dictionary =
        file.at("dictionary") == "-" ? bytes{} : read_file(folder / file.at("dictionary"));
    const outcome actual =
        run_checked(tested, {{read_file(folder / file.at("path")), size}}, dictionary).front();
    CHECK(actual.decoded == cudec::success(size));
    CHECK(sha256(actual.output) == file.at("decoded_sha256"));
  }
  CHECK(of_this_format > 0);
}

TEST_CASE("GENIE's streams decode, and are what the encoders write", "[reduced]") {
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
