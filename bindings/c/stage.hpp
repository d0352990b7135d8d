// A codec or a chain whose type is known only at run time.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cudec/batch/options.hpp>
#include <cudec/batch/steps.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <functional>
#include <memory>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// Each goes to the stages that have such a member.
struct stage_settings {
  const_byte_span dictionary; ///< Where the call runs. Encoding uses any.
  bool verify_checksum = true;
  bool write_checksum = false;
  int level = 0;
};

/// One batch call.
struct call {
  operation op;
  any_inputs inputs;
  any_outputs outputs;
  result* results;
  batch_options options;
  stage_settings settings;
  cudec_stream_t stream; ///< Or `CUDEC_ON_HOST`.
};

/// C says 0 for the default.
constexpr std::size_t max_chunk_or_default(std::size_t bytes) noexcept {
  return bytes != 0 ? bytes : batch_options{}.max_chunk_bytes;
}

class stage {
 public:
  virtual ~stage() = default;

  [[nodiscard]] virtual status run(const call& batch) const noexcept = 0;
  [[nodiscard]] virtual std::size_t workspace_bytes(
      operation op, const batch_shape& shape, const stage_settings& settings) const noexcept = 0;
  [[nodiscard]] virtual std::size_t max_encoded_bytes(std::size_t bytes) const noexcept = 0;

  /// What gives each step of one stream, or nothing if it cannot take one in steps. The settings'
  /// dictionary is on the host.
  [[nodiscard]] virtual std::function<step()> in_steps(const stage_settings& settings,
                                                       const byte_source& source,
                                                       const stepwise_options& options,
                                                       cudec_stream_t stream) const = 0;

  bool encodes = false;
  bool takes_dictionary = false;
  bool takes_level = false;
};

using shared_stage = std::shared_ptr<const stage>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
