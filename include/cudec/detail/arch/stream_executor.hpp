// The `executor` of a stream. Empty in plain C++.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/cuda/launch.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/hip/launch.hpp>
#include <cudec/detail/arch/runtime.hpp>

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class stream_executor : public first_failure {
 public:
  explicit stream_executor(stream_ref stream) noexcept : stream_{stream.get()} {}

  /// Of the current device. After a failure, they are those of a small one.
  [[nodiscard]] device_limits limits() noexcept {
    if (!has_limits_) {
      has_limits_ = true;
      int device = 0;
      if (ok()) report(current_device(device));
      if (ok()) check(backend::find_limits(device, limits_));
    }
    return limits_;
  }

  /// Null after a failure.
  [[nodiscard]] void* allocate(std::size_t bytes) noexcept {
    void* memory = nullptr;
    if (ok()) report(allocate_on(stream_, &memory, bytes));
    return ok() ? memory : nullptr;
  }

  /// For scratch that a call may well not use. It is no failure if memory is short.
  [[nodiscard]] void* try_to_allocate(std::size_t bytes) noexcept {
    if (!ok()) return nullptr;
    void* memory = nullptr;
    const status outcome = allocate_on(stream_, &memory, bytes, true);
    if (outcome == status::out_of_memory) take_last_error(); // or the caller would find it
    if (outcome != status::out_of_memory) report(outcome);
    return outcome == status::ok ? memory : nullptr;
  }

  void release(void* memory) const noexcept { free_on(stream_, memory); }

  /// Of the host's, which the stream can copy at full speed. Null after a failure.
  [[nodiscard]] void* allocate_pinned(std::size_t bytes) noexcept {
    void* memory = nullptr;
    if (ok()) check(backend::allocate_pinned(&memory, bytes));
    return ok() ? memory : nullptr;
  }

  static void release_pinned(void* memory) noexcept {
    static_cast<void>(backend::free_pinned(memory));
  }

  void clear(void* memory, std::size_t bytes, std::uint8_t value = 0) noexcept {
    if (ok()) check(CUDEC_DETAIL_API(MemsetAsync)(memory, value, bytes, stream_));
  }

  /// Either side may be the host's memory.
  void copy(void* to, const void* from, std::size_t bytes) noexcept {
    constexpr auto either_way = CUDEC_DETAIL_API(MemcpyDefault);
    if (ok()) check(CUDEC_DETAIL_API(MemcpyAsync)(to, from, bytes, either_way, stream_));
  }

  /// Returns once all work so far is done.
  void wait() noexcept {
    if (ok()) report(wait_for(stream_));
  }

  /// Waits for a counter. A graph that is being captured has none yet, and gives `otherwise`.
  [[nodiscard]] std::uint64_t read(const unsigned long long* counter,
                                   std::uint64_t otherwise) noexcept {
    constexpr auto none = CUDEC_DETAIL_API(StreamCaptureStatusNone);
    auto capture = none;
    if (ok()) check(CUDEC_DETAIL_API(StreamIsCapturing)(stream_, &capture));
    if (capture != none) return otherwise;
    copy(&otherwise, counter, sizeof(otherwise));
    wait();
    return otherwise;
  }

  template <kernel_body Body>
  void launch(const Body& body, std::size_t blocks, start when = start::in_turn) noexcept {
    if (blocks == 0) return;
    if (!backend::can_launch<Body>(blocks)) report(status::unsupported);
    if (ok()) check(backend::launch(body, static_cast<std::uint32_t>(blocks), when, stream_));
  }

 private:
  void check(api_error error) noexcept { report(status_of(error)); }

  CUDEC_DETAIL_API(Stream_t) stream_;
  device_limits limits_{1, 64 << 10, 64 << 10};
  bool has_limits_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
