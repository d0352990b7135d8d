// What the tool reports: a file, what is wrong with it, and what to try.
#pragma once

#include <cudec/core/result.hpp>
#include <stdexcept>
#include <string>

namespace tool {

struct error : std::runtime_error {
  error(const std::string& file, const std::string& problem, const std::string& advice)
      : std::runtime_error{file + ": " + problem + "; " + advice} {}
};

/// Thrown where the file's name is not at hand.
struct bad_data {
  cudec::cause cause;
};

struct gpu_failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void check(cudec::cause broken) {
  if (broken != cudec::cause::none) throw bad_data{broken};
}

inline const char* advice_for(cudec::cause broken) {
  using enum cudec::cause;
  switch (broken) {
    case truncated: return "it ends too soon, so copy or download it again";
    case unknown_magic: return "check --format";
    case trailing_bytes: return "something else follows the data, so cut that off";
    case missing_dictionary: return "name the one it was compressed with in --dictionary";
    case wrong_dictionary:
    case invalid_dictionary: return "check that --dictionary is the one it was compressed with";
    case offset_before_start:
      return "it is damaged, or it needs the --dictionary that it was compressed with";
    case size_limit:
      return "one block, stream or frame must hold under 2 GiB, so use several, or the format's "
             "own tool";
    case old_version: return "use the format's own tool";
    case over_budget: return "a block or frame does not fit, so raise --memory or use --host";
    default: return "it is damaged or of another format, so copy it again or check --format";
  }
}

} // namespace tool
