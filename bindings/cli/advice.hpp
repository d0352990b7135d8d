// Says what is wrong with a file, and what to try.
#pragma once

#include <string>

#include "error.hpp"

namespace tool {

/// What the advice depends on.
struct circumstances {
  std::string file;
  bool encodes = false;
  bool is_format_named = false; ///< By `--format`.
  bool takes_dictionary = false;
  bool has_dictionary = false;
  bool is_gpu_full = false; ///< The GPU's free memory is the limit, and not `--memory`.
};

/// Call it in a handler. It rethrows the exception, as an `error` if it is one of the tool's.
[[noreturn]] void explain(const circumstances& run);

/// For the system's error `code` on a file.
[[nodiscard]] error system_failure(const std::string& file, int code);

} // namespace tool
