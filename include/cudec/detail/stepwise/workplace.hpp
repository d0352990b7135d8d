// Where a stepwise decoder works: its share of the budget for each thing, the window that slides
// over its output, and the two ways to decode a step into that.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/batch/steps.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/dispatch/arena.hpp>
#include <cudec/detail/schedulers/all.hpp>
#include <cudec/detail/stepwise/input.hpp>
#include <cudec/detail/stepwise/memory.hpp>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

/// The sizes that go with a budget.
template <bool IsGpu>
struct budget_plan {
  /// The teams' scratch is so many times a step.
  static constexpr std::size_t scratch_steps = IsGpu ? 4 : 0;
  static constexpr std::size_t least_step = (IsGpu ? 1024 : 256) << 10;
  static constexpr std::size_t ample_step = (IsGpu ? 128 : 8) << 20;

  static constexpr std::size_t input_for(std::size_t budget) noexcept {
    return max(min(budget / 16, ample_step / 2), 2 * least_unread + kept_bytes);
  }

  /// The window moves after each step, so a step is never much the smaller.
  static constexpr std::size_t least_step_for(std::size_t window) noexcept {
    return max(least_step, window / 32);
  }

  /// Or 0, if it does not fit.
  static constexpr std::size_t step_for(std::size_t budget, std::size_t window) noexcept {
    const std::size_t taken = saturating_add(input_for(budget), window);
    const std::size_t most = (budget - min(budget, taken)) / (1 + scratch_steps);
    return most < least_step_for(window) ? 0 : min(most, max(ample_step, window / 16));
  }

  static constexpr std::size_t budget_for(std::size_t window) noexcept {
    const std::size_t rest =
        saturating_add(window, saturating_multiply(least_step_for(window), 1 + scratch_steps));
    return saturating_add(rest, input_for(saturating_add(rest, rest / 15 + 16)));
  }
};

template <class Executor>
class workplace {
  using plan = budget_plan<is_gpu<Executor>>;

 public:
  workplace(Executor executor, byte_source source, const stepwise_options& options) noexcept
      : owner{std::move(executor)},
        input{owner, std::move(source), plan::input_for(options.memory_budget)},
        options_{options} {}

  /// The budget that the last window to be refused needs.
  [[nodiscard]] std::size_t needed_bytes() const noexcept { return needed_bytes_; }

  /// The most that a step may write.
  [[nodiscard]] std::size_t step_bytes() const noexcept { return output_.size() - window_; }
  [[nodiscard]] std::size_t history() const noexcept { return history_; }

  /// Starts on a frame whose matches reach `window` bytes back, or into the `dictionary`. If there
  /// is no memory, the executor fails.
  [[nodiscard]] cause open(std::uint64_t window, const_byte_span dictionary) noexcept {
    reach_ = saturating_add(window, dictionary.size());
    if (output_.size() == 0 || reach_ > window_) {
      const std::size_t step = plan::step_for(options_.memory_budget, reach_);
      if (step == 0) {
        needed_bytes_ = plan::budget_for(reach_);
        return cause::over_budget;
      }
      window_ = reach_;
      scratch_.resize(0);
      output_.resize(window_ + step);
      scratch_.resize(plan::scratch_steps * step);
    }
    history_ = dictionary.size();
    owner.copy(output_.data(), dictionary.data(), history_);
    return cause::none;
  }

  /// Makes room for a step after the `history`.
  void slide() noexcept {
    if (history_ <= window_) return;
    const std::size_t shift = history_ - reach_;
    // A short move would take as many copies as it is shorter than the window.
    if (shift < step_bytes() / 2) return;
    for (std::size_t at = 0; at < reach_; at += shift)
      owner.copy(output_.data() + at, output_.data() + at + shift, min(shift, reach_ - at));
    history_ = reach_;
  }

  /// What the next step may write: after `slide`, at least half of `step_bytes`.
  [[nodiscard]] byte_span room() const noexcept {
    return output_.all().subspan(history_).first(min(step_bytes(), output_.size() - history_));
  }

