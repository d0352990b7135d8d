// The encoding of one input, a bounded amount at a time.
#pragma once

#include <cstddef>

#include "codec.hpp"
#include "formats.hpp"
#include "progress.hpp"
#include "sink.hpp"
#include "source.hpp"

namespace tool {

struct encode_limits {
  bool on_host;
  std::size_t gpu_bytes;  ///< The most to take of its memory.
  std::size_t step_bytes; ///< About how much input is held at once, if the format can be cut.
};

/// The output does not depend on the limits.
void encode(const format& kind, const codec& encoder, source& input, sink& output,
            const encode_limits& limits, const progress& line);

} // namespace tool
