// What the C library's calls on host memory keep between them.
#pragma once

#include <cudec.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "byte_formats.hpp"
#include "statuses.hpp"

/// These calls state no budget, so they take a chunk of any size. Waves are bounded all the same.
struct cudec_stream_ctx {
  cudec::stream_decoder<cudec::lz4_block> blocks{{}, {.memory_budget = SIZE_MAX}};
  cudec::stream_decoder<cudec::gdeflate> tiles{{}, {.memory_budget = SIZE_MAX, .exact = true}};
  bool has_fault = false;

  /// Has `decode(results)` run a batch of `count`, and returns the call's status or else that of
  /// the first chunk that failed.
  template <class Decode>
  cudec_status run(cudec_chunk_result* results, std::size_t count, Decode decode) {
    using cudec::status;
    using namespace cudec::detail::c_api;
    auto* const array = reinterpret_cast<cudec::result*>(results);
    const status ran = has_fault ? status::cuda_error : decode(array);
    if (ran == status::invalid_argument) return CUDEC_ERR_INVALID_ARGUMENT;
    if (ran != status::ok) {
      has_fault = ran == status::cuda_error;
      std::fill_n(array, count, cudec::result{status::cuda_error, cudec::cause::none, 0});
      return CUDEC_ERR_CUDA;
    }
    cudec_status first = CUDEC_OK;
    std::for_each_n(array, count, [&](cudec::result& outcome) {
      translate(outcome, dialect::one_format);
      if (first == CUDEC_OK) first = static_cast<cudec_status>(outcome.status);
    });
    return first;
  }
};
