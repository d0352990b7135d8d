// Files written by other implementations. The environment's CUDEC_VECTORS names their folder.
#include <openssl/sha.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <sstream>
#include <string>

#include "conformance/check.hpp"

namespace test {
namespace {

bytes read_file(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  CAPTURE(path);
  REQUIRE(file.is_open());
  return {std::istreambuf_iterator<char>{file}, {}};
}

std::string sha256(const bytes& data) {
  bytes digest(SHA256_DIGEST_LENGTH);
  SHA256(data.data(), data.size(), digest.data());
  std::ostringstream text;
  for (const unsigned byte : digest) text << std::hex << std::setfill('0') << std::setw(2) << byte;
  return text.str();
}

TEST_CASE("files from other implementations decode", "[reduced]") {
  const char* const root = std::getenv("CUDEC_VECTORS");
  if (root == nullptr || *root == '\0') SKIP("CUDEC_VECTORS names no folder");
  const subject tested = each_subject();
  const auto folder = std::filesystem::path{root} / "bytes";
  std::ifstream index{folder / "bytes.tsv"};
  CAPTURE(folder, tested.name);
  REQUIRE(index.is_open());

  std::size_t of_this_format = 0;
  for (std::string line; std::getline(index, line);) {
    std::string path;
    std::string format;
    std::string dictionary;
    std::size_t size = 0;
    std::string digest;
    std::istringstream{line} >> path >> format >> dictionary >> size >> digest;
    // Parquet writes pages of no bytes under any codec.
    if (format != tested.reference.name && format != "parquet-empty") continue;
    if (format == tested.reference.name) ++of_this_format;

    CAPTURE(path);
    const outcome actual = run_checked(tested, {{read_file(folder / path), size}},
                                       dictionary == "-" ? bytes{} : read_file(folder / dictionary))
                               .front();
    CHECK(actual.decoded == cudec::success(size));
    CHECK(sha256(actual.output) == digest);
  }
  CHECK(of_this_format > 0);
}

} // namespace
} // namespace test
