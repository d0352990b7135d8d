// The decoding of one input, a bounded amount at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <functional>
#include <span>

#include "decoders.hpp"
#include "progress.hpp"
#include "sink.hpp"
#include "source.hpp"

namespace tool {

struct memory_limits {
  std::size_t most_bytes; ///< That a piece which cannot be cut may take.
  std::size_t step_bytes; ///< About how many are held at once otherwise, before and after decoding.
};

class job {
 public:
  /// No unit of any format is longer: a skippable frame comes closest.
  static constexpr std::size_t most_input_at_once = (std::size_t{4} << 30) + 64;

  using observer = std::function<void(cudec::const_byte_span decoded)>;

  /// With no `output`, the bytes are dropped.
  job(source& from, decoder& with, cudec::const_byte_span history, sink* output,
      memory_limits limits, bool is_quiet);

  /// At least half a step of the input, unless it has ended.
  cudec::const_byte_span peek();

  [[nodiscard]] bool can_peek_further(cudec::const_byte_span so_far) const;

  /// More of the input than `so_far`, which was too little and is not the end. Throws if it cannot.
  cudec::const_byte_span peek_further(cudec::const_byte_span so_far);

  /// Decodes and writes whole streams of the format, in order.
  void emit(decoder::inputs pieces, const observer& observe = {});

  /// Decodes and writes one stream of any length, which must have at most `most_bytes`.
  decoder::ending in_steps(const decoder::reader& read, std::uint64_t most_bytes = UINT64_MAX);

  /// Writes bytes that need no decoding.
  void deliver(cudec::const_byte_span decoded);

  [[nodiscard]] std::uint64_t decoded_bytes() const { return decoded_bytes_; }

  source& input;
  decoder& codec;
  const cudec::const_byte_span dictionary;
  const std::size_t step_bytes;

 private:
  std::size_t most_bytes_;
  sink* output_;
  buffer decoded_;
  std::uint64_t decoded_bytes_ = 0;
  progress progress_;
};

} // namespace tool
