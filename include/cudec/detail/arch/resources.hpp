// Streams, events and memory that an object owns. Empty in plain C++.
#pragma once

#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/runtime.hpp>
#include <memory>

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <bool IsPinned>
struct free_memory {
  void operator()(void* memory) const noexcept {
    static_cast<void>(IsPinned ? backend::free_pinned(memory) : CUDEC_DETAIL_API(Free)(memory));
  }
};

struct destroy_handle {
  void operator()(CUDEC_DETAIL_API(Stream_t) stream) const noexcept {
    static_cast<void>(CUDEC_DETAIL_API(StreamDestroy)(stream));
  }
  void operator()(CUDEC_DETAIL_API(Event_t) event) const noexcept {
    static_cast<void>(CUDEC_DETAIL_API(EventDestroy)(event));
  }
};

template <class Handle>
using owned_handle = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_handle>;

/// A stream that is ordered with the default one.
class owned_stream {
 public:
  [[nodiscard]] bool is_open() const noexcept { return event_ != nullptr; }
  [[nodiscard]] stream_ref get() const noexcept { return stream_.get(); }

  /// An urgent one's kernels start before those that wait on other streams.
  [[nodiscard]] status open(bool is_urgent) noexcept {
    int least = 0;
    int priority = 0;
    CUDEC_DETAIL_API(Stream_t) stream = nullptr;
    CUDEC_DETAIL_API(Event_t) event = nullptr;
    status outcome =
        is_urgent ? status_of(CUDEC_DETAIL_API(DeviceGetStreamPriorityRange)(&least, &priority))
                  : status::ok;
    if (outcome == status::ok) {
      outcome = status_of(CUDEC_DETAIL_API(StreamCreateWithPriority)(
          &stream, CUDEC_DETAIL_API(StreamDefault), priority));
    }
    if (outcome == status::ok) {
      outcome = status_of(
          CUDEC_DETAIL_API(EventCreateWithFlags)(&event, CUDEC_DETAIL_API(EventDisableTiming)));
    }
    stream_.reset(stream);
    event_.reset(event);
    return outcome;
  }

  /// Holds its later work back until the work that is on `earlier` now is done.
  [[nodiscard]] status follow(const owned_stream& earlier) const noexcept {
    const status recorded =
        status_of(CUDEC_DETAIL_API(EventRecord)(event_.get(), earlier.stream_.get()));
    if (recorded != status::ok) return recorded;
    return status_of(CUDEC_DETAIL_API(StreamWaitEvent)(stream_.get(), event_.get(), 0));
  }

  [[nodiscard]] status upload(void* to, const void* from, std::size_t bytes) const noexcept {
    return status_of(CUDEC_DETAIL_API(MemcpyAsync)(
        to, from, bytes, CUDEC_DETAIL_API(MemcpyHostToDevice), stream_.get()));
  }

  [[nodiscard]] status download(void* to, const void* from, std::size_t bytes) const noexcept {
    return status_of(CUDEC_DETAIL_API(MemcpyAsync)(
        to, from, bytes, CUDEC_DETAIL_API(MemcpyDeviceToHost), stream_.get()));
  }

  [[nodiscard]] status wait() const noexcept { return is_open() ? wait_for(get()) : status::ok; }

 private:
  owned_handle<CUDEC_DETAIL_API(Stream_t)> stream_;
  owned_handle<CUDEC_DETAIL_API(Event_t)> event_;
};

using device_memory = std::unique_ptr<std::uint8_t, free_memory<false>>;
using pinned_memory = std::unique_ptr<std::uint8_t, free_memory<true>>;

template <class Memory>
[[nodiscard]] status allocate(Memory& memory, std::size_t bytes) noexcept {
  void* first = nullptr;
  const api_error error = std::same_as<Memory, pinned_memory>
                              ? backend::allocate_pinned(&first, bytes)
                              : CUDEC_DETAIL_API(Malloc)(&first, bytes);
  memory.reset(static_cast<std::uint8_t*>(first));
  return status_of(error);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
