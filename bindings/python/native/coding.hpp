// Batches through the C library, from wherever their inputs lie. Each function waits for its work.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "call.hpp"
#include "memory.hpp"

namespace native {

/// With several descriptions, a batch has a choice for each chunk.
class codec {
 public:
  explicit codec(const std::vector<std::string>& descriptions,
                 std::span<const char> dictionary = {}, std::uint64_t flags = 0);

  [[nodiscard]] const cudec_codec* get() const { return handle_.get(); }

 private:
  std::unique_ptr<cudec_codec, void (*)(cudec_codec*)> handle_{nullptr, cudec_codec_destroy};
};

struct chosen_codec {
  const codec& alternatives;
  std::span<const std::uint32_t> choices = {};
};

using results = std::vector<cudec_result>;

/// The same chunks where the call runs.
batch fetch(call& work, const batch& inputs);

results decode(call& work, chosen_codec with, const batch& inputs, const batch& outputs,
               bool exact);

// The inputs of these two have been fetched.
results measure(call& work, chosen_codec with, const batch& inputs, std::size_t max_chunk_bytes);

/// The streams lie end to end.
std::pair<memory, results> encode(call& work, chosen_codec with, const batch& inputs);

/// The descriptions that the chunks' magic numbers show, and each chunk's choice of them. A chunk
/// of no known format gets one that will refuse it. `name` is that of their file.
std::pair<std::vector<std::string>, std::vector<std::uint32_t>> recognize(call& work,
                                                                          const batch& inputs,
                                                                          const std::string& name);

} // namespace native
