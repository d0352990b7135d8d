// What a `stepwise_decoder` is given, and what it gives.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <functional>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Copies the next bytes of the input to the front of a span, and returns their number, as POSIX's
/// `read` does: 0 at the end, and less after a failure. It must not throw.
using byte_source = std::function<std::ptrdiff_t(byte_span)>;

struct stepwise_options {
  /// The most memory that the decoder holds where it runs, and on a GPU also the most pinned
  /// memory.
  std::size_t memory_budget = std::size_t{4} << 30;

  /// Where a decoder on a stream leaves each step.
  memory_space output = memory_space::device;
};

/// Its spans last until the decoder's next call.
struct step {
  cudec::status status = status::ok;
  cudec::cause cause = cause::none;
  const_byte_span bytes = {};   ///< The next of the output. None at the end, and after a failure.
  std::size_t needed_bytes = 0; ///< With `over_budget`: a budget that is enough for this frame.
  std::uint64_t consumed = 0;   ///< Of the input, so far.
  const_byte_span unread = {};  ///< The input after that, as far as the source has given it.
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
