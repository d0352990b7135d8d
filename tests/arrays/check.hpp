// Runs array tasks on a subject and holds every outcome to the contract.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <string>
#include <vector>

#include "arrays/subject.hpp"

namespace test {

/// Runs the calling test once per subject.
inline array_subject each_array_subject() { return GENERATE(from_range(array_subjects())); }

/// Decodes the tasks, and also visits those that have the capacity for it.
inline std::vector<array_outcome> run_checked(const array_subject& tested,
                                              const std::vector<array_task>& tasks) {
  std::vector<array_outcome> outcomes = tested.decode(tasks);
  const std::vector<array_outcome> sequential = on_host(tested.kinds).decode(tasks);
  REQUIRE(outcomes.size() == tasks.size());
  std::vector<array_task> roomy;
  std::vector<outcome> expected;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto broken = breach(tasks[i], outcomes[i], sequential[i]);
    CAPTURE(tested.name, i, outcomes[i].decoded, sequential[i].decoded, broken);
    REQUIRE(broken.empty());
    if (tested.visit == nullptr || outcomes[i].sized.bytes > tasks[i].capacity) continue;
    roomy.push_back(tasks[i]);
    expected.push_back(outcomes[i]);
  }
  if (roomy.empty()) return outcomes;
  for (std::size_t i = 0; const outcome& visited : tested.visit(roomy)) {
    CAPTURE(tested.name, i, visited.decoded, expected[i].decoded);
    REQUIRE(visited == expected[i++]);
  }
  return outcomes;
}

/// A task to encode `plain`, with room for `patches` of them and an index.
inline array_task encoding_task(tree stages, const bytes& plain, std::size_t patches) {
  const std::size_t width = stages.front().value_bytes;
  const std::size_t vectors = (plain.size() / width + 1023) / 1024;
  for (stage& each : stages) {
    if (each.kind == encoding::delta) each.table.data.resize(128 * (vectors + 1));
  }
  stages.back().positions.assign(numbers(patches));
  stages.back().patches.assign(numbers(patches));
  stages.back().index.assign(numbers(vectors + 1));
  return {{stages, plain}, 1024 * vectors * width};
}

} // namespace test
