// What the array suite tests: one FastLanes tree on one executor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "arrays/array.hpp"
#include "conformance/subject.hpp"

namespace test {

/// To encode, the input is the plain values, and the side buffers say how much room there is.
struct array_task {
  array data;
  std::size_t capacity;
  std::uint32_t seed = 0; ///< Chooses each buffer's alignment. With 0, all are aligned.
};

struct array_outcome : outcome {
  tree stages; ///< As the task left them.
};

using array_executor = std::vector<array_outcome> (*)(const std::vector<array_task>& tasks);

struct array_subject {
  std::string name;
  tree kinds;
  array_executor decode;

  // Not every subject has these.
  array_executor visit = nullptr;  ///< Through `for_each`, which needs enough capacity.
  array_executor encode = nullptr; ///< Through `fit` and `encode`.
};

/// Defined by each test program. Skips the test if they cannot run here.
std::vector<array_subject> array_subjects();

/// The sequential path for a tree, which every other executor must agree with.
const array_subject& on_host(const tree& kinds);

/// The first rule that `actual` breaks, or nothing.
inline std::string_view breach(const array_task& given, const outcome& actual,
                               const outcome& sequential) {
  if (!actual.stayed_inside) return "it wrote where it must not";
  if (actual != sequential) return "its outcome is not the host's";
  const std::optional<bytes> expected = reference_decode(given.data);
  if (actual.decoded.status == cudec::status::ok) {
    if (!expected) return "it accepts what the reference rejects";
    if (actual.output != *expected) return "its bytes are not the reference's";
    return actual.sized == actual.decoded ? "" : "its size query is not exact";
  }
  if (!expected) return {};
  const bool cramped =
      expected->size() > given.capacity && actual.decoded.cause == cudec::cause::output_full;
  return cramped ? "" : "it rejects what the reference accepts";
}

} // namespace test
