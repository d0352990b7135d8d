// What the real writers of each framing give, in all their settings.
#include <catch2/catch_test_macros.hpp>
#include <filesystem>

#include "conformance/check.hpp"
#include "formats/stored_data.hpp"
#include "support/files.hpp"

namespace test {
namespace {

bool is_quick(const subject& each) {
  return each.name.find("emulated threads") == std::string::npos;
}

TEST_CASE("c-blosc's chunks decode, for every codec, shuffle and width") {
  const subject tested = each_subject(
      [](const subject& each) { return each.reference.name == "blosc" && is_quick(each); });
  random_source random{1};
  const bytes data =
      sample(texture::integers, 700'000, random) + sample(texture::patchwork, 600'000, random);
  for (const char* const codec : blosc_codecs) {
    std::vector<task> tasks;
    for (std::size_t width = 1; width <= 255; ++width) {
      for (int shuffle = 0; shuffle < 3; ++shuffle) {
        // Whole octets, so that bits are shuffled, and then at times a ragged end.
        std::size_t least = width <= 16 && width % 4 == 0 ? 70'000 : 2200;
        if (width == 4) least = 1'100'000;
        const std::size_t size =
            (least / width / 8 + 1) * 8 * width + (random.below(3) == 0 ? random.below(20) : 0);
        const std::uint8_t* const first = &data[random.below(data.size() - size)];
        const auto level = static_cast<int>(width == 4 ? 1 : random.between(0, 9));
        tasks.push_back(skewed(
            blosc_chunk({first, first + size}, {codec, shuffle, width, width % 2 * 1024, level}),
            size, random));
      }
    }
    CAPTURE(codec);
    require_decoded(tested, tasks);
  }
}

/// `Lz4JavaStreams.java` writes the file beside this program.
TEST_CASE("lz4-java's streams decode, and damaged ones end as they do there") {
  const subject tested = each_subject(
      [](const subject& each) { return each.reference.name == "lz4-java" && is_quick(each); });
  const bytes file = read_file(
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("lz4-java-streams"));
  random_source random{2};
  std::vector<task> tasks;
  std::vector<std::optional<bytes>> expected;
  for (cudec::byte_reader records{view(file)}; !records.empty();) {
    std::uint32_t size = 0;
    cudec::const_byte_span stream;
    cudec::const_byte_span plain;
    REQUIRE((records.read_big_endian(size) && records.take(size, stream) &&
             records.read_big_endian(size)));
    const bool is_good = records.take(size, plain);
    expected.push_back(is_good ? std::optional{copy_of(plain)} : std::nullopt);
    tasks.push_back(skewed(copy_of(stream), is_good ? size : 10'000, random));
  }
  REQUIRE(std::ranges::count(expected, std::optional<bytes>{}) > 100);
  const std::vector<outcome> outcomes = run_checked(tested, tasks);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    CAPTURE(tested.name, i, outcomes[i].decoded);
    const bool is_good = outcomes[i].decoded.status == cudec::status::ok;
    REQUIRE(((is_good ? std::optional{outcomes[i].output} : std::nullopt) == expected[i]));
  }
}

} // namespace
} // namespace test
