// The contract of docs/reference/errors.md, for every FastLanes tree on every executor.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <numeric>
#include <set>

#include "arrays/check.hpp"

namespace test {
namespace {

using cudec::cause;

std::uint32_t some_seed(random_source& random) {
  return static_cast<std::uint32_t>(random.below(3) * random.below(1'000'000));
}

array_task invented(const array_subject& tested, std::size_t count, random_source& random) {
  return {invent(tested.kinds, count, random), count * tested.kinds.front().value_bytes,
          some_seed(random)};
}

void require_decoded(const array_subject& tested, const std::vector<array_task>& tasks) {
  for (const array_outcome& each : run_checked(tested, tasks)) {
    CAPTURE(tested.name);
    REQUIRE(each.decoded.cause == cause::none);
  }
}

TEST_CASE("arrays decode at lengths around a vector's, sliced or not", "[reduced]") {
  const array_subject tested = each_array_subject();
  random_source random{1};
  std::vector<array_task> tasks;
  for (const std::size_t count : {0U, 0U, 1U, 17U, 1023U, 1024U, 1025U, 2048U, 3000U, 9000U}) {
    tasks.push_back(invented(tested, count, random));
  }
  require_decoded(tested, tasks);
}

TEST_CASE("arrays decode with any parameters and alignments") {
  const array_subject tested = each_array_subject();
  random_source random{2};
  std::vector<array_task> tasks;
  for (int i = 0; i < 60; ++i) {
    tasks.push_back(invented(tested, random.below(3500), random));
    tasks.back().capacity += random.below(2) * random.below(40);
  }
  require_decoded(tested, tasks);
}

TEST_CASE("an array that does not fit is output_too_small", "[reduced]") {
  const array_subject tested = each_array_subject();
  random_source random{3};
  std::vector<array_task> tasks(3, invented(tested, 1100, random));
  const cudec::result whole = cudec::success(tasks[0].capacity);
  tasks[0].capacity = 0;
  tasks[1].capacity /= 2;
  tasks[2].capacity -= 1;
  for (const array_outcome& each : run_checked(tested, tasks)) {
    CHECK(each.decoded == cudec::failure(cause::output_full));
    CHECK(each.sized == whole);
  }
}

TEST_CASE("damaged arrays get the reference's verdict, and their neighbours decode") {
  const array_subject tested = each_array_subject();
  random_source random{4};
  std::vector<array_task> tasks;
  for (int i = 0; i < 12; ++i) {
    const array_task valid = invented(tested, random.between(1, 2200), random);
    tasks.push_back(valid);
    for (int j = 0; j < 9; ++j) {
      tasks.push_back({damaged(valid.data, random), valid.capacity + 8, some_seed(random)});
    }
  }
  std::set<cause> seen;
  for (std::size_t i = 0; const array_outcome& each : run_checked(tested, tasks)) {
    if (i++ % 10 == 0) REQUIRE(each.decoded.cause == cause::none);
    seen.insert(each.decoded.cause);
  }
  CAPTURE(tested.name);
  CHECK(seen.size() > 2);
}

/// Values that suit each tree in turn: small with outliers, rising, and anything.
bytes values_to_encode(std::size_t count, std::size_t width, random_source& random) {
  numbers values = random_numbers(count, random.between(0, 8 * width), random);
  if (random.below(3) != 0) {
    const std::size_t usual = random.below(8 * width);
    for (std::uint64_t& value : values)
      value = random_bits(random.below(60) == 0 ? 64 : usual, random);
  }
  if (random.below(2) == 0) std::partial_sum(values.begin(), values.end(), values.begin());
  return to_bytes(values, width);
}

TEST_CASE("what fit and encode write decodes to the same values", "[reduced]") {
  const array_subject tested = each_array_subject();
  const array_subject& sequential = on_host(tested.kinds);
  if (sequential.encode == nullptr) return;
  random_source random{5};
  std::vector<array_task> tasks;
  for (const std::size_t count : {0U, 1U, 100U, 1023U, 1024U, 1025U, 2500U, 2500U, 4096U, 9000U}) {
    const bytes plain = values_to_encode(count, tested.kinds.front().value_bytes, random);
    tasks.push_back(encoding_task(tested.kinds, plain, random.below(3) * count / 20));
    tasks.back().seed = some_seed(random);
  }
  const std::vector<array_outcome> expected = sequential.encode(tasks);
  const std::vector<array_outcome> actual =
      tested.encode != nullptr ? tested.encode(tasks) : expected;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    CAPTURE(tested.name, i, actual[i].decoded);
    REQUIRE(actual[i].stayed_inside);
    REQUIRE(reference_decode({actual[i].stages, actual[i].output}) == tasks[i].data.input);
    REQUIRE(actual[i].stages == expected[i].stages);
    REQUIRE(actual[i].output == expected[i].output);
  }
}

} // namespace
} // namespace test
