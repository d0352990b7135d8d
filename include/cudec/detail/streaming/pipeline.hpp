// Deals waves to lanes, so that one uploads while others decode and download, and keeps the lanes'
// buffers within the budget. In plain C++ it is only declared.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/resources.hpp>
#include <cudec/detail/arch/runtime.hpp>
#include <cudec/detail/streaming/lane.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <cudec/detail/streaming/waves.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

template <std::uint32_t Team>
class pipeline;

#ifdef CUDEC_DETAIL_GPU_COMPILER

template <std::uint32_t Team>
class pipeline {
  using lane = streaming::lane<Team>;

 public:
  /// Nothing is in flight when it returns, whatever the status.
  [[nodiscard]] status run(const request& batch) noexcept {
    first_failure steps;
    steps.report(attach());
    thread_pool pool{batch.host_threads};
    std::size_t turn = 0;
    for (wave next = next_wave(batch, 0); next.shape.chunks != 0 && steps.ok();
         next = next_wave(batch, next.end())) {
      turn = lane_for(next, turn, batch.budget);
      lane& own = lanes_[turn];
      steps.report(own.deliver(batch, pool));
      if (steps.ok()) steps.report(make_room(batch, next, own, pool));
      if (steps.ok()) steps.report(own.start(batch, next, uploads_, pool));
      turn = (turn + 1) % tuning::stream_lanes;
    }
    for (std::size_t i = 0; i < tuning::stream_lanes && steps.ok(); ++i) {
      steps.report(lanes_[(turn + i) % tuning::stream_lanes].deliver(batch, pool));
    }
    steps.report(uploads_.wait());
    for (lane& each : lanes_) steps.report(each.drain());
    return steps.outcome();
  }

  [[nodiscard]] std::size_t device_bytes() const noexcept {
    std::size_t bytes = 0;
    for (const lane& each : lanes_) bytes += each.device_bytes();
    return bytes;
  }

 private:
  /// Starts afresh if the current device is not that of the last call.
  status attach() noexcept {
    int device = 0;
    const status found = current_device(device);
    if (found != status::ok || (uploads_.is_open() && device == device_)) return found;
    *this = pipeline{};
    device_ = device;
    return uploads_.open(true);
  }

  /// The lane whose `turn` it is, unless it could grow only at the cost of one that is large
  /// enough.
  [[nodiscard]] std::size_t lane_for(const wave& next, std::size_t turn,
                                     std::size_t budget) const noexcept {
    if (next.device_bytes() <= budget - (device_bytes() - lanes_[turn].device_bytes())) return turn;
    for (std::size_t i = 1; i < tuning::stream_lanes; ++i) {
      const std::size_t other = (turn + i) % tuning::stream_lanes;
      if (lanes_[other].device_bytes() >= next.device_bytes()) return other;
    }
    return turn;
  }

  /// A lane's pinned buffer is no larger than its other, so the budget bounds both.
  status make_room(const request& batch, const wave& next, lane& own, thread_pool& pool) noexcept {
    if (own.device_bytes() >= next.device_bytes() && own.pinned_bytes() >= next.pinned_bytes()) {
      return status::ok;
    }
    // With some to spare, so that waves of about one size do not each allocate.
    const auto ample = [](std::size_t needed, std::size_t held, std::size_t limit) {
      return max(max(needed, held), min(saturating_add(needed, needed / 4), limit));
    };
    const std::size_t device =
        ample(next.device_bytes(), own.device_bytes(), batch.budget / tuning::stream_lanes);
    const std::size_t pinned = ample(next.pinned_bytes(), own.pinned_bytes(), device);

    first_failure steps;
    steps.report(own.drain());
    own.release();
    const auto evict = [&](lane& other) {
      steps.report(other.deliver(batch, pool));
      steps.report(other.drain());
      other.release();
    };
    for (lane& other : lanes_) {
      if (device > batch.budget - device_bytes()) evict(other);
    }
    if (!steps.ok()) return steps.outcome();
    const status reserved = own.reserve(device, pinned);
    if (reserved != status::out_of_memory) return reserved;

    // The machine has less than the budget, but perhaps enough for this wave alone.
    take_last_error();
    for (lane& other : lanes_) evict(other);
    return steps.ok() ? own.reserve(next.device_bytes(), next.pinned_bytes()) : steps.outcome();
  }

  int device_ = 0;
  owned_stream uploads_;
  lane lanes_[tuning::stream_lanes];
};

#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming
