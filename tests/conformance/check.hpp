// Runs tasks on a subject and holds every outcome to the contract.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cstdlib>
#include <string>
#include <vector>

#include "conformance/contract.hpp"
#include "conformance/encoded.hpp"
#include "conformance/subject.hpp"

namespace test {

inline std::vector<subject> this_shard(std::vector<subject> all) {
  const char* const shard = std::getenv("CUDEC_SHARD");
  if (shard == nullptr) return all;
  std::size_t slash = 0;
  std::size_t index = std::stoul(shard, &slash);
  const std::size_t count = std::stoul(shard + slash + 1);
  std::vector<subject> own;
  for (; index < all.size(); index += count) own.push_back(std::move(all[index]));
  return own;
}

/// Runs the calling test once per subject, or per subject that is `wanted`. If the environment has
/// `CUDEC_SUBJECTS`, only those whose names contain it count. With `CUDEC_SHARD=I/N`, only every
/// Nth does, from the Ith on.
inline subject each_subject(bool (*wanted)(const subject&) = nullptr) {
  const auto chosen = [=] {
    std::vector<subject> all = this_shard(subjects());
    const char* const part = std::getenv("CUDEC_SUBJECTS");
    std::erase_if(all, [=](const subject& each) {
      return (wanted != nullptr && !wanted(each)) ||
             (part != nullptr && each.name.find(part) == std::string::npos);
    });
    if (all.empty() && (part != nullptr || std::getenv("CUDEC_SHARD") != nullptr)) {
      SKIP("none of its subjects was chosen");
    }
    return all;
  };
  return GENERATE_COPY(from_range(chosen()));
}

inline bool is_lz(const subject& each) { return each.reference.is_lz; }
inline bool has_dictionary(const subject& each) { return each.reference.has_dictionary; }
inline bool has_rules(const subject& each) { return !each.reference.rule_cases().empty(); }
inline bool encodes(const subject& each) { return each.encode != nullptr; }

inline task skewed(bytes input, std::size_t capacity, random_source& random) {
  return {std::move(input), capacity, random.below(16), random.below(128)};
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

/// Requires each task to give the expected stream if that fits, and otherwise `output_full`.
inline std::vector<outcome> require_encoded(const subject& tested, const std::vector<task>& tasks,
                                            const bytes& dictionary = {}) {
  std::vector<outcome> outcomes = tested.encode(tasks, dictionary);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto broken = encoding_breach(tested, tasks[i], outcomes[i], dictionary);
    CAPTURE(tested.name, i, tasks[i].input.size(), tasks[i].capacity, outcomes[i].decoded, broken);
    REQUIRE(broken.empty());
  }
  return outcomes;
}

} // namespace test
