// A scheduler's scratch. It is described once, as a function that takes arrays from an arena, and
// that one function both sizes and carves it.
#pragma once

#include <cudec/batch/options.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/arch/memory.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class arena {
 public:
  /// One that only measures. Its arrays are null.
  constexpr arena() = default;

  /// `memory` is aligned to a cache line. A pool takes all that is spare of it, if it `is_lent`.
  constexpr arena(byte_span memory, bool is_lent) noexcept : memory_{memory}, is_lent_{is_lent} {}

  [[nodiscard]] constexpr std::size_t used() const noexcept { return used_; }
  [[nodiscard]] constexpr bool fits() const noexcept { return used_ <= memory_.size(); }

  /// Each array begins a cache line. It is null if it does not fit.
  template <class T>
  [[nodiscard]] constexpr T* take(std::size_t count = 1) noexcept {
    static_assert(alignof(T) <= line_bytes);
    if (count == 0) return nullptr;
    const std::size_t first = round_up(used_, line_bytes);
    used_ = saturating_add(first, saturating_multiply(count, sizeof(T)));
    return fits() ? reinterpret_cast<T*>(memory_.data() + first) : nullptr;
  }

  /// `wanted` bytes, or else all of a workspace but `leave`, however much that is. It comes last.
  [[nodiscard]] constexpr byte_span take_pool(std::size_t wanted, std::size_t leave = 0) noexcept {
    const std::size_t taken = saturating_add(round_up(used_, line_bytes), leave);
    const std::size_t bytes = is_lent_ ? memory_.size() - min(memory_.size(), taken) : wanted;
    auto* const first = take<std::uint8_t>(bytes);
    return {first, first == nullptr ? 0 : bytes};
  }

 private:
  byte_span memory_;
  bool is_lent_ = false;
  std::size_t used_ = 0;
};

/// The workspace that is enough for `describe(arena)`, at any alignment.
template <class Describe>
[[nodiscard]] constexpr std::size_t measure(Describe describe) noexcept {
  arena counted;
  static_cast<void>(describe(counted));
  return saturating_add(counted.used(), line_bytes - 1);
}

/// Memory for the work that is launched while it lives: from the caller's workspace if there is
/// one, and else from the executor.
template <executor Executor>
class scratch_scope {
 public:
  scratch_scope(Executor& gpu, workspace_ref workspace) noexcept : gpu_{gpu}, rest_{workspace} {}
  scratch_scope(const scratch_scope&) = delete;
  scratch_scope& operator=(const scratch_scope&) = delete;

  ~scratch_scope() {
    if (allocated_ != nullptr) gpu_.release(allocated_);
  }

  /// Returns `describe(arena)`. Call it once. If memory is short, the executor fails.
  template <class Describe>
  [[nodiscard]] auto carve(Describe describe) noexcept {
    const bool is_lent = rest_.data != nullptr;
    workspace_ref memory = rest_;
    if (!is_lent) {
      arena counted;
      const auto nothing = describe(counted);
      if (counted.used() == 0) return nothing;
      allocated_ = gpu_.allocate(counted.used());
      if (allocated_ == nullptr) return nothing;
      memory = {allocated_, counted.used()};
    }
    const auto skipped = min<std::size_t>(memory.bytes, (0 - address_of(memory.data)) % line_bytes);
    const byte_span aligned{static_cast<std::uint8_t*>(memory.data) + skipped,
                            memory.bytes - skipped};
    arena carved{aligned, is_lent};
    const auto arrays = describe(carved);
    if (!carved.fits()) gpu_.report(status::invalid_argument);
    if (is_lent) rest_ = aligned.subspan(min(carved.used(), aligned.size()));
    return arrays;
  }

  /// The workspace of the schedulers that this one hands work to.
  [[nodiscard]] workspace_ref rest() const noexcept { return rest_; }

 private:
  Executor& gpu_;
  workspace_ref rest_;
  void* allocated_ = nullptr;
};

/// A workspace for a scheduler that is only faster with one: the caller's, or else `wanted` bytes
/// if the executor has them to spare, or else none.
template <executor Executor>
class spare_workspace {
 public:
  spare_workspace(Executor& gpu, workspace_ref lent, std::size_t wanted) noexcept
      : gpu_{gpu},
        allocated_{lent.data == nullptr ? gpu.try_to_allocate(wanted) : nullptr},
        memory_{allocated_ != nullptr ? workspace_ref{allocated_, wanted} : lent} {}
  spare_workspace(const spare_workspace&) = delete;
  spare_workspace& operator=(const spare_workspace&) = delete;

  ~spare_workspace() {
    if (allocated_ != nullptr) gpu_.release(allocated_);
  }

  [[nodiscard]] workspace_ref get() const noexcept {
    return memory_.data != nullptr ? memory_ : workspace_ref{};
  }

 private:
  Executor& gpu_;
  void* allocated_;
  workspace_ref memory_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
