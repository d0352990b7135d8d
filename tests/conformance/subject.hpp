// What the conformance suite tests: one format on one executor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/result.hpp>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.hpp"
#include "support/samples.hpp"

namespace test {

/// One chunk to decode or encode. A skew is how far a buffer begins past a multiple of 128.
struct task {
  bytes input;
  std::size_t capacity;
  std::size_t input_skew = 0;
  std::size_t output_skew = 0;
  int level = 0; ///< To encode at. The tasks of one call have the same.
};

struct outcome {
  cudec::result decoded;
  cudec::result sized; ///< From the size query, if the task was to decode.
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
  std::size_t capacity = 2000; ///< Enough to reach its fault, if it has one.
};

enum class encoders : std::uint8_t { usual, all };

/// A format's reference library, and the streams that only someone who knows the format can make.
struct oracle {
  std::string name; ///< As in the vectors' index.

  /// A stream from each chosen encoder of the reference's.
  std::function<std::vector<bytes>(const bytes& plain, const bytes& dictionary, encoders)> encode;

  /// The reference's verdict.
  std::function<std::optional<bytes>(const bytes&, std::size_t capacity, const bytes& dictionary)>
      decode;

  /// A valid stream of the odd kind that no encoder writes.
  std::function<bytes(random_source& random, std::size_t dictionary_size)> invent;

  std::function<std::vector<rule_case>()> rule_cases;

  /// Whether the reference is known to let such a stream break that rule of the format.
  std::function<bool(const bytes& input, cudec::cause broken)> may_accept_wrongly = nullptr;

  bool has_dictionary = false;
  bool is_lz = false;
  bool finds_matches = false;    ///< In it or in a stage, so that encoders differ.
  std::size_t element_bytes = 1; ///< Decoded data is a whole number of these.

  /// Only for a container: a stream whose blocks hold `size` bytes, at most 64 KiB.
  bytes (*in_blocks)(const bytes& plain, std::size_t size) = nullptr;

  /// Whether a stream of `size` bytes also keeps the rules that only encoders are held to, if any.
  bool (*is_strict)(const bytes& stream, std::size_t size) = nullptr;
};

struct subject {
  std::string name;
  oracle reference;
  executor run;
  executor run_on_host;

  // Null if the codec has no encoder, or the executor only decodes.
  executor encode = nullptr;
  executor encode_on_host = nullptr;
  std::size_t (*max_encoded_bytes)(std::size_t) = nullptr;
};

/// Defined by each test program. Skips the test if they cannot run here.
std::vector<subject> subjects();

} // namespace test
