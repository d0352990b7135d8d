// The conformance suite's tasks in device memory, each buffer in an allocation of its own.
#pragma once

#include <vector>

#include "conformance/subject.hpp"
#include "gpu/device_memory.cuh"

namespace test {

class device_tasks {
 public:
  device_tasks(const std::vector<task>& tasks, const bytes& history, std::size_t scratch_bytes = 0);

  /// Waits for the GPU.
  [[nodiscard]] std::vector<outcome> outcomes() const;

  cudec::const_byte_span dictionary;

  // One of each per task.
  const cudec::const_byte_span* inputs;
  const cudec::byte_span* outputs;
  const cudec::byte_span* scratch; ///< Uninitialised.
  cudec::result* decoded;
  cudec::result* sized;

 private:
  const std::vector<task>& tasks_;
  device_memory memory_;
  std::vector<cudec::byte_span> guarded_; // the outputs, with the bytes around them
};

/// Every format in a user's kernel, on each kind of group.
std::vector<subject> in_kernel_subjects();

} // namespace test
