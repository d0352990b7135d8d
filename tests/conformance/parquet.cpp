// The contract of docs/reference/errors.md, for Parquet's encodings on every executor.
#include "formats/parquet.hpp"

#include <catch2/catch_test_macros.hpp>

#include "conformance/check.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;

subject each_encoding() { return GENERATE(from_range(parquet_subjects())); }

/// The size of what a valid stream decodes to.
std::size_t size_of(const subject& tested, const bytes& stream, const bytes& dictionary) {
  return tested.reference.decode(stream, SIZE_MAX, dictionary).value_or(bytes{}).size();
}

TEST_CASE("Parquet's encodings decode, however their runs fall", "[unsharded][reduced][sample]") {
  const subject tested = each_encoding();
  random_source random{1};
  // From no values to several lists of runs, with every remainder of a group of eight.
  for (const std::size_t size : {0U, 9U, 10U, 11U, 12U, 13U, 14U, 15U, 80U, 1501U}) {
    const bytes dictionary = random.noise(size);
    std::vector<task> tasks;
    for (int i = 0; i < 5; ++i) {
      const bytes stream = tested.reference.invent(random, size);
      tasks.push_back(
          skewed(stream, size_of(tested, stream, dictionary) + random.below(2) * 50, random));
    }
    require_decoded(tested, tasks, dictionary);
  }
}

TEST_CASE("each rule of Parquet's encodings has its cause", "[unsharded][reduced][sample]") {
  const subject tested = each_encoding();
  random_source random{2};
  const std::vector<rule_case> cases = tested.reference.rule_cases();
  std::vector<task> tasks;
  for (const rule_case& each : cases) tasks.push_back(skewed(each.input, each.capacity, random));
  const std::vector<outcome> outcomes = run_checked(tested, tasks, random.noise(16));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(tested.name, cases[i].name);
    CHECK(outcomes[i].decoded == cases[i].expected);
  }
}

TEST_CASE("Parquet's encodings keep to a short capacity", "[unsharded][reduced]") {
  const subject tested = each_encoding();
  random_source random{3};
  const bytes dictionary = random.noise(20);
  const bytes stream = tested.reference.invent(random, dictionary.size());
  const std::size_t size = size_of(tested, stream, dictionary);
  for (const outcome& each :
       run_checked(tested, {{stream, 0}, {stream, size / 2}, {stream, size - 1}}, dictionary)) {
    CHECK(each.decoded == failure(cause::output_full));
    CHECK(each.sized == cudec::success(size));
  }
}

TEST_CASE("damaged pages of Parquet get the reference's verdict", "[unsharded][reduced][long]") {
  const subject tested = each_encoding();
  random_source random{4};
  const bytes dictionary = random.noise(64);
  std::vector<task> tasks;
  for (int i = 0; i < 25; ++i) {
    const bytes stream = tested.reference.invent(random, dictionary.size());
    const std::size_t capacity = size_of(tested, stream, dictionary) + 500;
    for (int j = 0; j < 6; ++j) tasks.push_back(skewed(mutated(stream, random), capacity, random));
    tasks.push_back(
        skewed({stream.data(), &stream[random.below(stream.size())]}, capacity, random));
  }
  CHECK(std::ranges::count_if(run_checked(tested, tasks, dictionary), [](const outcome& each) {
          return each.decoded.status == cudec::status::corrupt_input;
        }) > 15);
}

} // namespace
} // namespace test
