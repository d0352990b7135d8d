// The decoding of one input, a bounded amount at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <functional>
#include <span>

#include "decoders.hpp"
#include "files.hpp"
#include "progress.hpp"

namespace tool {

class job {
 public:
  using observer = std::function<void(cudec::const_byte_span decoded)>;

  /// With no `output`, the bytes are dropped. `step` is about how many are held at once, before and
  /// after decoding.
  job(source& from, decoder& with, cudec::const_byte_span history, sink* output, std::size_t step);

  /// At least half a step of the input, unless it has ended.
  cudec::const_byte_span peek();

  /// More of the input than `so_far`, which was too little and is not the end.
  cudec::const_byte_span peek_further(cudec::const_byte_span so_far);

  /// Decodes and writes whole streams of the format, in order.
  void emit(decoder::inputs pieces, const observer& observe = {});

  /// The same, with the pieces' sizes at hand.
  void emit(decoder::inputs pieces, std::span<const cudec::result> sizes,
            const observer& observe = {});

  [[nodiscard]] std::uint64_t decoded_bytes() const { return decoded_bytes_; }

  source& input;
  decoder& codec;
  const cudec::const_byte_span dictionary;
  const std::size_t step_bytes;

 private:
  sink* output_;
  buffer decoded_;
  std::uint64_t decoded_bytes_ = 0;
  progress progress_;
};

} // namespace tool
