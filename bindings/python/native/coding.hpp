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
                 std::span<const char> dictionary = {}, std::uint64_t flags = 0,
                 std::int64_t level = 0);

  [[nodiscard]] const cudec_codec* get() const { return handle_.get(); }

 private:
  std::unique_ptr<cudec_codec, void (*)(cudec_codec*)> handle_{nullptr, cudec_codec_destroy};
};

struct chosen_codec {
  const codec& alternatives;
  std::span<const std::uint32_t> choices = {};
};

struct results {
  std::vector<cudec_result> each; ///< Empty if a decode has filled all its outputs.
  std::vector<std::size_t> failures;
  std::size_t bytes;
};

/// New memory for chunks of these sizes, each on a multiple of 16.
batch allocate_chunks(call& work, const std::vector<std::size_t>& sizes);

/// From anywhere, to where the call runs.
void copy_chunks(call& work, const batch& from, const batch& to);

/// Spares later calls the upload of a long batch's arrays. Each that shares the batch calls it
/// first.
void keep_arrays_on_gpu(call& work, batch& chunks);

/// The same chunks where the call runs.
batch fetch(call& work, const batch& inputs);

results decode(call& work, chosen_codec with, const batch& inputs, const batch& outputs,
               bool exact);

// The inputs of these two have been fetched.
results measure(call& work, chosen_codec with, const batch& inputs, std::size_t max_chunk_bytes);

/// The streams lie end to end.
std::pair<memory, results> encode(call& work, chosen_codec with, const batch& inputs);

} // namespace native
