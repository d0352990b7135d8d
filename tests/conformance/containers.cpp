// Containers of many blocks, which a batch cuts into parts. `run_checked` holds each outcome to the
// sequential reader's, and sees any write past the end of the data.
#include "formats/containers.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "conformance/check.hpp"
#include "formats/lz4.hpp"
#include "support/numbers.hpp"

namespace test {
namespace {

/// An emulated group would take long, and reads them as it does short ones.
bool spreads(const subject& each) {
  return each.reference.in_blocks != nullptr &&
         each.name.find("emulated threads") == std::string::npos;
}

bool spreads_lz4(const subject& each) {
  return spreads(each) && each.reference.name == "lz4-frame";
}

/// Decodes `stream` with exact and spare room. Then it gets too little room, and damage. Each goes
/// alone, so that it has the whole GPU.
void check_long(const subject& tested, const bytes& stream, std::size_t size, random_source& random,
                const bytes& dictionary = {}) {
  for (const std::size_t capacity : {size, size + 40'000, 3 * size}) {
    require_decoded(tested, {skewed(stream, capacity, random)}, dictionary);
  }
  for (const std::size_t capacity : {size - 1, random.below(size)}) {
    CHECK(run_checked(tested, {skewed(stream, capacity, random)}, dictionary).front().decoded ==
          cudec::failure(cudec::cause::output_full));
  }
  for (int i = 0; i < 3; ++i) {
    run_checked(tested, {skewed(mutated(stream, random), size, random)}, dictionary);
  }
  const std::uint8_t* const middle = &stream[random.below(stream.size())];
  run_checked(tested, {skewed({stream.data(), middle}, size, random)}, dictionary);
}

/// Noise and runs, so that it is cheap to decode and its blocks differ in size.
bytes sparse(std::size_t size, random_source& random) {
  bytes data;
  while (data.size() < size) {
    data = std::move(data) + random.noise(random.below(3000)) +
           bytes(random.below(9000), random.byte());
  }
  data.resize(size);
  return data;
}

TEST_CASE("long containers decode, with blocks of any size", "[reduced][long][containers]") {
  const subject tested = each_subject(spreads);
  random_source random{1};
  for (const std::size_t block : {700U, 65'536U}) {
    const bytes plain = sparse(block == 700 ? 90'000 : 700'000, random);
    check_long(tested, tested.reference.in_blocks(plain, block), plain.size(), random);
  }
}

TEST_CASE("a container that is stored in another does not mislead", "[reduced][long][containers]") {
  const subject tested = each_subject(spreads);
  random_source random{2};
  const bytes inner = tested.reference.in_blocks(random.noise(40'000), 100);
  check_long(tested, tested.reference.in_blocks(inner, 3000), inner.size(), random);
}

TEST_CASE("containers of all sizes share a batch", "[reduced][sample][containers]") {
  const subject tested = each_subject(spreads);
  random_source random{3};
  std::vector<task> tasks;
  for (std::size_t i = 0; i < 40; ++i) {
    const bytes plain = sparse(random.between(1, i % 10 == 0 ? 200'000 : 5000), random);
    const bytes stream = tested.reference.in_blocks(plain, random.between(500, 3000));
    tasks.push_back(skewed(i % 7 == 6 ? mutated(stream, random) : stream, plain.size(), random));
  }
  run_checked(tested, tasks);
}

TEST_CASE("one short LZ4 block among full ones moves the rest", "[reduced][long][containers]") {
  const subject tested = each_subject(spreads_lz4);
  random_source random{4};
  for (const std::size_t full : {1U, 7U}) {
    const bytes plain = sparse(12 * 65'536 - 30'000, random);
    const frame_style style{
        .flush_bytes = full * 65'536 + 35'536, .content_checksum = true, .content_size = full == 1};
    check_long(tested, lz4_frame_of(plain, style), plain.size(), random);
  }
}

/// Each stretch copies much of the one before, so bytes travel down the whole frame.
bytes drifting(bytes stretch, std::size_t size, random_source& random) {
  bytes data;
  while (data.size() < size) {
    const std::size_t at = random.below(stretch.size() / 2);
    std::ranges::copy(random.noise(stretch.size() / 2), &stretch[at]);
    data = std::move(data) + stretch;
  }
  return data;
}

TEST_CASE("linked LZ4 blocks decode in parts", "[reduced][long][containers]") {
  const subject tested = each_subject(spreads_lz4);
  random_source random{5};
  const bytes dictionary = random.noise(9000);
  const bytes plain = drifting(dictionary, 400'000, random);
  const frame_style style{
      .flush_bytes = 5000, .linked = true, .content_checksum = true, .content_size = true};
  check_long(tested, lz4_frame_of(plain, style, dictionary), plain.size(), random, dictionary);
}

TEST_CASE("linked and independent LZ4 frames share a batch", "[reduced][containers]") {
  const subject tested = each_subject(spreads_lz4);
  random_source random{8};
  std::vector<task> tasks;
  for (const bool linked : {true, false, true}) {
    const bytes plain = drifting(random.noise(300), linked ? 280'000 : 30'000, random);
    const frame_style style{2000, 4, linked, true, true};
    tasks.push_back(skewed(lz4_frame_of(plain, style), plain.size() + tasks.size(), random));
  }
  require_decoded(tested, tasks);
}

TEST_CASE("a linked LZ4 block may reach as far as its frame and dictionary go, in any part",
          "[containers]") {
  const subject tested = each_subject(spreads_lz4);
  random_source random{6};
  const bytes dictionary = random.noise(100);
  const std::size_t before = GENERATE(5000U, 200'000U);
  const bytes filler = lz4_frame_of(random.noise(before), {.flush_bytes = 1000, .linked = true});
  const bytes start = lz4_frame_of(random.noise(60'000), {.flush_bytes = 1000, .linked = true});
  for (const std::size_t offset : {60'100U, 60'101U}) {
    const bytes block = lz4_sequence({}, offset, 200) + lz4_last(random.noise(12));
    const bytes stream = filler + bytes{start.begin(), start.end() - 4} +
                         little_endian(block.size(), 4) + block + bytes(4);
    const std::size_t size = before + 60'212;
    CHECK(run_checked(tested, {skewed(stream, size, random)}, dictionary).front().decoded ==
          (offset == 60'100 ? cudec::success(size)
                            : cudec::failure(cudec::cause::offset_before_start)));
  }
}

TEST_CASE("a later LZ4 frame is held to its own flags, before what follows it", "[containers]") {
  const subject tested = each_subject(spreads_lz4);
  random_source random{9};
  bytes stream = lz4_frame_of(random.noise(500), {}) +
                 lz4_frame_of(random.noise(99'500), {.flush_bytes = 300, .content_checksum = true});
  require_decoded(tested, {skewed(stream, 100'000, random)});
  stream.back() ^= 1;
  CHECK(run_checked(tested, {skewed(stream + bytes(9, 'x'), 100'000, random)}).front().decoded ==
        cudec::failure(cudec::cause::checksum_mismatch));
}

TEST_CASE("joined LZ4 frames of all styles decode in parts", "[reduced][long][containers]") {
  const subject tested = each_subject(spreads_lz4);
  random_source random{7};
  const auto coin = [&] { return random.below(2) == 0; };
  for (const bool begins_linked : {false, true}) {
    bytes stream;
    std::size_t size = 0;
    for (std::size_t i = 0; i < 16; ++i) {
      const bytes plain = drifting(random.noise(800), random.between(3000, 50'000), random);
      const frame_style style{1500, 4, i == 0 ? begins_linked : coin(), coin(), coin(), coin()};
      stream = std::move(stream) + lz4_frame_of(plain, style);
      size += plain.size();
    }
    check_long(tested, stream, size, random);
  }
}

} // namespace
} // namespace test
