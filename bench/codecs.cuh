// The codecs that the benchmark knows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "workload.cuh"

namespace bench {

struct settings {
  std::size_t runs;
  bool workspace;           ///< Whether cudec gets its scratch before the clock starts.
  std::uint32_t group_size; ///< As in `cudec::batch_options`.
  int level = 0;            ///< Of cudec's encoders.
};

struct cost {
  double seconds; ///< The median.
  std::size_t scratch_bytes;
};

/// Times one call over a workload, and checks all that it wrote.
using trial = cost (*)(workload& batch, const settings& how);

/// Times the encoding of a workload's input.
using encode_trial = cost (*)(const workload& batch, const settings& how, streams& out);

struct codec {
  std::string name;
  encoder encode;
  trial decode;
  trial decoded_sizes;
  trial peer_decode = nullptr;
  std::size_t peer_alignment = 1;         ///< That it needs of buffers.
  std::size_t max_chunk_bytes = SIZE_MAX; ///< That `encode` takes.
};

std::vector<codec> all_codecs();

/// nvCOMP's version, or that it is missing.
std::string describe_peer();

} // namespace bench
