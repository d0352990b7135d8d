// Where a batch runs.
#pragma once

#include <cudec/core/config.hpp>

struct CUstream_st; // `cudaStream_t` points to it; naming it here needs no CUDA header

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A CUDA stream that is not owned. Converts from `cudaStream_t` and from `cuda::stream_ref`.
class stream_ref {
 public:
  constexpr stream_ref(CUstream_st* stream) noexcept : stream_{stream} {}

  template <class Stream>
    requires requires(const Stream& stream) {
      { stream.get() } -> std::same_as<CUstream_st*>;
    }
  constexpr stream_ref(const Stream& stream) noexcept : stream_{stream.get()} {}

  [[nodiscard]] constexpr CUstream_st* get() const noexcept { return stream_; }

 private:
  CUstream_st* stream_;
};

struct on_host_t {
  explicit on_host_t() = default;
};

/// In place of a stream: run the batch on the calling CPU thread, over host memory.
inline constexpr on_host_t on_host{};

} // namespace cudec::inline CUDEC_DETAIL_ABI
