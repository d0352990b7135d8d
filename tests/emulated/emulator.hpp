// Warps and blocks on the CPU: one fiber per thread, meeting at each collective. Each warp runs on
// alone up to the block's next barrier. This checks logic, not the GPU's memory model, because here
// every collective also orders memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <source_location>

namespace test {

/// The order in which lanes and warps take their turns. A missing barrier often shows in only one.
enum class thread_order : std::uint8_t { ascending, descending };

/// Under AMD's, each even warp shares a wavefront with the next, and the two move in lockstep. So:
/// - One that waits for other threads keeps the other from running, for ever.
/// - A block's barrier counts wavefronts, so the two must come to it by the same calls.
/// - A block has 64 KiB of shared memory.
enum class rules : std::uint8_t { nvidia, amd };

/// As the variable CUDEC_RULES says. Without it, NVIDIA's.
rules chosen_rules();

/// The most that a block may have. NVIDIA's is an H100's.
std::uint32_t shared_bytes_under(rules held_to);

/// How often threads met in one run.
struct meetings {
  std::size_t of_warps;
  std::size_t of_block;
};

/// Blocks of whole warps, with 1,024 threads in all at most.
struct grid {
  std::uint32_t threads; ///< Of each block.
  std::uint32_t blocks = 1;
  std::uint32_t seed = 1; ///< Decides which block runs next, and for how many barriers.
  rules held_to = chosen_rules();
};

/// Runs `body(thread)` on a fiber for each thread, numbered across the blocks. Throws
/// `std::logic_error` if threads meet from different places, if some leave while others wait, or if
/// they break a rule.
meetings run_threads(grid shape, thread_order order,
                     const std::function<void(std::uint32_t)>& body);

/// The build calls this for the loads and stores that are not of a thread's own stack.
void watch_access(std::uintptr_t address) noexcept;

/// The counterpart of `cudec::warp`.
struct emulated_warp {
  using site = std::source_location;
  static constexpr std::uint32_t size = 32;

  std::uint32_t thread; ///< As `run_threads` numbers it.

  [[nodiscard]] std::uint32_t rank() const noexcept { return thread % size; }
  void sync(site where = site::current()) const noexcept;
  [[nodiscard]] bool sync_any(bool vote, site where = site::current()) const noexcept;
  [[nodiscard]] emulated_warp this_warp() const noexcept { return *this; }
  [[nodiscard]] static std::uint32_t warp_index() noexcept { return 0; }
  [[nodiscard]] std::uint32_t ballot(bool vote, site where = site::current()) const noexcept;
  [[nodiscard]] std::uint32_t shuffle(std::uint32_t value, std::uint32_t source,
                                      site where = site::current()) const noexcept;
  [[nodiscard]] std::uint32_t sum(std::uint32_t value, site where = site::current()) const noexcept;
  [[nodiscard]] std::uint32_t highest(std::uint32_t value,
                                      site where = site::current()) const noexcept;
  [[nodiscard]] std::uint32_t inclusive_sum(std::uint32_t value,
                                            site where = site::current()) const noexcept;
};

/// The barrier of the thread's block. Tells whether any voted true.
bool meet_block(std::uint32_t thread, bool vote, std::source_location where) noexcept;

/// The counterpart of `cudec::block`.
template <std::uint32_t Threads>
struct emulated_block {
  using site = std::source_location;
  static constexpr std::uint32_t size = Threads;

  std::uint32_t thread;

  [[nodiscard]] std::uint32_t rank() const noexcept { return thread % size; }
  void sync(site where = site::current()) const noexcept { meet_block(thread, false, where); }
  [[nodiscard]] bool sync_any(bool vote, site where = site::current()) const noexcept {
    return meet_block(thread, vote, where);
  }
  [[nodiscard]] emulated_warp this_warp() const noexcept { return {thread}; }
  [[nodiscard]] std::uint32_t warp_index(site where = site::current()) const noexcept {
    return this_warp().shuffle(rank() / emulated_warp::size, 0, where);
  }
};

/// Runs `body(group)` on every thread of an emulated group.
template <class Group, class Body>
meetings emulate(thread_order order, Body body) {
  return run_threads({Group::size}, order, [&](std::uint32_t thread) { body(Group{thread}); });
}

} // namespace test
