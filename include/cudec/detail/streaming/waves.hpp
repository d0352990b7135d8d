// Divides a batch in host memory into waves, which each fit in a share of the budget.
#pragma once

#include <cstring>
#include <cudec/batch/options.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/streaming/tuning.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

/// Refers to a view of any kind, which the host reads.
template <class Void>
class host_view {
 public:
  constexpr host_view() = default;

  template <class View>
  explicit host_view(const View* view) noexcept
      : view_{view}, at_{[](const void* erased, std::size_t index) {
          return chunk_at<Void>(*static_cast<const View*>(erased), index);
        }} {}

  /// With no view, every chunk is empty.
  chunk<Void> operator[](std::size_t index) const noexcept {
    return view_ == nullptr ? chunk<Void>{} : at_(view_, index);
  }

 private:
  const void* view_ = nullptr;
  chunk<Void> (*at_)(const void*, std::size_t) = nullptr;
};

/// Where a call's bytes go. A size query has none.
enum class destination : std::uint8_t { nowhere, host, device };

/// One call, with its codec's type erased.
struct request {
  host_view<const void> inputs;
  host_view<void> outputs;
  result* results;
  std::size_t count;
  destination to;
  std::size_t budget;
  bool exact;

  const void* decoder;
  std::size_t (*workspace_bytes)(const void* decoder, const batch_shape& shape);
  /// Runs a size query if `outputs` is null.
  status (*launch)(const void* decoder, const any_inputs& inputs, const any_outputs* outputs,
                   result* results, const batch_options& options, stream_ref stream);

  std::uint32_t host_threads = 0;
  /// If there is one, an input's pointer only stands for its bytes. Threads call it side by side.
  void (*read)(const void* decoder, const void* input, std::size_t offset, void* to,
               std::size_t size) = nullptr;

  // Only for a size query.
  std::size_t assumed_bytes = 0; ///< The decoded size that each chunk gets scratch for.
  bool is_retry = false;         ///< Whether it takes only the chunks that had too little.

  [[nodiscard]] bool takes(std::size_t index) const noexcept {
    return !is_retry || results[index].cause == cause::scratch_too_small;
  }

  void fetch(const void* input, std::size_t offset, void* into, std::size_t size) const noexcept {
    if (read != nullptr) {
      read(decoder, input, offset, into, size);
    } else {
      std::memcpy(into, static_cast<const std::uint8_t*>(input) + offset, size);
    }
  }
};

/// Has `run(call)` make a size query. Some chains need scratch by the size that is being asked for.
/// They start with what lets many chunks share a wave, and a chunk that has too little gets twice
/// as much, until it is over the budget.
template <class Run>
status query_sizes(request call, Run run) noexcept {
  const auto workspace = [&](std::size_t chunks, std::size_t each) {
    return call.workspace_bytes(call.decoder, {chunks, each, SIZE_MAX, true});
  };
  constexpr std::size_t many = tuning::wave_chunks;
  call.assumed_bytes = batch_options{}.max_chunk_bytes;
  while (call.assumed_bytes > line_bytes &&
         workspace(many, call.assumed_bytes) > call.budget / tuning::stream_lanes) {
    call.assumed_bytes /= 2;
  }
  for (;; call.assumed_bytes *= 2) {
    const status outcome = run(call);
    const bool can_grow = call.assumed_bytes <= SIZE_MAX / 2 &&
                          workspace(1, call.assumed_bytes) < workspace(1, SIZE_MAX);
    if (outcome != status::ok || !can_grow) return outcome;
    call.is_retry = true;
    std::size_t first = 0;
    while (first < call.count && !call.takes(first)) ++first;
    if (first == call.count) return outcome;
  }
}

/// How a chunk crosses the bus. The host writes it in pinned memory, and the GPU reads it there.
struct transfer_descriptor {
  const std::uint8_t* source; ///< Null if a copy call brings the input.
  std::uint8_t* input;
  std::size_t input_bytes;
  std::uint8_t* output;
  std::size_t capacity;
  std::uint8_t* target; ///< Null if the output stays, or a copy call takes it.
};

/// A wave's part of a lane's buffers. Each but the last starts on a multiple of 16.
struct wave_memory {
  transfer_descriptor* descriptors;
  std::uint8_t* slots;   ///< Its `moved_bytes`: inputs from the front, and outputs from the back.
  std::uint8_t* staging; ///< Its `staged_bytes`.
  std::uint8_t* bounce;  ///< Its `bounce_bytes`.
};

/// The room for a chunk that lies as far past a multiple of 16 as its counterpart does.
constexpr std::size_t slot_for(std::size_t bytes) noexcept {
  return bytes == 0 ? 0 : saturating_add(bytes, 30) / 16 * 16;
}

/// A copy call that takes a run of inputs also takes this much between two, at most.
constexpr std::size_t widest_gap_before(std::size_t input_bytes) noexcept {
  return 15 + input_bytes / 16;
}

