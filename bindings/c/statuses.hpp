// The C library's statuses, whose numbers differ from those of `cudec::status` above 4.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// Which of the header's two sets of calls is answering.
enum class dialect : std::uint8_t { any_format, one_format };

CUDEC_HOST_DEVICE constexpr cudec_status translate(status value, dialect calls) noexcept {
  if (value == status::unsupported) return CUDEC_ERR_UNSUPPORTED;
  if (value != status::out_of_memory) return static_cast<cudec_status>(value);
  return calls == dialect::any_format ? CUDEC_ERR_OUT_OF_MEMORY : CUDEC_ERR_CUDA;
}

/// Makes a `result` read as a `cudec_result` or a `cudec_chunk_result`.
CUDEC_HOST_DEVICE constexpr void translate(result& outcome, dialect calls) noexcept {
  // The calls for one format take no dictionary, so none of their arguments is at fault.
  if (calls == dialect::one_format && outcome.cause == cause::missing_dictionary) {
    outcome.status = status::unsupported;
  }
  outcome.status = static_cast<status>(translate(outcome.status, calls));
  if (calls == dialect::one_format) outcome.cause = cause::none;
}

static_assert(sizeof(cudec_result) == sizeof(result) &&
              offsetof(cudec_result, bytes) == offsetof(result, bytes));
static_assert(sizeof(cudec_chunk_result) == sizeof(result) &&
              offsetof(cudec_chunk_result, bytes_written) == offsetof(result, bytes));

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
