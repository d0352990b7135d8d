// What the C library's calls on host memory keep between them.
#pragma once

#include <cudec.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cudec/detail/streaming/pipeline.hpp>
#include <cudec/detail/streaming/waves.hpp>
#include <memory>

#include "stage.hpp"
#include "statuses.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

using input_view = streaming::host_view<const void>;
using output_view = streaming::host_view<void>;

/// A batch in host memory.
struct streamed_call {
  const stage* codec;
  stage_settings settings;
  input_view inputs;
  output_view outputs;
  result* results;
  std::size_t count;
  streaming::destination to;
  bool exact = false;
  cudec_reader read = nullptr;
  void* read_context = nullptr;
};

/// Throws a `refusal` unless it is one.
streaming::destination destination_of(cudec_mem_space space);

/// Gives the results C's statuses. Returns `ran` unless that is `CUDEC_OK`, and else the status of
/// the first chunk that failed.
inline cudec_status first_status(cudec_status ran, result* results, std::size_t count) {
  if (ran == CUDEC_ERR_INVALID_ARGUMENT) return ran;
  if (ran != CUDEC_OK) {
    std::fill_n(results, count, result{status::cuda_error, cause::none, 0});
    return CUDEC_ERR_CUDA;
  }
  std::for_each_n(results, count, [&](result& outcome) {
    translate(outcome, dialect::one_format);
    if (ran == CUDEC_OK) ran = static_cast<cudec_status>(outcome.status);
  });
  return ran;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api

struct cudec_stream_ctx {
  /// With no budget it takes a chunk of any size. Waves are bounded all the same.
  explicit cudec_stream_ctx(std::size_t budget = SIZE_MAX) noexcept;
  ~cudec_stream_ctx();

  /// Throws a `refusal`.
  void run(const cudec::detail::c_api::streamed_call& batch);

 private:
  std::size_t budget_;
  bool has_fault_ = false;
  std::unique_ptr<cudec::detail::streaming::pipeline<cudec::detail::tuning::transfer_team>>
      pipeline_;
};