/// A small input has room for the gap before it. That is at least what `slot_for` adds.
constexpr std::size_t input_slot_for(std::size_t bytes) noexcept {
  const bool may_join_run = bytes != 0 && bytes < tuning::lone_copy_bytes;
  return may_join_run ? (bytes + widest_gap_before(bytes) + 15) / 16 * 16 : slot_for(bytes);
}

/// Some consecutive chunks.
struct wave {
  /// On the GPU, a chunk has two pointers, two sizes and a result.
  static constexpr std::size_t array_bytes = 2 * sizeof(chunk<void>) + sizeof(result);

  std::size_t first = 0;
  batch_shape shape = {};
  std::size_t moved_bytes = 0;  ///< The slots of all that crosses the bus.
  std::size_t staged_bytes = 0; ///< Those of small chunks, which may pass through pinned memory.
  std::size_t workspace_bytes = 0;
  std::size_t large_input_bytes = 0;

  [[nodiscard]] constexpr std::size_t end() const noexcept { return first + shape.chunks; }

  [[nodiscard]] constexpr std::size_t device_bytes() const noexcept {
    return saturating_add(saturating_add(moved_bytes, workspace_bytes), shape.chunks * array_bytes);
  }

  [[nodiscard]] constexpr std::size_t bounce_bytes() const noexcept {
    return (min(large_input_bytes, tuning::most_bounce_bytes) + 1) / 2 * 2;
  }

  /// At most `device_bytes`, since a workspace has several words per chunk.
  [[nodiscard]] constexpr std::size_t pinned_bytes() const noexcept {
    return staged_bytes + bounce_bytes() +
           shape.chunks * (sizeof(transfer_descriptor) + sizeof(result));
  }

  /// With the next chunk as well.
  [[nodiscard]] wave grown(const request& call) const noexcept {
    wave more = *this;
    const auto cross = [&](std::size_t bytes, std::size_t slot) {
      more.moved_bytes = saturating_add(more.moved_bytes, slot);
      if (bytes < tuning::lone_copy_bytes) more.staged_bytes += slot_for(bytes);
    };
    const std::size_t input = call.inputs[end()].size;
    const std::size_t capacity = call.outputs[end()].size;
    cross(input, input_slot_for(input));
    if (input >= tuning::lone_copy_bytes)
      more.large_input_bytes = saturating_add(large_input_bytes, input);
    if (call.to == destination::host) cross(capacity, slot_for(capacity));
    const std::size_t plain = call.to == destination::nowhere ? call.assumed_bytes : capacity;
    more.shape = {shape.chunks + 1, max(shape.max_chunk_bytes, plain),
                  saturating_add(shape.total_bytes, plain), true};
    more.workspace_bytes = call.workspace_bytes(call.decoder, more.shape);
    return more;
  }

  /// With the scratch that makes long streams faster, as far as the budget allows.
  [[nodiscard]] wave with_spare_scratch(const request& call) const noexcept {
    wave more = *this;
    // A size query does not know its chunks' sizes, and measures a few MiB soon enough without.
    constexpr std::size_t least_long_input = std::size_t{4} << 20;
    if (call.to == destination::nowhere && large_input_bytes < least_long_input) return more;
    more.shape.is_frugal = false;
    const std::size_t share = call.budget / tuning::stream_lanes;
    const std::size_t room = device_bytes() <= share / 2 ? share : call.budget;
    more.workspace_bytes = min(call.workspace_bytes(call.decoder, more.shape),
                               workspace_bytes + (room - device_bytes()));
    return more;
  }

  [[nodiscard]] constexpr bool is_full() const noexcept {
    const std::size_t bytes = moved_bytes + shape.chunks * sizeof(transfer_descriptor);
    return bytes >=
           (shape.chunks >= tuning::wave_chunks ? tuning::wave_bytes : tuning::most_wave_bytes);
  }
};

/// The next wave from chunk `first` on, which is empty after the last. Chunks that cannot run get
/// their results here.
inline wave next_wave(const request& call, std::size_t first) noexcept {
  const auto is_valid = [&](std::size_t index) {
    return call.inputs[index].valid() && call.outputs[index].valid();
  };
  for (; first < call.count; ++first) {
    if (!call.takes(first)) continue;
    wave taken = wave{first}.grown(call);
    if (!is_valid(first) || taken.device_bytes() > call.budget) {
      call.results[first] = failure(is_valid(first) ? cause::over_budget : cause::invalid_chunk);
      continue;
    }
    // Where the workspace alone fills a lane's share, fewer lanes get more each.
    const std::size_t room =
        max(call.budget / tuning::stream_lanes, 2 * min(taken.workspace_bytes, call.budget / 2));
    while (taken.end() < call.count && !taken.is_full() && is_valid(taken.end()) &&
           call.takes(taken.end())) {
      const wave more = taken.grown(call);
      if (more.device_bytes() > room) break;
      taken = more;
    }
    return taken.with_spare_scratch(call);
  }
  return {first};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming
