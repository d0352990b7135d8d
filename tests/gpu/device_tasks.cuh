// The conformance suite's tasks in device memory, each buffer in an allocation of its own.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "conformance/host_executor.hpp"
#include "gpu/device.cuh"

namespace test {

class device_tasks {
 public:
  device_tasks(const std::vector<task>& tasks, const bytes& history)
      : tasks_{tasks}, decoded(tasks.size()), sized(tasks.size()) {
    dictionary = {upload(history, 3), history.size()};
    std::vector<cudec::const_byte_span> from;
    for (const task& each : tasks) {
      from.emplace_back(upload(each.input, each.input_skew), each.input.size());
      const bytes guarded(each.output_skew + each.capacity + guard_bytes(), untouched);
      to_.emplace_back(upload(guarded, 0) + each.output_skew, each.capacity);
    }
    inputs = from;
    outputs = to_;
  }

  /// Waits for the GPU.
  [[nodiscard]] std::vector<outcome> outcomes() const {
    const std::vector<cudec::result> results = download(decoded);
    const std::vector<cudec::result> sizes = download(sized);
    std::vector<outcome> all;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      const std::size_t skew = tasks_[i].output_skew;
      bytes guarded(skew + to_[i].size() + guard_bytes());
      check(
          cudaMemcpy(guarded.data(), to_[i].data() - skew, guarded.size(), cudaMemcpyDeviceToHost));
      outcome& each = all.emplace_back(
          make_outcome(results[i], sizes[i], view(guarded).subspan(skew, to_[i].size())));
      std::fill_n(guarded.data() + skew, to_[i].size(), untouched);
      each.stayed_inside = each.stayed_inside && guarded == bytes(guarded.size(), untouched);
    }
    return all;
  }

 private:
  /// After each output. compute-sanitizer does better with none: it also sees loads.
  static std::size_t guard_bytes() {
    return std::getenv("CUDEC_EXACT_ALLOCATIONS") != nullptr ? 0 : 64;
  }

  /// The `skew` bytes in front stay uninitialised, so that initcheck reports a load of them.
  std::uint8_t* upload(const bytes& content, std::size_t skew) {
    std::uint8_t* memory = nullptr;
    check(cudaMalloc(&memory, skew + content.size()));
    allocations_.emplace_back(memory, cudaFree);
    check(cudaMemcpy(memory + skew, content.data(), content.size(), cudaMemcpyHostToDevice));
    return memory + skew;
  }

  const std::vector<task>& tasks_;
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> allocations_;
  std::vector<cudec::byte_span> to_;

 public:
  cudec::const_byte_span dictionary;
  thrust::device_vector<cudec::const_byte_span> inputs;
  thrust::device_vector<cudec::byte_span> outputs;
  thrust::device_vector<cudec::result> decoded;
  thrust::device_vector<cudec::result> sized;
};

/// Every format in a user's kernel, on each kind of group.
std::vector<subject> in_kernel_subjects();

} // namespace test
