// Where a call that makes Arrow arrays has its memory: on the host, or on a stream's GPU.
#pragma once

#include <cstring>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/protobuf/arrow.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::arrow {

struct host_place {
  /// After a failure, the other members do nothing.
  [[nodiscard]] static status outcome() noexcept { return status::ok; }

  /// `from` is free again on return.
  static void upload(void* to, const void* from, std::size_t bytes) noexcept {
    if (bytes != 0) std::memcpy(to, from, bytes);
  }

  /// Waits for all work so far.
  static void download(void* to, const void* from, std::size_t bytes) noexcept {
    upload(to, from, bytes);
  }

  static void wait() noexcept {}

  static void clear(void* memory, std::size_t bytes, std::uint8_t value = 0) noexcept {
    std::memset(memory, value, bytes);
  }

  [[nodiscard]] static ArrowDeviceArray locate(const ArrowArray& array) noexcept {
    return {array, -1, ARROW_DEVICE_CPU, nullptr, {}};
  }
};

#ifdef CUDEC_DETAIL_GPU_COMPILER

/// As `host_place`.
class gpu_place : public stream_executor {
 public:
  explicit gpu_place(stream_ref stream) noexcept : stream_executor{stream} {
    report(current_device(device_));
  }

  void upload(void* to, const void* from, std::size_t bytes) noexcept { copy(to, from, bytes); }

  void download(void* to, const void* from, std::size_t bytes) noexcept {
    copy(to, from, bytes);
    wait();
  }

  /// The stream has been waited for, so there is no event.
  [[nodiscard]] ArrowDeviceArray locate(const ArrowArray& array) const noexcept {
    return {array, device_, backend::arrow_device_type, nullptr, {}};
  }

 private:
  int device_ = 0;
};

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::arrow
