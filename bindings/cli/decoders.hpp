// One format's decoder, on the host or the GPU, chosen at run time.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <memory>
#include <span>
#include <vector>

namespace tool {

class decoder {
 public:
  using inputs = std::span<const cudec::const_byte_span>;
  using outputs = std::span<const cudec::byte_span>;

  virtual ~decoder() = default;

  /// It must last until the next is given.
  virtual void use_dictionary(cudec::const_byte_span dictionary) = 0;

  virtual std::vector<cudec::result> sizes(inputs from) = 0;

  /// The memory that one piece takes to decode.
  [[nodiscard]] virtual std::uint64_t memory_for(std::uint64_t encoded,
                                                 std::uint64_t decoded) const = 0;

  /// Each input must fill its output.
  virtual std::vector<cudec::result> decode(inputs from, outputs to) = 0;
};

[[nodiscard]] bool takes_dictionary(cudec_format format);

std::unique_ptr<decoder> host_decoder(cudec_format format);

/// Takes at most `memory` bytes of the GPU's. Its members may throw `gpu_failure`.
std::unique_ptr<decoder> gpu_decoder(cudec_format format, std::size_t memory);

} // namespace tool
