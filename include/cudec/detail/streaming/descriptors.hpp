// Gives each chunk of a wave its place on the GPU, and its way across the bus.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <cudec/detail/streaming/waves.hpp>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

/// Copy calls use the bus best, but each has a fixed cost. So they take large inputs, and long runs
/// of small ones that lie close together in one pinned allocation. A kernel carries the other
/// inputs; those that are pageable are staged for it.
///
/// `Finder` is as `pinned_finder`, and `Uploader` is an `uploader`.
template <class Finder, class Uploader>
class descriptor_writer {
 public:
  descriptor_writer(const wave& chunks, wave_memory memory, Finder finder,
                    Uploader& uploads) noexcept
      : wave_{chunks},
        next_{memory},
        outputs_{memory.slots + chunks.moved_bytes},
        input_finder_{finder},
        output_finder_{finder},
        uploads_{uploads} {}

  /// Returns whether the kernel has any input to carry.
  [[nodiscard]] bool write(const request& batch) noexcept {
    for (std::size_t i = wave_.first; i < wave_.end(); ++i, ++next_.descriptors) {
      const chunk<const void> input = batch.inputs[i];
      const chunk<void> output = batch.outputs[i];
      transfer_descriptor& own = *next_.descriptors;
      own = {.source = nullptr,
             .input = take(next_.slots, input_slot_for(input.size)) + skew_of(input),
             .input_bytes = input.size,
             .output = static_cast<std::uint8_t*>(output.data),
             .capacity = output.size,
             .target = nullptr};
      if (input.size != 0) route_input(batch, i, own, input);
      if (batch.to == destination::host) route_output(own, output);
    }
    end_run();
    return carries_;
  }

 private:
  /// Inputs that keep their distances on the GPU. They fit in their slots, gaps and all.
  struct run {
    transfer_descriptor* first = nullptr;
    const std::uint8_t* begin = nullptr;
    const std::uint8_t* end = nullptr;
  };

  static std::uint8_t* take(std::uint8_t*& next, std::size_t bytes) noexcept {
    return std::exchange(next, next + bytes);
  }

  template <class Void>
  static std::uint32_t skew_of(chunk<Void> bytes) noexcept {
    return bytes.size == 0 ? 0 : misalignment(bytes.data, vector_bytes);
  }

  template <class Void>
  std::uint8_t* stage(chunk<Void> bytes) noexcept {
    return take(next_.staging, slot_for(bytes.size)) + skew_of(bytes);
  }

  void route_input(const request& batch, std::size_t index, transfer_descriptor& own,
                   chunk<const void> input) noexcept {
    const auto* const data = static_cast<const std::uint8_t*>(input.data);
    const std::uint8_t* const pinned =
        batch.read == nullptr ? input_finder_.on_device(input) : nullptr;
    if (input.size >= tuning::lone_copy_bytes) {
      end_run();
      if (pinned != nullptr) uploads_.copy(own.input, data, input.size);
      if (pinned == nullptr) uploads_.bounce(own.input, input);
      return;
    }
    own.source = pinned;
    if (pinned == nullptr) {
      end_run();
      own.source = stage(input);
      uploads_.stage(index, input.size);
      carries_ = true;
    } else if (run_.first != nullptr && input_finder_.holds(run_.begin) &&
               address_of(data) - address_of(run_.end) <= widest_gap_before(input.size)) {
      own.input = run_.first->input + (data - run_.begin);
      run_.end = data + input.size;
    } else {
      end_run();
      run_ = {&own, data, data + input.size};
    }
  }

  /// The run is over before the descriptor that is being written.
  void end_run() noexcept {
    const run ended = std::exchange(run_, {});
    const auto size = static_cast<std::size_t>(ended.end - ended.begin);
    if (size < tuning::lone_copy_bytes) {
      carries_ = carries_ || size != 0;
      return;
    }
    uploads_.copy(ended.first->input, ended.begin, size);
    for (transfer_descriptor* each = ended.first; each != next_.descriptors; ++each)
      each->source = nullptr;
  }

  void route_output(transfer_descriptor& own, chunk<void> output) noexcept {
    outputs_ -= slot_for(output.size);
    own.output = outputs_ + skew_of(output);
    if (output.size == 0 || output.size >= tuning::lone_copy_bytes) return;
    own.target = output_finder_.on_device(output);
    if (own.target == nullptr) own.target = stage(output);
  }

  wave wave_;
  wave_memory next_;
  std::uint8_t* outputs_;
  Finder input_finder_;
  Finder output_finder_;
  Uploader& uploads_;
  run run_;
  bool carries_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming
