// The contract of docs/reference/errors.md, for every format on every executor. The tests tagged
// [reduced] are small enough for compute-sanitizer, and for its racecheck unless they are also
// [long]. A quick run gives its memcheck those tagged [sample].
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <set>

#include "conformance/check.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;

/// A size within the bounds that is a whole number of the format's elements.
std::size_t some_size(const subject& tested, std::size_t low, std::size_t high,
                      random_source& random) {
  const std::size_t element = tested.reference.element_bytes;
  return random.between(low / element, high / element) * element;
}

bytes encoded(const subject& tested, const bytes& plain, const bytes& dictionary = {}) {
  return tested.reference.encode(plain, dictionary, encoders::usual).front();
}

/// Appends each encoder's stream, with exactly the capacity that it needs.
void add_round_trips(std::vector<task>& tasks, const subject& tested, const bytes& plain,
                     random_source& random, const bytes& dictionary = {}) {
  std::vector<bytes> streams = tested.reference.encode(plain, dictionary, encoders::all);
  streams.erase(std::unique(streams.begin(), streams.end()), streams.end());
  for (const bytes& stream : streams) tasks.push_back(skewed(stream, plain.size(), random));
}

TEST_CASE("no input decodes to nothing, and so does the format's empty stream", "[reduced]") {
  const subject tested = each_subject();
  const bytes empty_stream = encoded(tested, {});
  for (const outcome& each :
       run_checked(tested, {{{}, 0}, {{}, 9}, {empty_stream, 0}, {empty_stream, 9}})) {
    CHECK(each.decoded == cudec::success(0));
  }
}

TEST_CASE("every short length round-trips") {
  const subject tested = each_subject();
  random_source random{1};
  std::vector<task> tasks;
  for (std::size_t count = 1; count <= 300; ++count) {
    const std::size_t size = count * tested.reference.element_bytes;
    for (const texture kind : {texture::zeros, texture::noise, texture::integers}) {
      tasks.push_back(skewed(encoded(tested, sample(kind, size, random)), size, random));
    }
  }
  require_decoded(tested, tasks);
}

TEST_CASE("every encoder's output round-trips", "[reduced][sample]") {
  const subject tested = each_subject();
  random_source random{2};
  std::vector<task> tasks;
  for (const texture kind : all_textures) {
    add_round_trips(tasks, tested, sample(kind, some_size(tested, 3000, 9000, random), random),
                    random);
  }
  require_decoded(tested, tasks);
}

