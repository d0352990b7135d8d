// Where a batch runs.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A stream that is not owned. Converts from `cudaStream_t` or `hipStream_t`, and from
/// `cuda::stream_ref`.
class stream_ref {
 public:
  constexpr stream_ref(CUDEC_DETAIL_STREAM* stream) noexcept : stream_{stream} {}

  template <class Stream>
    requires requires(const Stream& stream) {
      { stream.get() } -> std::same_as<CUDEC_DETAIL_STREAM*>;
    }
  constexpr stream_ref(const Stream& stream) noexcept : stream_{stream.get()} {}

  [[nodiscard]] constexpr CUDEC_DETAIL_STREAM* get() const noexcept { return stream_; }

 private:
  CUDEC_DETAIL_STREAM* stream_;
};

struct on_host_t {
  explicit on_host_t() = default;
};

/// In place of a stream: run the batch on the calling CPU thread, over host memory.
inline constexpr on_host_t on_host{};

} // namespace cudec::inline CUDEC_DETAIL_ABI
