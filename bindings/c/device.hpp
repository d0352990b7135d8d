// What the C library itself does on the GPU, for its files in plain C++.
#pragma once

#include <cudec.h>

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "stage.hpp"
#include "statuses.hpp"

namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api {

/// The text of the runtime's last error, which it then forgets.
const char* take_cuda_error() noexcept;

/// `translate` for each result, on a stream or `CUDEC_ON_HOST`.
status translate_all(result* results, std::size_t count, dialect calls,
                     cudec_stream_t stream) noexcept;

/// Has `run(choice, its batch)` take the chunks of `batch`, which is on a stream, that have each
/// choice below `count`.
status run_choices(const call& batch, const std::uint32_t* choices, std::uint32_t count,
                   const std::function<status(std::uint32_t, const call&)>& run);

/// A dictionary, with a copy on each device that has needed it.
class shared_dictionary {
 public:
  explicit shared_dictionary(const_byte_span bytes)
      : bytes_(bytes.data(), bytes.data() + bytes.size()) {}

  /// On the current device, or for `CUDEC_ON_HOST`. Making a copy waits for the stream, and throws
  /// if it fails.
  [[nodiscard]] const_byte_span where(cudec_stream_t stream) const;

 private:
  std::vector<std::uint8_t> bytes_;
  mutable std::mutex lock_;
  mutable std::map<int, std::shared_ptr<std::uint8_t>> copies_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::c_api
