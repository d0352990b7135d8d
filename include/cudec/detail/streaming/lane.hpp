// The stream and the buffers that one wave at a time goes through. Empty in plain C++.
#pragma once

#include <cstring>
#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/pinned.hpp>
#include <cudec/detail/arch/resources.hpp>
#include <cudec/detail/arch/stream_executor.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/sub_batch.hpp>
#include <cudec/detail/streaming/descriptors.hpp>
#include <cudec/detail/streaming/thread_pool.hpp>
#include <cudec/detail/streaming/transfer.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <cudec/detail/streaming/uploader.hpp>
#include <cudec/detail/streaming/waves.hpp>
#include <utility>

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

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
    first_failure steps;
    if (!stream_.is_open()) steps.report(stream_.open(false));
    if (steps.ok()) steps.report(allocate(device_, device_bytes));
    if (steps.ok()) steps.report(allocate(pinned_, pinned_bytes));
    device_bytes_ = device_bytes;
    pinned_bytes_ = pinned_bytes;
    if (!steps.ok()) release();
    return steps.outcome();
  }

  /// Starts a wave that fits, after `deliver`. Its input goes by `uploads`, behind earlier waves'.
  [[nodiscard]] status start(const request& batch, const wave& next, const owned_stream& uploads,
                             thread_pool& pool) noexcept {
    const std::size_t count = next.shape.chunks;
    wave_ = next;
    first_failure steps;
    if (std::exchange(is_copying_, false)) steps.report(uploads.follow(stream_));
    auto* const staging = reinterpret_cast<std::uint8_t*>(descriptors() + count);
    const wave_memory memory{descriptors(), device_.get() + count * wave::array_bytes, staging,
                             staging + next.staged_bytes};
    uploader<owned_stream> inputs{batch, next, memory, pool, uploads};
    const bool carries = descriptor_writer{next, memory, pinned_finder{}, inputs}.write(batch);
    steps.report(inputs.finish());

    auto* const decoded = reinterpret_cast<result*>(device_.get());
    auto* const words = reinterpret_cast<std::size_t*>(decoded + count);
    const sub_batch arrays{{reinterpret_cast<const void**>(words), words + count, count},
                           {reinterpret_cast<void**>(words + 2 * count), words + 3 * count, count},
                           decoded};
    // If the kernel only fills the arrays, the next wave's copies need not wait for it.
    if (steps.ok()) steps.report(transfer<true>(carries ? uploads : stream_, arrays));
    steps.report(stream_.follow(uploads));
    if (!steps.ok()) return steps.outcome();

    const any_outputs outputs = arrays.outputs.view();
    const batch_options options{
        {device_.get() + next.device_bytes() - next.workspace_bytes, next.workspace_bytes},
        next.shape.max_chunk_bytes,
        batch.exact};
    steps.report(batch.launch(batch.decoder, arrays.inputs.view(),
                              batch.to == destination::nowhere ? nullptr : &outputs, decoded,
                              options, stream_.get()));
    if (steps.ok() && batch.to == destination::host) {
      steps.report(transfer<false>(stream_, arrays));
    }
    steps.report(stream_.download(results(), decoded, count * sizeof(result)));
    return steps.outcome();
  }

  /// Waits for the wave, if any, and hands over its results. Large outputs may still be on their
  /// way.
  [[nodiscard]] status deliver(const request& batch, thread_pool& pool) noexcept {
    if (wave_.shape.chunks == 0) return status::ok;
    first_failure steps;
    steps.report(stream_.wait());
    const auto unstage = [this, &batch](std::size_t i) {
      if (!is_staged(descriptors()[i])) return;
      std::memcpy(batch.outputs[wave_.first + i].data, descriptors()[i].target, results()[i].bytes);
    };
    range_tasks<decltype(unstage)> staged{pool, unstage};
    for (std::size_t i = 0; i < wave_.shape.chunks && steps.ok(); ++i) {
      const std::size_t size = (batch.results[wave_.first + i] = results()[i]).bytes;
      if (batch.to != destination::host || size == 0) continue;
      const transfer_descriptor& own = descriptors()[i];
      if (own.target == nullptr) {
        is_copying_ = true;
        steps.report(stream_.download(batch.outputs[wave_.first + i].data, own.output, size));
      } else if (is_staged(own)) {
        staged.add(i, size);
      }
    }
    staged.join();
    wave_ = {};
    return steps.outcome();
  }

  /// Waits until the lane is idle. A wave that was not delivered is dropped.
  [[nodiscard]] status drain() noexcept {
    wave_ = {};
    is_copying_ = false;
    return stream_.wait();
  }

 private:
  [[nodiscard]] result* results() const noexcept {
    return reinterpret_cast<result*>(pinned_.get());
  }
  [[nodiscard]] transfer_descriptor* descriptors() const noexcept {
    return reinterpret_cast<transfer_descriptor*>(results() + wave_.shape.chunks);
  }

  [[nodiscard]] bool is_staged(const transfer_descriptor& output) const noexcept {
    return address_of(output.target) - address_of(pinned_.get()) < pinned_bytes_;
  }

  template <bool Uploads>
  [[nodiscard]] status transfer(const owned_stream& stream,
                                const sub_batch& arrays) const noexcept {
    stream_executor gpu{stream.get()};
    gpu.launch(transfer_wave<Team, Uploads>{descriptors(), arrays}, tuning::transfer_blocks);
    return gpu.outcome();
  }

  owned_stream stream_;
  device_memory device_; // arrays, chunks, workspace
  pinned_memory pinned_; // results, descriptors, chunks
  std::size_t device_bytes_ = 0;
  std::size_t pinned_bytes_ = 0;
  wave wave_;               // in flight
  bool is_copying_ = false; // out of `device_`, for a wave that was delivered
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming

#endif
