// What only Zstandard has, on every executor.
#include "formats/zstd.hpp"

#include <catch2/catch_test_macros.hpp>

#include "conformance/check.hpp"
#include "formats/zstd_writer.hpp"

namespace test::zstd {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

bool is_zstd(const subject& each) { return each.reference.name == "zstd"; }

cudec::result decoded(const subject& tested, const bytes& input, const bytes& dictionary) {
  return run_checked(tested, {{input, 3000}}, dictionary).front().decoded;
}

TEST_CASE("Zstandard of every level round-trips") {
  const subject tested = each_subject(is_zstd);
  random_source random{1};
  const bytes plain =
      sample(texture::words, 3000, random) + sample(texture::patchwork, 6000, random);
  std::vector<task> tasks;
  for (int level = -5; level <= 22; ++level) {
    tasks.push_back(skewed(compress(plain, {.level = level}), plain.size(), random));
  }
  require_decoded(tested, tasks);
}

TEST_CASE("Zstandard's long mode reaches back over many blocks") {
  const subject tested = each_subject(is_zstd);
  random_source random{2};
  const bytes far = random.noise(5000);
  const bytes plain = far + bytes(3'000'000) + far;
  const bytes stream = compress(plain, {.level = 1, .long_mode = true});
  CHECK(stream.size() < 2 * far.size());
  require_decoded(tested, {skewed(stream, plain.size(), random)});
}

TEST_CASE("Zstandard's checksum covers every length at any alignment") {
  const subject tested = each_subject(is_zstd);
  random_source random{3};
  std::vector<task> tasks;
  for (std::size_t size = 0; size < 3300; size += size < 70 ? 1 : 31) {
    tasks.push_back(skewed(compress(random.noise(size), {.checksum = true}), size, random));
  }
  require_decoded(tested, tasks);
  for (task& each : tasks) each.input[each.input.size() - 1 - random.below(4 + each.capacity)] ^= 1;
  for (const outcome& each : run_checked(tested, tasks)) {
    REQUIRE(each.decoded == failure(cause::checksum_mismatch));
  }
}

TEST_CASE("Zstandard's largest blocks decode") {
  const subject tested = each_subject(is_zstd);
  random_source random{4};
  constexpr std::size_t most = 128 << 10;
  std::vector<task> tasks;
  const auto add = [&](const bytes& literals, const std::vector<sequence>& sequences,
                       const std::array<table, 3>& tables = {}) {
    const block full = compressed(literals + sequences_section(sequences, tables));
    tasks.push_back(skewed(frame({stored(random.noise(9)), full}), 9 + most, random));
  };
  add(rle_literals(7, 2), std::vector<sequence>(most / 3, {0, 3, 1})); // it needs the most scratch
  add(rle_literals(7, most - 3), {{most - 3, 3, 2}});
  add(raw_literals({}), {{0, most, 9}});
  const std::vector weights{1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  bytes literals(most, 11);
  for (std::size_t i = 0; i < 60'000; ++i) literals[i] = random.byte() % 2;
  add(huffman_literals(most, tree(weights), four_streams(literals, weights), 3), {});

  // Sequences of over 64 bits, each among short ones, after enough data for their offsets.
  std::array<table, 3> tables;
  for (std::size_t field = 0; field < 3; ++field) {
    std::vector counts(std::array{36U, 32U, 53U}[field], -1);
    counts[0] = (field == 1 ? 257 : 513) - static_cast<int>(counts.size());
    tables[field] = {table::described, counts};
  }
  std::vector<sequence> sequences;
  for (std::size_t i = 0; i < 12; ++i) {
    sequences.push_back({4096 + i, 4099 + i, 70'000 + 999 * i});
    sequences.insert(sequences.end(), i, {1, 3, 1});
  }
  const bytes noise = random.noise(12 * 4200);
  const block wide = compressed(raw_literals(noise) + sequences_section(sequences, tables));
  tasks.push_back(skewed(frame({stored(random.noise(80'000)), wide}), 80'000 + most, random));
  require_decoded(tested, tasks);
}

TEST_CASE("long streams of literals decode, or fail, as they do on one thread",
          "[reduced][sample]") {
  const subject tested = each_subject(is_zstd);
  random_source random{7};
  std::vector<int> nearly_even(64, 2);
  nearly_even.back() = 1;
  nearly_even.push_back(1);
  // A wrong guess falls into step never, late and soon. The last code has 12 bits.
  const std::vector<int> codes[] = {std::vector(2, 1),
                                    std::vector(128, 1),
                                    nearly_even,
                                    {1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
                                    {1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}};
  std::vector<task> tasks;
  for (const std::vector<int>& weights : codes) {
    bytes literals = random.noise(random.between(4200, 6000));
    for (std::uint8_t& each : literals) each = static_cast<std::uint8_t>(each % weights.size());
    const bytes streams = four_streams(literals, weights);
    const auto add = [&](std::size_t count, const bytes& coded) {
      const block only = compressed(huffman_literals(count, tree(weights), coded, 2) +
                                    sequences_section({{9, 4, 1}}));
      tasks.push_back(skewed(frame({only}), count + 4, random));
    };
    add(literals.size(), streams);
    add(literals.size() - 1, streams);
    add(literals.size() + 1, streams);
    bytes damaged = streams;
    damaged[random.below(damaged.size())] ^= 4;
    add(literals.size(), damaged);
  }
  const std::vector<outcome> outcomes = run_checked(tested, tasks);
  for (std::size_t i = 0; i < tasks.size(); i += 4) {
    CHECK(outcomes[i].decoded == success(tasks[i].capacity));
    CHECK(outcomes[i + 1].decoded == failure(cause::invalid_literals));
    CHECK(outcomes[i + 2].decoded == failure(cause::invalid_literals));
  }
}

TEST_CASE("a repeat offset counts down through many sequences and blocks", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{5};
  const auto lower = [](std::size_t times) {
    return compressed(raw_literals({}) +
                      sequences_section(std::vector<sequence>(times, {0, 3, 3})));
  };
  const auto from_3000 = [&](std::size_t times) {
    const block first = compressed(raw_literals({}) + sequences_section({{0, 3, 3003}}));
    return skewed(frame({stored(random.noise(3000)), first, lower(400), lower(times - 400)}),
                  13'000, random);
  };
  const auto outcomes = run_checked(tested, {from_3000(2999), from_3000(3000), from_3000(3100)});
  CHECK(outcomes[0].decoded == success(12'000));
  CHECK(outcomes[1].decoded == failure(cause::zero_offset));
  CHECK(outcomes[2].decoded == failure(cause::zero_offset));
}

TEST_CASE("a frame needs the trained dictionary that it names", "[reduced]") {
  const subject tested = each_subject(is_zstd);
  random_source random{6};
  std::vector<bytes> samples(100);
  for (bytes& each : samples) each = sample(texture::words, 300, random);
  const bytes dictionary = train(samples, 2000);
  std::vector<task> tasks;
  for (const std::size_t size : {10U, 60U, 400U, 3000U}) {
    const bytes stream = compress(sample(texture::words, size, random), {}, dictionary);
    tasks.push_back(skewed(stream + stream, 2 * size, random));
  }
  require_decoded(tested, tasks, dictionary);

  bytes other = dictionary;
  other[7] ^= 1;
  CHECK(decoded(tested, tasks[1].input, {}) == failure(cause::missing_dictionary));
  CHECK(decoded(tested, tasks[1].input, other) == failure(cause::wrong_dictionary));
  CHECK(decoded(tested, tasks[1].input, samples[0]) == failure(cause::wrong_dictionary));
}

TEST_CASE("a trained dictionary gives tables and offsets, which must be valid") {
  const subject tested = each_subject(is_zstd);
  random_source random{7};
  const std::vector weights{1, 1, 2};
  const std::array tables{table{table::described, {20, 12}, true},
                          table{table::described, {40, 24}, true},
                          table{table::described, {-1, 127}, true}};
  const bytes start = little_endian(0xec30'a437, 4) + little_endian(77, 4);
  const bytes counts =
      describe(tables[1].counts) + describe(tables[2].counts) + describe(tables[0].counts);
  const bytes content = random.noise(20);
  const auto ending = [&](std::size_t first, std::size_t second, std::size_t third) {
    return little_endian(first, 4) + little_endian(second, 4) + little_endian(third, 4) + content;
  };
  const bytes sections = huffman_literals(2, {}, huffman_stream({0, 2}, weights), 0) +
                         sequences_section({{0, 4, 2}, {1, 3, 3}, {1, 4, 3}}, tables);
  const bytes input = frame({compressed(sections)}, {.dictionary_id = 77, .id_bytes = 2});

  const bytes valid = start + tree(weights) + counts + ending(9, 2, 20);
  CHECK(decoded(tested, input + input, valid) == success(26));
  std::vector<bytes> invalid{
      start + tree({2, 2}) + counts + ending(9, 2, 20),
      start + tree(weights) + describe({256, 256}) + counts + ending(1, 1, 1)};
  for (const bytes& offsets : {ending(0, 2, 20), ending(9, 21, 20), ending(9, 2, 21)}) {
    invalid.push_back(start + tree(weights) + counts + offsets);
  }
  for (auto end = valid.begin() + 8; end != valid.end(); ++end)
    invalid.emplace_back(valid.begin(), end);
  for (const bytes& dictionary : invalid) {
    CHECK(decoded(tested, input, dictionary) == failure(cause::invalid_dictionary));
  }
  for (int i = 0; i < 100; ++i) decoded(tested, input, mutated(valid, random));
}

TEST_CASE("each frame has the size limit to itself") {
  const subject tested = each_subject(is_zstd);
  const bytes stated = frame({stored({})}, {.size = cudec::max_decoded_bytes, .size_bytes = 4});
  const bytes unstated = frame({rle(0, 1000), rle(0, 1000)});
  CHECK(run_checked(tested, {{stated + unstated + stated + stated, 0}}).front().sized ==
        success(3 * std::uint64_t{cudec::max_decoded_bytes} + 2000));
}

} // namespace
} // namespace test::zstd
