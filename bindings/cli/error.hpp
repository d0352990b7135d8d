// What goes wrong. The tool reports an `error`: a file, its problem, and what to try. The others
// are thrown where the file's name is not at hand, and `advice.hpp` words them.
#pragma once

#include <cstdint>
#include <cudec/core/result.hpp>
#include <stdexcept>
#include <string>

namespace tool {

struct error : std::runtime_error {
  error(const std::string& file, const std::string& problem, const std::string& advice)
      : std::runtime_error{file + ": " + problem + "; " + advice} {}
};

struct bad_data {
  cudec::cause cause;
};

/// Bytes of no format follow the last frame or member. All before them have been written.
struct foreign_bytes {};

/// Zeros follow a frame that they may also have replaced the end of.
struct doubtful_padding {};

/// A piece that cannot be cut needs more memory than the tool may take.
struct over_budget {
  std::uint64_t needed_bytes;
  bool is_enough; ///< Or else it needs more than that.
  const char* what = "a part that cannot be cut";
};

struct gpu_failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void check(cudec::cause broken) {
  if (broken != cudec::cause::none) throw bad_data{broken};
}

} // namespace tool
