// The levels of the encoders that find matches, and their dictionaries.
#include <catch2/catch_test_macros.hpp>
#include <cudec/core/level.hpp>
#include <set>

#include "conformance/check.hpp"
#include "formats/zstd.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::entropy_only;
using cudec::failure;

/// Chains and choices have none here: theirs is a member of a part.
bool has_levels(const subject& each) {
  if (!encodes(each) || !each.reference.finds_matches) return false;
  const task beyond{{1}, 300, 0, 0, cudec::max_level + 1};
  return each.encode_on_host({beyond}, {}).front().decoded == failure(cause::invalid_parameter);
}

bool is_zstd(const subject& each) { return encodes(each) && each.reference.name == "zstd"; }

bool codes_entropy(const subject& each) {
  const std::string& name = each.reference.name;
  return encodes(each) &&
         (name == "zstd" || name == "deflate" || name == "gzip" || name == "gdeflate-page");
}

bool uses_dictionary(const subject& each) { return has_levels(each) && has_dictionary(each); }

/// Requires it to encode within its bound.
std::size_t size_at(int level, const subject& tested, const bytes& plain,
                    const bytes& dictionary = {}) {
  const task asked{plain, tested.max_encoded_bytes(plain.size()), plain.size() % 16, 3, level};
  return require_encoded(tested, {asked}, dictionary).front().output.size();
}

TEST_CASE("a strong level encodes every kind of data", "[reduced][sample]") {
  const subject tested = each_subject(has_levels);
  random_source random{1};
  std::vector<task> tasks;
  for (const texture kind : all_textures) {
    const bytes plain = sample(kind, random.between(2000, 4000), random);
    tasks.push_back(
        {plain, tested.max_encoded_bytes(plain.size()), random.below(16), random.below(128), 6});
  }
  require_encoded(tested, tasks);
}

TEST_CASE("every level encodes every short length, in any capacity") {
  const subject tested = each_subject(has_levels);
  random_source random{2};
  for (int level = 1; level <= cudec::max_level; ++level) {
    std::vector<task> tasks;
    for (auto size = static_cast<std::size_t>(level - 1); size < 200; size += cudec::max_level) {
      const bytes plain =
          repeated(random.noise(1 + size % 7), size / (1 + size % 7)) + random.noise(size % 3);
      tasks.push_back({plain, size % 2 == 0 ? 400 : random.below(40), random.below(16), 0, level});
    }
    require_encoded(tested, tasks);
  }
}

