// The encoders that find matches, at the boundaries of their formats and of their pieces.
#include <catch2/catch_test_macros.hpp>
#include <numeric>

#include "conformance/check.hpp"

namespace test {
namespace {

bool finds_matches(const subject& each) { return encodes(each) && each.reference.is_lz; }
bool has_entropy(const subject& each) { return encodes(each) && each.reference.name == "zstd"; }
bool writes_deflate(const subject& each) {
  return encodes(each) && each.reference.name == "deflate";
}

/// Requires each to encode within its bound, and returns the sizes.
std::vector<std::size_t> encoded_sizes(const subject& tested, const std::vector<bytes>& inputs) {
  random_source random{1};
  std::vector<task> tasks;
  tasks.reserve(inputs.size());
  for (const bytes& plain : inputs) {
    tasks.push_back(skewed(plain, tested.max_encoded_bytes(plain.size()), random));
  }
  std::vector<std::size_t> sizes;
  for (const outcome& each : require_encoded(tested, tasks)) sizes.push_back(each.output.size());
  return sizes;
}

bytes periodic(std::size_t period, std::size_t size, random_source& random) {
  bytes data = repeated(random.noise(period), size / period + 1);
  data.resize(size);
  return data;
}

TEST_CASE("runs, periodic and random data encode at every short length") {
  const subject tested = each_subject(finds_matches);
  random_source random{1};
  std::vector<bytes> inputs;
  for (std::size_t size = 0; size <= 300; ++size) {
    inputs.push_back(size % 2 == 0 ? bytes(size, random.byte()) : random.noise(size));
    inputs.push_back(periodic(random.between(2, 20), size, random));
  }
  encoded_sizes(tested, inputs);
}

TEST_CASE("literals and matches encode at each length where a format changes its spelling") {
  const subject tested = each_subject(finds_matches);
  random_source random{2};
  std::vector<bytes> inputs;
  for (const std::size_t boundary :
       {5U, 12U, 15U, 19U, 32U, 60U, 64U, 128U, 131U, 256U, 270U, 274U, 1024U, 2048U, 4096U}) {
    for (std::size_t length = boundary - 1; length <= boundary + 1; ++length) {
      const bytes part = random.noise(length);
      inputs.push_back(part + part + random.noise(length) + bytes(length) + random.noise(7));
    }
  }
  encoded_sizes(tested, inputs);
}

TEST_CASE("chunks encode on each side of the end of a piece", "[reduced][long]") {
  const subject tested = each_subject(finds_matches);
  random_source random{3};
  std::vector<bytes> inputs;
  for (const std::size_t size : {65'535U, 65'536U, 65'541U, 65'792U, 131'072U, 131'073U}) {
    inputs.push_back(periodic(random.between(1, 3000), size, random));
  }
  inputs.push_back(sample(texture::patchwork, 140'000, random));
  // Literals that span a whole piece, and a match as far back as any can be.
  const bytes far = random.noise(100) + bytes(65'435);
  inputs.push_back(bytes(60'000) + random.noise(72'000) + far + far);
  encoded_sizes(tested, inputs);
}

TEST_CASE("runs encode that end around the place where only one match is followed further") {
  const subject tested = each_subject(finds_matches);
  random_source random{8};
  std::vector<bytes> inputs;
  for (const std::size_t stop : {9216U, 15'360U}) { // a step past each size of tile
    for (const std::size_t size : {stop - 1, stop, stop + 1, stop + 4, stop + 700}) {
      inputs.push_back(periodic(random.between(1, 40), size, random) + random.noise(50));
      // Here it begins in the tile's last row.
      const bytes first = periodic(300, stop - 1100, random);
      inputs.push_back(first + bytes(size - first.size()) + first);
    }
  }
  for (const std::size_t size : encoded_sizes(tested, inputs)) CHECK(size < 2000);
}

TEST_CASE("a chunk of several pieces fits exactly, or says that it does not", "[reduced][long]") {
  const subject tested = each_subject(finds_matches);
  random_source random{4};
  const bytes plain = random.noise(500) + bytes(130'000) + random.noise(2000) + bytes(500);
  const std::size_t size = encoded_sizes(tested, {plain}).front();
  require_encoded(tested, {{plain, size}, {plain, size - 1}, {plain, size / 2}, {plain, 100}});
}

TEST_CASE("an encoder comes close to the size of the reference's stream") {
  const subject tested = each_subject(finds_matches);
  random_source random{5};
  for (const texture kind : all_textures) {
    const bytes plain = sample(kind, 20'000, random);
    const std::size_t usual = tested.reference.encode(plain, {}, encoders::usual).front().size();
    CAPTURE(tested.name, kind, usual);
    CHECK(encoded_sizes(tested, {plain}).front() <= usual + usual / 4 + 40);
  }
}

/// `counts[i]` of byte `i * stride`, shuffled, which leaves few matches.
bytes with_counts(const std::vector<std::size_t>& counts, std::size_t stride,
                  random_source& random) {
  bytes data;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    data.insert(data.end(), counts[i], static_cast<std::uint8_t>(i * stride));
  }
  for (std::size_t i = data.size(); i > 1; --i) std::swap(data[i - 1], data[random.below(i)]);
  return data;
}

TEST_CASE("literals of any distribution get a Huffman code that saves bytes", "[reduced]") {
  const subject tested =
      each_subject([](const subject& each) { return has_entropy(each) || writes_deflate(each); });
  random_source random{6};
  std::vector<std::size_t> too_deep{1, 1}; // for 11 bits, as Fibonacci's numbers are
  while (too_deep.size() < 13) too_deep.push_back(too_deep.back() + too_deep.end()[-2]);
  too_deep.resize(60, 300);
  std::vector<std::size_t> ramp(256);
  std::iota(ramp.begin(), ramp.end(), 0);
  for (std::size_t& count : ramp) count = 1 + count * count / 2000;
  const std::vector<bytes> inputs{
      with_counts(too_deep, 1, random),
      with_counts(ramp, 1, random),
      with_counts(std::vector<std::size_t>(128, 20), 1, random), // one weight for all
      with_counts(std::vector<std::size_t>(64, 16), 4, random),
      with_counts(std::vector<std::size_t>(64, 256), 3, random),
      with_counts({60, 3, 30, 8, 50, 15, 2, 40, 25, 6, 35}, 1, random), // weights as nibbles
      with_counts({60, 3, 30, 8, 50, 15, 2, 40, 25, 6, 35, 20}, 1, random),
      with_counts({40, 40}, 1, random)};
  const std::vector<std::size_t> sizes = encoded_sizes(tested, inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) CHECK(sizes[i] < inputs[i].size());
}

TEST_CASE("Deflate cuts up long matches, and uses all of its window but no more") {
  const subject tested = each_subject(writes_deflate);
  random_source random{9};
  std::vector<bytes> inputs;
  for (const std::size_t parts : {1U, 2U}) {
    for (std::size_t length = 258 * parts - 1; length <= 258 * parts + 3; ++length) {
      const bytes part = random.noise(length);
      inputs.push_back(part + bytes{0} + part + bytes{1});
    }
  }
  encoded_sizes(tested, inputs);

  const bytes word = random.noise(300);
  const auto repeated_after = [&](std::size_t distance) {
    return word + bytes(distance - word.size()) + word;
  };
  const auto sizes = encoded_sizes(tested, {repeated_after(32'768), repeated_after(32'769)});
  CHECK(sizes[0] + word.size() / 2 < sizes[1]);
}

TEST_CASE("Deflate takes the smallest of a stored, a fixed and a dynamic block") {
  const subject tested = each_subject(writes_deflate);
  random_source random{10};
  const auto first_type = [&](const bytes& plain) {
    return require_encoded(tested, {{plain, 2 * plain.size() + 9}}).front().output.front() / 2 % 4;
  };
  CHECK(first_type(random.noise(500)) == 0);
  CHECK(first_type({'f', 'i', 'x', 'e', 'd'}) == 1);
  CHECK(first_type(with_counts(std::vector<std::size_t>(64, 16), 4, random)) == 2);
}

TEST_CASE("Deflate keeps its codes within 15 bits") {
  const subject tested = each_subject(writes_deflate);
  random_source random{11};
  std::vector<std::size_t> too_deep{1, 2}; // with the end of the block, Fibonacci's numbers
  while (too_deep.size() < 12) too_deep.push_back(too_deep.back() + too_deep.end()[-2]);
  too_deep.resize(100, 700);
  const bytes plain = with_counts(too_deep, 2, random);
  CHECK(encoded_sizes(tested, {plain}).front() < plain.size() / 8 * 7);
}

TEST_CASE("sequences that are all alike, or that take turns, cost next to nothing", "[reduced]") {
  const subject tested = each_subject(has_entropy);
  random_source random{7};
  // Each record has a counter in one field, and in the second input also in another.
  for (const std::size_t fields : {1U, 2U}) {
    constexpr std::size_t records = 250;
    bytes record = random.noise(40);
    bytes plain;
    for (std::size_t i = 0; i < records; ++i) {
      for (std::size_t field = 0; field < fields; ++field) ++record[17 * field];
      plain = std::move(plain) + record;
    }
    CHECK(encoded_sizes(tested, {plain}).front() < 100 + 3 * fields * records);
  }
  // The only literals are one byte, between matches.
  const bytes word = random.noise(64);
  bytes spaced = bytes(131'072 - word.size(), 7) + word;
  for (std::size_t i = 0; i < 100; ++i) {
    spaced.insert(spaced.end(), word.begin() + static_cast<std::ptrdiff_t>(i % 50), word.end());
    spaced.push_back(7);
  }
  encoded_sizes(tested, {spaced});
}

} // namespace
} // namespace test