TEST_CASE("chunks longer than any offset round-trip") {
  const subject tested = each_subject();
  random_source random{3};
  std::vector<task> tasks;
  const bytes far = random.noise(65'000);
  for (const bytes& plain : {sample(texture::patchwork, 150'000, random), far + far + far,
                             sample(texture::words, 70'000, random), bytes(1'000'000)}) {
    tasks.push_back(
        skewed(tested.reference.encode(plain, {}, encoders::all).back(), plain.size(), random));
  }
  require_decoded(tested, tasks);
}

TEST_CASE("streams that use a dictionary need it, and round-trip with it", "[reduced]") {
  const subject tested = each_subject(has_dictionary);
  random_source random{4};
  for (const std::size_t size : {100U, 5000U, 70'000U}) {
    const bytes dictionary = sample(texture::words, size, random);
    const bytes ending{dictionary.end() - 90, dictionary.end()};
    std::vector<task> tasks;
    add_round_trips(tasks, tested, ending + ending + sample(texture::words, 2000, random), random,
                    dictionary);
    require_decoded(tested, tasks, dictionary);
    for (const outcome& each : run_checked(tested, tasks)) {
      CHECK(each.decoded.status == cudec::status::corrupt_input);
    }
  }
}

TEST_CASE("a dictionary that is one byte short is noticed") {
  const subject tested = each_subject(has_dictionary);
  random_source random{5};
  const bytes dictionary = random.noise(300);
  std::vector<task> tasks;
  for (int i = 0; i < 70; ++i) {
    tasks.push_back(skewed(tested.reference.invent(random, dictionary.size() + 1), 9000, random));
  }
  CHECK(std::ranges::count(run_checked(tested, tasks, dictionary),
                           failure(cause::offset_before_start), &outcome::decoded) > 10);
}

TEST_CASE("valid streams that no encoder writes decode", "[reduced]") {
  const subject tested = each_subject();
  random_source random{6};
  for (const std::size_t dictionary_size : {0U, 0U, 3U, 1000U}) {
    if (dictionary_size != 0 && !tested.reference.has_dictionary) continue;
    std::vector<task> tasks;
    for (int i = 0; i < 60; ++i) {
      tasks.push_back(skewed(tested.reference.invent(random, dictionary_size), 9000, random));
    }
    require_decoded(tested, tasks, random.noise(dictionary_size));
  }
}

TEST_CASE("input and output may have any alignment") {
  const subject tested = each_subject();
  random_source random{7};

  bytes plain = sample(texture::words, 200, random) + random.noise(300) + bytes(300);
  plain = plain + repeated(random.noise(7), 48);
  plain = plain + sample(texture::integers, 200, random) + plain;
  const bytes stream = encoded(tested, plain);
  const bytes stored = encoded(tested, random.noise(104));
  std::vector<task> tasks;
  for (std::size_t skews = 0; skews < 256; ++skews) {
    tasks.push_back({stream, plain.size(), skews / 16, skews % 128});
    tasks.push_back({stored, 104, skews / 16, skews % 128});
  }
  require_decoded(tested, tasks);
}

TEST_CASE("a short capacity is output_too_small, and a spare one changes nothing") {
  const subject tested = each_subject();
  random_source random{8};
  const bytes plain =
      sample(texture::words, 250, random) + bytes(300) + sample(texture::integers, 154, random);
  const bytes stream = encoded(tested, plain);
  std::vector<task> tasks;
  for (std::size_t capacity = 0; capacity < plain.size() + 70; ++capacity) {
    tasks.push_back(skewed(stream, capacity, random));
  }
  const cudec::result whole = cudec::success(plain.size());
  for (std::size_t capacity = 0; const outcome& each : run_checked(tested, tasks)) {
    REQUIRE(each.decoded == (capacity++ < plain.size() ? failure(cause::output_full) : whole));
    REQUIRE(each.sized == whole);
  }
}

TEST_CASE("no truncation passes for the whole") {
  const subject tested = each_subject();
  random_source random{9};
  const bytes plain = sample(texture::words, 500, random) + random.noise(280) + bytes(600) +
                      sample(texture::integers, 100, random);
  const bytes stream = encoded(tested, plain);
  std::vector<task> tasks;
  for (auto end = stream.begin(); end != stream.end(); ++end) {
    tasks.push_back(skewed({stream.begin(), end}, plain.size(), random));
  }
  for (const outcome& each : run_checked(tested, tasks)) {
    REQUIRE(each.decoded.status != cudec::status::output_too_small);
    REQUIRE(each.decoded.bytes < plain.size());
  }
}

TEST_CASE("damaged streams get the reference's verdict, and their neighbours decode") {
  const subject tested = each_subject();
  random_source random{10};
  for (const std::size_t dictionary_size : {0U, 200U}) {
    if (dictionary_size != 0 && !tested.reference.has_dictionary) continue;
    const bytes dictionary = sample(texture::words, dictionary_size, random);
    std::vector<task> tasks;
    for (std::size_t i = 0; i < 70; ++i) {
      const bytes plain =
          sample(all_textures[i % all_textures.size()], some_size(tested, 20, 900, random), random);
      const bytes stream = encoded(tested, plain, dictionary);
      tasks.push_back(skewed(stream, plain.size(), random));
      for (std::size_t j = 0; j < 9; ++j) {
        tasks.push_back(skewed(mutated(stream, random),
                               j == 0 ? plain.size() / 2 : plain.size() + j % 3 * 200, random));
      }
    }
    const std::vector<outcome> outcomes = run_checked(tested, tasks, dictionary);
    std::set<cudec::status> seen;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      if (i % 10 == 0) REQUIRE(outcomes[i].decoded == cudec::success(tasks[i].capacity));
      seen.insert(outcomes[i].decoded.status);
    }
    CHECK(seen.contains(cudec::status::corrupt_input) == has_rules(tested));
    CHECK(seen.contains(cudec::status::output_too_small));
  }
}

TEST_CASE("a fault anywhere in a long stream gets the reference's verdict", "[reduced][long]") {
  const subject tested = each_subject([](const subject& each) {
    const std::string& name = each.reference.name;
    return name == "lz4-block" || name == "snappy-raw" || name == "toy";
  });
  random_source random{13};
  const bytes plain = sample(texture::words, 25'000, random) + random.noise(9000) + bytes(40'000) +
                      sample(texture::patchwork, 20'000, random);
  const bytes stream = encoded(tested, plain);
  std::vector<task> tasks{skewed(stream, plain.size(), random)};
  for (int i = 0; i < 3; ++i) {
    bytes zeroed = stream;
    std::fill_n(&zeroed[random.below(stream.size() - 40)], 40, 0);
    tasks.push_back(skewed(zeroed, plain.size(), random));
    tasks.push_back(skewed(mutated(stream, random), plain.size(), random));
    tasks.push_back(skewed(stream, random.below(plain.size()), random));
  }
  CHECK(run_checked(tested, tasks).front().decoded == cudec::success(plain.size()));
}

TEST_CASE("foreign bytes get the reference's verdict", "[reduced]") {
  const subject tested = each_subject();
  random_source random{11};
  std::vector<task> tasks;
  for (const texture kind : all_textures) {
    for (int i = 0; i < 10; ++i) {
      tasks.push_back(
          skewed(sample(kind, random.between(1, 600), random), random.below(3000), random));
    }
  }
  tasks.push_back(skewed(bytes(3000, 0xff), 100, random));
  run_checked(tested, tasks);
  // With this behind them, most offsets are valid.
  if (tested.reference.has_dictionary) run_checked(tested, tasks, random.noise(65'535));
}

TEST_CASE("each rule of the format has its cause, whatever the spare capacity",
          "[reduced][sample]") {
  const subject tested = each_subject(has_rules);
  random_source random{12};
  const std::vector<rule_case> cases = tested.reference.rule_cases();
  std::vector<task> tasks;
  for (const rule_case& each : cases) {
    const std::size_t enough =
        each.expected.status == cudec::status::ok ? each.expected.bytes : each.capacity;
    tasks.push_back(skewed(each.input, enough + random.below(2) * 100, random));
  }
  const std::vector<outcome> outcomes = run_checked(tested, tasks);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(tested.name, cases[i].name);
    CHECK(outcomes[i].decoded == cases[i].expected);
  }
}

} // namespace
} // namespace test
