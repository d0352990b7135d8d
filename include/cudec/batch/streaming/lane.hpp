// The stream and the buffers that one wave at a time goes through. Empty in plain C++.
#pragma once

#ifdef __CUDACC__

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cudec/batch/any_chunks.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/streaming/pinned.hpp>
#include <cudec/batch/streaming/tickets.hpp>
#include <cudec/batch/streaming/transfer.hpp>
#include <cudec/batch/streaming/waves.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/result.hpp>
#include <memory>
#include <utility>

namespace cudec::detail::streaming {

template <auto Release>
struct released_by {
  void operator()(auto* handle) const noexcept { Release(handle); }
};

using owned_stream = std::unique_ptr<CUstream_st, released_by<cudaStreamDestroy>>;
using owned_event = std::unique_ptr<CUevent_st, released_by<cudaEventDestroy>>;

/// Keeps the first failure of several runtime calls.
struct first_failure {
  status outcome = status::ok;

  void operator()(status next) noexcept { outcome = outcome == status::ok ? next : outcome; }
  void operator()(cudaError_t next) noexcept { (*this)(status_of(next)); }
  [[nodiscard]] bool ok() const noexcept { return outcome == status::ok; }
};

/// `Team` threads carry a small chunk. As a template, it adds no kernel to a file that never
/// streams.
template <std::uint32_t Team>
class lane {
 public:
  [[nodiscard]] std::size_t device_bytes() const noexcept { return device_bytes_; }
  [[nodiscard]] std::size_t pinned_bytes() const noexcept { return pinned_bytes_; }

  /// The lane must be idle.
  void release() noexcept {
    device_.reset();
    pinned_.reset();
    device_bytes_ = pinned_bytes_ = 0;
  }

  /// Replaces the buffers. The lane must be idle.
  [[nodiscard]] status reserve(std::size_t device_bytes, std::size_t pinned_bytes) noexcept {
    release();
    first_failure check;
    if (event_ == nullptr) {
      cudaStream_t stream = nullptr;
      cudaEvent_t event = nullptr;
      check(cudaStreamCreate(&stream));
      stream_.reset(stream);
      if (check.ok()) check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
      event_.reset(event);
    }
    std::uint8_t* device = nullptr;
    std::uint8_t* pinned = nullptr;
    if (check.ok()) check(cudaMalloc(&device, device_bytes));
    if (check.ok()) check(cudaMallocHost(&pinned, pinned_bytes));
    device_.reset(device);
    pinned_.reset(pinned);
    device_bytes_ = device_bytes;
    pinned_bytes_ = pinned_bytes;
    if (!check.ok()) release();
    return check.outcome;
  }

  /// Starts a wave that fits, after `deliver`. Its input goes by `uploads`, behind earlier waves'.
  [[nodiscard]] status start(const request& batch, const wave& next,
                             cudaStream_t uploads) noexcept {
    const std::size_t count = next.shape.chunks;
    wave_ = next;
    first_failure check;
    const auto follow = [&](cudaStream_t earlier, cudaStream_t later) {
      check(cudaEventRecord(event_.get(), earlier));
      check(cudaStreamWaitEvent(later, event_.get()));
    };
    if (std::exchange(is_copying_, false)) follow(stream_.get(), uploads);
    const auto copy = [&](void* to, const void* from, std::size_t size) {
      check(cudaMemcpyAsync(to, from, size, cudaMemcpyHostToDevice, uploads));
    };
    const wave_memory memory{tickets(), device_.get() + count * wave::array_bytes,
                             reinterpret_cast<std::uint8_t*>(tickets() + count)};
    const bool carries = ticket_writer{next, memory, pinned_finder{}, copy}.write(batch);

    auto* const decoded = reinterpret_cast<result*>(device_.get());
    auto* const words = reinterpret_cast<std::size_t*>(decoded + count);
    const device_arrays arrays{decoded, reinterpret_cast<const void**>(words), words + count,
                               reinterpret_cast<void**>(words + 2 * count), words + 3 * count};
    // If the kernel only fills the arrays, the next wave's copies need not wait for it.
    auto* const carrier = carries ? uploads : stream_.get();
    if (check.ok()) check(transfer(upload_wave<Team>, carrier, arrays));
    follow(uploads, stream_.get());
    if (!check.ok()) return check.outcome;

    const any_outputs outputs = chunks(arrays.outputs, arrays.capacities, count);
    const batch_options options{
        {device_.get() + next.device_bytes() - next.workspace_bytes, next.workspace_bytes},
        next.shape.max_chunk_bytes,
        batch.exact};
    check(batch.launch(batch.decoder, chunks(arrays.inputs, arrays.input_sizes, count),
                       batch.to == destination::nowhere ? nullptr : &outputs, decoded, options,
                       stream_.get()));
    if (check.ok() && batch.to == destination::host) {
      check(transfer(download_wave<Team>, stream_.get(), decoded));
    }
    check(cudaMemcpyAsync(results(), decoded, count * sizeof(result), cudaMemcpyDeviceToHost,
                          stream_.get()));
    return check.outcome;
  }

  /// Waits for the wave, if any, and hands over its results. Large outputs may still be on their
  /// way.
  [[nodiscard]] status deliver(const request& batch) noexcept {
    if (wave_.shape.chunks == 0) return status::ok;
    first_failure check;
    check(cudaStreamSynchronize(stream_.get()));
    for (std::size_t i = 0; i < wave_.shape.chunks && check.ok(); ++i) {
      const std::size_t size = (batch.results[wave_.first + i] = results()[i]).bytes;
      if (batch.to != destination::host || size == 0) continue;
      const ticket& own = tickets()[i];
      void* const output = batch.outputs[wave_.first + i].data;
      if (own.target == nullptr) {
        is_copying_ = true;
        check(cudaMemcpyAsync(output, own.output, size, cudaMemcpyDeviceToHost, stream_.get()));
      } else if (address_of(own.target) - address_of(pinned_.get()) < pinned_bytes_) {
        std::memcpy(output, own.target, size);
      }
    }
    wave_ = {};
    return check.outcome;
  }

  /// Waits until the lane is idle. A wave that was not delivered is dropped.
  [[nodiscard]] status drain() noexcept {
    wave_ = {};
    is_copying_ = false;
    return stream_ == nullptr ? status::ok : status_of(cudaStreamSynchronize(stream_.get()));
  }

 private:
  [[nodiscard]] result* results() const noexcept {
    return reinterpret_cast<result*>(pinned_.get());
  }
  [[nodiscard]] ticket* tickets() const noexcept {
    return reinterpret_cast<ticket*>(results() + wave_.shape.chunks);
  }

  template <class Kernel, class Argument>
  status transfer(Kernel kernel, cudaStream_t stream, const Argument& argument) const noexcept {
    call context{{}, stream};
    context.launch(kernel, {tuning::transfer_blocks, tuning::transfer_threads, 0}, tickets(),
                   wave_.shape.chunks, argument);
    return context.outcome();
  }

  owned_stream stream_;
  owned_event event_;
  std::unique_ptr<std::uint8_t, released_by<cudaFree>> device_;     // arrays, chunks, workspace
  std::unique_ptr<std::uint8_t, released_by<cudaFreeHost>> pinned_; // results, tickets, chunks
  std::size_t device_bytes_ = 0;
  std::size_t pinned_bytes_ = 0;
  wave wave_;               // in flight
  bool is_copying_ = false; // out of `device_`, for a wave that was delivered
};

} // namespace cudec::detail::streaming

#endif
