// Starts a wave's inputs on their way to the GPU. Pageable ones pass through pinned memory, which
// several threads fill.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/streaming/thread_pool.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <cudec/detail/streaming/waves.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

/// `Stream` is as `owned_stream`.
template <class Stream>
class uploader {
 public:
  uploader(const request& batch, const wave& chunks, const wave_memory& memory, thread_pool& pool,
           const Stream& stream) noexcept
      : batch_{batch},
        wave_{chunks},
        memory_{memory},
        pool_{pool},
        stream_{stream},
        staged_{pool, fill_staged{this}} {}
  uploader(const uploader&) = delete;
  uploader& operator=(const uploader&) = delete;

  /// From pinned memory.
  void copy(void* to, const void* from, std::size_t size) noexcept {
    steps_.report(stream_.upload(to, from, size));
  }

  /// Fills the place that a small input's descriptor gives it in the staging buffer.
  void stage(std::size_t index, std::size_t size) noexcept { staged_.add(index, size); }

  /// A large input passes through the bounce buffer: one half fills while the other uploads.
  void bounce(void* to, chunk<const void> input) noexcept {
    const std::size_t half = wave_.bounce_bytes() / 2;
    for (std::size_t at = 0; at < input.size;) {
      const std::size_t size = min(input.size - at, half - filled_);
      std::uint8_t* const place = memory_.bounce + turns_ % 2 * half + filled_;
      for (std::size_t done = 0; done < size; done += tuning::task_bytes) {
        pool_.add([&batch = batch_, input, offset = at + done, into = place + done,
                   bytes = min(size - done, tuning::task_bytes)] {
          batch.fetch(input.data, offset, into, bytes);
        });
      }
      pieces_[piece_count_++] = {static_cast<std::uint8_t*>(to) + at, place, size};
      at += size;
      filled_ += size;
      if (filled_ == half) send_half();
    }
  }

  /// All inputs are then staged, or on the stream.
  [[nodiscard]] status finish() noexcept {
    staged_.join();
    if (filled_ != 0) send_half();
    return steps_.outcome();
  }

 private:
  struct fill_staged {
    const uploader* owner;

    void operator()(std::size_t index) const noexcept {
      const transfer_descriptor& own = owner->memory_.descriptors[index - owner->wave_.first];
      const std::size_t at = address_of(own.source) - address_of(owner->memory_.staging);
      if (at >= owner->wave_.staged_bytes) return;
      owner->batch_.fetch(owner->batch_.inputs[index].data, 0, owner->memory_.staging + at,
                          own.input_bytes);
    }
  };

  struct piece {
    std::uint8_t* to;
    const std::uint8_t* from;
    std::size_t size;
  };

  void send_half() noexcept {
    pool_.join();
    // The other half is next, and must have left.
    if (turns_ != 0 && wave_.large_input_bytes > wave_.bounce_bytes())
      steps_.report(stream_.wait());
    for (std::size_t i = 0; i < piece_count_; ++i)
      copy(pieces_[i].to, pieces_[i].from, pieces_[i].size);
    piece_count_ = filled_ = 0;
    ++turns_;
  }

  const request& batch_;
  wave wave_;
  wave_memory memory_;
  thread_pool& pool_;
  const Stream& stream_;
  range_tasks<fill_staged> staged_;
  first_failure steps_;
  piece pieces_[tuning::most_bounce_bytes / 2 / tuning::lone_copy_bytes + 2];
  std::size_t piece_count_ = 0;
  std::size_t filled_ = 0;
  std::size_t turns_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming
