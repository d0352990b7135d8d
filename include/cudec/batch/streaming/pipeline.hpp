// Deals waves to lanes, so that one uploads while others decode and download, and keeps the lanes'
// buffers within the budget. In plain C++ it is only declared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/streaming/lane.hpp>
#include <cudec/batch/streaming/waves.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>

namespace cudec::detail::streaming {

template <std::uint32_t Team>
class pipeline;

#ifdef __CUDACC__

template <std::uint32_t Team>
class pipeline {
  using lane = streaming::lane<Team>;

 public:
  /// Nothing is in flight when it returns, whatever the status.
  [[nodiscard]] status run(const request& batch) noexcept {
    first_failure check;
    check(attach());
    std::size_t turn = 0;
    for (wave next = next_wave(batch, 0); next.shape.chunks != 0 && check.ok();
         next = next_wave(batch, next.end())) {
      turn = lane_for(next, turn, batch.budget);
      lane& own = lanes_[turn];
      check(own.deliver(batch));
      if (check.ok()) check(make_room(batch, next, own));
      if (check.ok()) check(own.start(batch, next, uploads_.get()));
      turn = (turn + 1) % tuning::stream_lanes;
    }
    for (std::size_t i = 0; i < tuning::stream_lanes && check.ok(); ++i) {
      check(lanes_[(turn + i) % tuning::stream_lanes].deliver(batch));
    }
    if (uploads_ != nullptr) check(cudaStreamSynchronize(uploads_.get()));
    for (lane& each : lanes_) check(each.drain());
    return check.outcome;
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
    first_failure check;
    check(cudaGetDevice(&device));
    if (!check.ok() || (uploads_ != nullptr && device == device_)) return check.outcome;
    *this = pipeline{};
    device_ = device;
    int highest = 0;
    cudaStream_t stream = nullptr;
    check(cudaDeviceGetStreamPriorityRange(nullptr, &highest));
    if (check.ok()) check(cudaStreamCreateWithPriority(&stream, cudaStreamDefault, highest));
    uploads_.reset(stream);
    return check.outcome;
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
  status make_room(const request& batch, const wave& next, lane& own) noexcept {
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

    first_failure check;
    check(own.drain());
    own.release();
    const auto evict = [&](lane& other) {
      check(other.deliver(batch));
      check(other.drain());
      other.release();
    };
    for (lane& other : lanes_) {
      if (device > batch.budget - device_bytes()) evict(other);
    }
    if (!check.ok()) return check.outcome;
    const status reserved = own.reserve(device, pinned);
    if (reserved != status::out_of_memory) return reserved;

    // The machine has less than the budget, but perhaps enough for this wave alone.
    static_cast<void>(cudaGetLastError());
    for (lane& other : lanes_) evict(other);
    return check.ok() ? own.reserve(next.device_bytes(), next.pinned_bytes()) : check.outcome;
  }

  int device_ = 0;
  owned_stream uploads_;
  lane lanes_[tuning::stream_lanes];
};

#endif

} // namespace cudec::detail::streaming