TEST_CASE("a stronger level writes less, over several pieces", "[reduced][long]") {
  const subject tested = each_subject(has_levels);
  random_source random{3};
  const bytes plain = sample(texture::words, 20'000, random) + bytes(100'000) +
                      sample(texture::words, 20'000, random);
  CHECK(size_at(6, tested, plain) < size_at(1, tested, plain));
}

TEST_CASE("each format that finds matches has levels", "[unsharded]") {
  std::set<std::string> finding;
  std::set<std::string> with_levels;
  for (const subject& each : subjects()) {
    if (!encodes(each) || (!each.reference.is_lz && each.reference.in_blocks == nullptr)) continue;
    finding.insert(each.reference.name);
    if (has_levels(each)) with_levels.insert(each.reference.name);
  }
  CHECK(with_levels == finding);
}

TEST_CASE("an encoder refuses a level out of range") {
  const subject tested = each_subject(has_levels);
  for (const int level : {-3, -1, cudec::max_level + 1}) {
    CHECK(tested.encode({{bytes(70'000), 80'000, 0, 0, level}}, {}).front().decoded ==
          failure(cause::invalid_parameter));
  }
}

TEST_CASE("Zstandard's strong levels reach back over several blocks", "[reduced][long]") {
  const subject tested = each_subject(is_zstd);
  random_source random{4};
  const bytes far = random.noise(3000);
  const bytes plain = far + bytes(280'000) + far;
  CHECK(size_at(1, tested, plain) > 2 * far.size());
  CHECK(size_at(2, tested, plain) < far.size() + 200);
}

TEST_CASE("a Zstandard block may have more sequences than two bytes count") {
  const subject tested = each_subject(
      [](const subject& each) { return is_zstd(each) && each.name.ends_with("thread"); });
  // Each word is followed by another first byte than the last times, so no match outgrows it.
  constexpr std::size_t words = 251;
  bytes plain;
  for (std::size_t i = 0; i < 65'536; ++i) {
    const auto word = static_cast<std::uint8_t>(i * (1 + i / words % (words - 1)) % words);
    plain.insert(plain.end(), {word, static_cast<std::uint8_t>(word * 7),
                               static_cast<std::uint8_t>(~word), word});
  }
  CHECK(size_at(2, tested, plain) < plain.size() / 4 * 3);
}

TEST_CASE("Zstandard encodes a column of numbers in little more than their entropy", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{8};
  constexpr std::size_t count = 2100;
  for (const std::size_t width : {8U, 16U}) {
    bytes plain(count * width);
    for (std::size_t at = 0; at < plain.size(); at += width)
      plain[at] = static_cast<std::uint8_t>(random.between(1, 16));
    // Four bits each. A match for each value takes ten.
    for (const int level : {1, 4}) CHECK(size_at(level, tested, plain) < count * 6 / 8);
  }
}

TEST_CASE("Zstandard encodes sequences that are nearly all alike", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{9};
  // An FSE state never forgets its past in a run of one code, and each gap ends such a run.
  for (const std::size_t gaps : {0U, 3U, 40U}) {
    bytes plain(24'000);
    for (std::size_t i = 0; i < plain.size() / 8; ++i) {
      plain[8 * i] = static_cast<std::uint8_t>(i);
      plain[8 * i + 1] = static_cast<std::uint8_t>(i >> 8);
    }
    for (std::size_t i = 0; i < gaps; ++i) plain[random.below(plain.size())] = 0xee;
    CHECK(size_at(1, tested, plain) < plain.size() / 7);
  }
}

TEST_CASE("Zstandard encodes a column of a few words with near offsets", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{11};
  const bytes words[] = {random.noise(9), random.noise(14), random.noise(17)};
  constexpr std::size_t count = 1500;
  bytes plain;
  for (std::size_t i = 0; i < count; ++i) plain = std::move(plain) + words[random.below(3)];
  CHECK(size_at(1, tested, plain) < count * 102 / 100);
}

TEST_CASE("Zstandard encodes literals that have only three quarters of the bytes", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{12};
  // The first size lets the encoder read them where they are.
  for (const std::size_t size : {16'000U, 16'001U}) {
    bytes plain(size);
    for (std::uint8_t& each : plain) each = static_cast<std::uint8_t>(random.below(192));
    CHECK(size_at(1, tested, plain) < size * 98 / 100);
  }
}

TEST_CASE("where literals are cheap, a strong level encodes no short matches", "[reduced]") {
  const subject tested = each_subject(codes_entropy);
  random_source random{10};
  bytes plain = random.noise(8000);
  for (std::uint8_t& each : plain) each %= 4;
  CHECK(size_at(5, tested, plain) < size_at(entropy_only, tested, plain) * 21 / 20);
}

TEST_CASE("with entropy_only, each plane of shuffled numbers gets its own code", "[reduced]") {
  const subject tested = each_subject(codes_entropy);
  random_source random{5};
  constexpr std::size_t count = 6000;
  bytes exponents = random.noise(count);
  for (std::uint8_t& each : exponents) each %= 4;
  // One code for both would spend a bit of each byte on telling them apart.
  CHECK(size_at(entropy_only, tested, random.noise(count) + exponents) < count + count / 4 + 500);
  const bytes twice = repeated(random.noise(1000), 2);
  CHECK(size_at(entropy_only, tested, twice) > 1900);
  size_at(entropy_only, tested, {});
}

TEST_CASE("an encoder takes matches from its dictionary", "[reduced]") {
  const subject tested = each_subject(uses_dictionary);
  random_source random{6};
  const bytes known = random.noise(777);
  const bytes plain = random.noise(50) + known + known;
  for (const std::size_t before : {0U, 70'000U}) {
    for (const int level : {0, 7})
      CHECK(size_at(level, tested, plain, bytes(before) + known) < 150);
  }
  size_at(0, tested, {}, known);
  size_at(0, tested, bytes(30, 9), {9});
}

TEST_CASE("Zstandard names a trained dictionary, and refuses a broken one", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{7};
  std::vector<bytes> samples(100);
  for (bytes& each : samples) each = sample(texture::words, 300, random);
  bytes dictionary = zstd::train(samples, 2000);
  // The tables before its content are not history.
  const bytes plain = bytes{dictionary.begin(), dictionary.begin() + 400} + samples.front();
  const bytes stream = require_encoded(tested, {{plain, 1000}}, dictionary).front().output;
  CHECK(stream.size() < size_at(0, tested, plain));
  CHECK(tested.run_on_host({{stream, plain.size()}}, {}).front().decoded ==
        failure(cause::missing_dictionary));
  dictionary.resize(20);
  CHECK(tested.encode({{plain, 1000}}, dictionary).front().decoded ==
        failure(cause::invalid_dictionary));
}

} // namespace
} // namespace test
