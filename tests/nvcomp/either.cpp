// What must hold with either library. `run` says how they exchange streams.
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "formats.hpp"
#include "support/files.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) FAIL(name << " is not set");
  return value;
}

/// Those in `folder` of the exchange, in the order of their names.
std::vector<bytes> read_all(const fs::path& folder) {
  const fs::directory_iterator files{variable("CUDEC_EXCHANGE") / folder};
  std::vector<bytes> all;
  for (const fs::path& each : std::set<fs::path>{begin(files), end(files)})
    all.push_back(read_file(each));
  REQUIRE(!all.empty());
  return all;
}

template <class Calls>
std::vector<bytes> by_reference(std::vector<bytes> streams) {
  const oracle reference = Calls::reference();
  for (bytes& each : streams) {
    const std::optional<bytes> plain = reference.decode(each, 8 << 20, {});
    if (!plain) FAIL("the reference refuses a stream of " << each.size() << " bytes");
    each = plain.value_or(bytes{});
  }
  return streams;
}

TEST_CASE("the library has the version of its headers", "[either]") {
  nvcompProperties_t library{};
  REQUIRE(nvcompGetProperties(&library) == nvcompSuccess);
  CHECK(library.version == NVCOMP_VER);
  CHECK(std::string{nvcompGetStatusString(nvcompSuccess)} !=
        nvcompGetStatusString(nvcompErrorCannotDecompress));
}

TEMPLATE_TEST_CASE("pages of Parquet and ORC decompress", "[either]", lz4_calls, snappy_calls,
                   zstd_calls, deflate_calls, gzip_calls) {
  const std::vector<bytes> pages = read_all(fs::path{"pages"} / TestType::name);
  const std::vector<bytes> plain = by_reference<TestType>(pages);
  // ORC's reader knows only a bound.
  size_list capacities = sizes_of(plain);
  for (std::size_t i = 0; i < capacities.size(); i += 2) capacities[i] += 1000;
  const space where = GENERATE(space::device, space::pinned);
  CHECK((decompress(TestType{}, pages, capacities, where).require_success() == plain));
}

TEMPLATE_LIST_TEST_CASE("it compresses pages, and decompresses what every library has written",
                        "[either]", all_calls) {
  const std::vector<bytes> plain = by_reference<zstd_calls>(read_all("pages/Zstd"));
  const fs::path written = fs::path{"written"} / TestType::name;
  const std::vector<bytes> own = compress(TestType{}, plain, space::pinned).require_success();
  CHECK((by_reference<TestType>(own) == plain));
  CHECK(sum(sizes_of(own)) < sum(sizes_of(plain)));

  const fs::path folder = variable("CUDEC_EXCHANGE") / written / variable("CUDEC_LIBRARY");
  fs::create_directories(folder);
  for (std::size_t i = 0; i < own.size(); ++i) {
    std::ofstream{folder / std::to_string(1'000'000 + i), std::ios::binary}.write(
        reinterpret_cast<const char*>(own[i].data()), std::ssize(own[i]));
  }
  for (const fs::path& writer : fs::directory_iterator{folder.parent_path()}) {
    CAPTURE(writer);
    CHECK((decompress(TestType{}, read_all(writer), sizes_of(plain)).require_success() == plain));
  }
}

TEMPLATE_LIST_TEST_CASE("it tells the sizes of chunks, and needs no statuses", "[either]",
                        all_calls) {
  random_source random{1};
  const TestType calls;
  std::vector<bytes> plain;
  for (const texture kind : all_textures)
    plain.push_back(sample(kind, random.between(1, 60'000), random));
  const std::size_t count = plain.size();
  const chunks from{compress(calls, plain).require_success(), 8};
  const array<std::size_t> sizes{size_list(count)};
  REQUIRE(TestType::decompressed_sizes(from.pointers.data(), from.sizes.data(), sizes.data(), count,
                                       stream()) == nvcompSuccess);
  REQUIRE(sizes.read() == sizes_of(plain));

  // A buffer for the largest batch also serves a smaller one.
  std::size_t temp_bytes = 0;
  REQUIRE(TestType::decompress_temp(50, 60'000, calls.decompressing, &temp_bytes, 50 * 60'000) ==
          nvcompSuccess);
  const array<std::uint8_t> temp{bytes(temp_bytes)};
  const chunks to{room_for(sizes_of(plain)), 8};
  const array<std::size_t> written{size_list(count)};
  // nvCOMP needs statuses for the other formats.
  const array<nvcompStatus_t> statuses{status_list(count)};
  const bool needs_none = variable("CUDEC_LIBRARY") != "nvcomp" ||
                          std::is_same_v<TestType, lz4_calls> ||
                          std::is_same_v<TestType, zstd_calls>;
  REQUIRE(TestType::decompress(from.pointers.data(), from.sizes.data(), sizes.data(),
                               written.data(), count, temp.data(), temp_bytes, to.pointers.data(),
                               calls.decompressing, needs_none ? nullptr : statuses.data(),
                               stream()) == nvcompSuccess);
  CHECK((to.read(written.read()) == plain));
}

} // namespace
} // namespace test
