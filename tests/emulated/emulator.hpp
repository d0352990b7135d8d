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
};

/// Runs `body(thread)` on a fiber for each thread, numbered across the blocks. Throws
/// `std::logic_error` if threads meet from different places, or some leave while others wait.
meetings run_threads(grid shape, thread_order order,
                     const std::function<void(std::uint32_t)>& body);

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
