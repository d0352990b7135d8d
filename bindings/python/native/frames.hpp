// Cuts a file between the frames that its headers delimit, so that they decode side by side.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "memory.hpp"

namespace native {

/// Pieces that cover a file. Whatever is irregular goes to the last, and its decoder judges it.
struct frames {
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> decoded_sizes; ///< As declared, or else -1.
};

/// Zstandard's frames, the members of BGZF, or else the whole. `file` has one chunk.
frames find_frames(const batch& file, const std::string& description);

} // namespace native
