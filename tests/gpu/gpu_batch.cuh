// The executor that makes one batch call of all its tasks.
#pragma once

#include <string>
#include <vector>

#include "conformance/operation.hpp"
#include "gpu/device_tasks.cuh"

namespace test {

template <std::uint32_t GroupSize>
struct gpu_batch {
  static std::string name() { return "a GPU batch with group_size " + std::to_string(GroupSize); }

  template <class Format, operation Op = operation::decode>
  static std::vector<outcome> run(const std::vector<task>& tasks, const bytes& dictionary) {
    device_tasks batch{tasks, dictionary};
    run_as_batch<Op>(codec_for<Format>(batch.dictionary, level_of(tasks)),
                     cudec::chunks(batch.inputs, tasks.size()),
                     cudec::chunks(batch.outputs, tasks.size()), batch.decoded, batch.sized,
                     {.max_chunk_bytes = max_chunk_bytes(tasks), .group_size = GroupSize},
                     cudaStream_t{});
    return batch.outcomes();
  }
};

} // namespace test
