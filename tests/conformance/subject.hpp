// What the conformance suite tests: one format on one executor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/result.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.hpp"
#include "support/samples.hpp"

namespace test {

/// One chunk to decode. A skew is how far a buffer begins past a multiple of 128.
struct task {
  bytes input;
  std::size_t capacity;
  std::size_t input_skew = 0;
  std::size_t output_skew = 0;
};

struct outcome {
  cudec::result decoded;
  cudec::result sized; ///< From the size query.
  bytes output;        ///< The first `decoded.bytes` bytes.
  bool stayed_inside;  ///< No write outside the output, nor, on success, past `decoded.bytes`.

  bool operator==(const outcome&) const = default;
};

/// What an output holds before decoding.
inline constexpr std::uint8_t untouched = 0xa5;

using executor = std::vector<outcome> (*)(const std::vector<task>& tasks, const bytes& dictionary);

/// A stream made for one rule, and what it must give with enough capacity.
struct rule_case {
  std::string name;
  bytes input;
  cudec::result expected;
};

enum class encoders : std::uint8_t { usual, all };

/// A format's reference library, and the streams that only someone who knows the format can make.
struct oracle {
  std::string name; ///< As in the vectors' index.

  /// A stream from each chosen encoder of the reference's.
  std::vector<bytes> (*encode)(const bytes& plain, const bytes& dictionary, encoders chosen);

  /// The reference's verdict.
  std::optional<bytes> (*decode)(const bytes& input, std::size_t capacity, const bytes& dictionary);

  /// A valid stream of the odd kind that no encoder writes.
  bytes (*invent)(random_source& random, std::size_t dictionary_size);

  std::vector<rule_case> (*rule_cases)();

  /// Whether the reference is known to let such a stream break that rule of the format.
  bool (*may_accept_wrongly)(const bytes& input, cudec::cause broken);

  bool has_dictionary;
};

struct subject {
  std::string name;
  oracle reference;
  executor run;
  executor run_on_host;
};

/// Defined by each test program. Skips the test if they cannot run here.
std::vector<subject> subjects();

} // namespace test
