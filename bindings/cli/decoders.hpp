// One format's decoder, on the host or the GPU, chosen at run time.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codec.hpp"

namespace tool {

class decoder {
 public:
  using inputs = std::span<const cudec::const_byte_span>;
  using outputs = std::span<const cudec::byte_span>;

  /// It takes about `memory` bytes at most. On the GPU, its members may throw `gpu_failure`.
  decoder(const std::string& description, bool on_host, std::size_t memory);

  void use_dictionary(cudec::const_byte_span dictionary);

  std::vector<cudec::result> sizes(inputs from);

  /// The memory that one piece takes to decode.
  [[nodiscard]] std::uint64_t memory_for(std::uint64_t encoded, std::uint64_t decoded) const;

  /// Each input must fill its output.
  std::vector<cudec::result> decode(inputs from, outputs to);

  /// Fills the front of a span, and returns how much of it, or 0 at the end.
  using reader = std::function<std::size_t(cudec::byte_span)>;

  /// Where a stream has ended, or broken a rule.
  struct ending {
    cudec::cause cause;
    std::uint64_t consumed;
    bool is_at_zero;
  };

  /// Has `take` each step of one stream. Unless it `downloads`, they may be in the GPU's memory.
  ending in_steps(const reader& read, bool downloads,
                  const std::function<void(cudec::const_byte_span)>& take);

 private:
  /// With no outputs, it is a size query.
  std::vector<cudec::result> run(inputs from, outputs to, std::size_t max_chunk_bytes);

  std::string description_;
  std::size_t memory_;
  codec codec_;
  std::unique_ptr<cudec_stream_ctx, void (*)(cudec_stream_ctx*)> gpu_{nullptr,
                                                                      cudec_stream_ctx_destroy};
};

} // namespace tool