  /// Takes the front of the `room` for written, and returns it.
  const_byte_span append(std::size_t bytes) noexcept {
    history_ += bytes;
    return output_.all().subspan(history_ - bytes, bytes);
  }

  /// A copy of `bytes` of the output, which lasts until the next.
  [[nodiscard]] const_byte_span on_host(const_byte_span bytes) noexcept {
    if constexpr (!is_gpu<Executor>) return bytes;
    if (download_.size() < bytes.size()) download_.resize(min(2 * bytes.size(), step_bytes()));
    owner.copy(download_.data(), bytes.data(), bytes.size());
    owner.wait();
    return owner.ok() ? const_byte_span{download_.data(), bytes.size()} : const_byte_span{};
  }

  [[nodiscard]] bool delivers_on_host() const noexcept {
    return options_.output == memory_space::host;
  }

  /// Has the calling thread write a step of at most `most` bytes. `decode(output, history)` gets an
  /// output that begins with so much history, and returns how many bytes it has written after that.
  template <class Decode>
  std::size_t decode_on_host(std::size_t most, Decode decode) noexcept {
    const std::size_t kept = min(history_, reach_);
    const byte_span output =
        output_.all().subspan(history_ - kept, kept + min(most, room().size()));
    if constexpr (is_gpu<Executor>) {
      host_memory host;
      buffer copy{host};
      copy.resize(output.size());
      owner.report(host.outcome());
      owner.copy(copy.data(), output.data(), kept);
      owner.wait();
      const std::size_t written = owner.ok() ? decode(copy.all(), kept) : 0;
      if (written != 0) owner.copy(output.data() + kept, copy.data() + kept, written);
      owner.wait();
      return written;
    } else {
      return decode(output, kept);
    }
  }

  /// Has the whole GPU go on with `job`, into the `room`, and waits for it.
  template <class Slicer>
  void decode_by_team(slicing::task<Slicer>& job) noexcept {
    struct launch {
      slicing::team<Slicer> team;
      std::uint32_t count;
    };
    if (!owner.ok()) return;
    arena memory{scratch_.all(), true};
    auto* const there = memory.take<launch>();
    const auto grid = slicing::team_grid<Slicer>::in(memory.take_pool(0), owner.limits());
    if (grid.blocks == 0) return;
    job.output = room().data();
    job.history = min(history_, reach_);
    const launch here{grid.team_for(job, 0, grid.blocks), 1};
    grid.clear_slices(owner);
    owner.copy(there, &here, sizeof(here));
    slicing::launch_teams(owner, &there->team, &there->count, grid.blocks);
    owner.copy(&job, &there->team.job, sizeof(job));
    owner.wait();
  }

  /// Runs a batch of one chunk, the first `bytes` of the unread input, and waits for it. Decoding
  /// must fill the first `capacity` bytes of the `room`.
  template <operation Op, class Codec>
  result run_chunk(const Codec& codec, std::size_t bytes, std::size_t capacity) noexcept {
    const std::uint8_t* const from = input.on_gpu().data();
    result outcome = failure(cause::invalid_chunk);
    if (!owner.ok()) return outcome;
    arena memory{scratch_.all(), true};
    auto* const there = memory.take<result>();
    const any_outputs outputs =
        equal_chunks(room().data(), max<std::size_t>(capacity, 1), SIZE_MAX);
    owner.report(run_batch<Op>(
        owner, codec, equal_chunks(from + input.position(), bytes, bytes),
        Op == operation::size ? no_outputs : outputs, there,
        {memory.take_pool(0), max(step_bytes(), std::size_t{32} << 20), capacity != 0}));
    owner.copy(&outcome, there, sizeof(outcome));
    owner.wait();
    return outcome;
  }

  Executor owner;
  input_window<Executor> input;

 private:
  stepwise_options options_;
  buffer<Executor> output_{owner};
  buffer<Executor> scratch_{owner};
  buffer<Executor, memory_kind::pinned> download_{owner};
  std::size_t window_ = 0; // that the output has room for, before a step
  std::size_t reach_ = 0;  // of this frame's matches
  std::size_t history_ = 0;
  std::size_t needed_bytes_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
