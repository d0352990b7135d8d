// The encoding of one input, a bounded amount at a time.
#pragma once

#include <cudec.h>

#include <cstddef>

#include "progress.hpp"
#include "sink.hpp"
#include "source.hpp"

namespace tool {

struct encode_limits {
  bool on_host;
  std::size_t gpu_bytes;  ///< The most to take of its memory.
  std::size_t step_bytes; ///< About how much input is held at once, if the format can be cut.
};

[[nodiscard]] bool encodes(cudec_format format);

/// The output does not depend on the limits.
void encode(cudec_format format, source& input, sink& output, const encode_limits& limits,
            const progress& line);

} // namespace tool
