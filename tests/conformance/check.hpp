// Runs tasks on a subject and holds every outcome to the contract.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <vector>

#include "conformance/contract.hpp"
#include "conformance/subject.hpp"

namespace test {

/// Runs the calling test once per subject.
inline subject each_subject() {
  const std::vector<subject> all = subjects();
  return GENERATE_COPY(from_range(all));
}

inline std::vector<outcome> run_checked(const subject& tested, const std::vector<task>& tasks,
                                        const bytes& dictionary = {}) {
  std::vector<outcome> outcomes = tested.run(tasks, dictionary);
  const std::vector<outcome> on_host = tested.run_on_host(tasks, dictionary);
  REQUIRE(outcomes.size() == tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto broken = breach(tested.reference, tasks[i], dictionary, outcomes[i], on_host[i]);
    CAPTURE(tested.name, i, tasks[i].capacity, outcomes[i].decoded, on_host[i].decoded, broken);
    REQUIRE(broken.empty());
  }
  return outcomes;
}

/// Requires each task to succeed. Its bytes are then the reference's.
inline void require_decoded(const subject& tested, const std::vector<task>& tasks,
                            const bytes& dictionary = {}) {
  const std::vector<outcome> outcomes = run_checked(tested, tasks, dictionary);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    CAPTURE(tested.name, i, outcomes[i].decoded);
    REQUIRE(outcomes[i].decoded.status == cudec::status::ok);
  }
}

} // namespace test
