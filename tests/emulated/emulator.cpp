#include "emulated/emulator.hpp"

#include <sanitizer/common_interface_defs.h>

#include <array>
#include <boost/context/fiber.hpp>
#include <cstddef>
#include <cstdlib>
#include <cudec/detail/arch/executor.hpp>
#include <memory>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emulated/wait_watch.hpp"

namespace test {
namespace {

namespace context = boost::context;

constexpr std::uint32_t lanes = emulated_warp::size;
constexpr std::uint32_t max_threads = 1024;
// The odd part keeps the tops of the stacks out of each other's cache sets.
constexpr std::size_t stack_bytes = (std::size_t{128} << 10) + 1216;

/// While it lives, AddressSanitizer takes all fibers' stacks for the running thread's one. To tell
/// it of every switch would take longer than the switch.
class on_fiber_stacks {
 public:
  on_fiber_stacks(const void* bottom, std::size_t size) { announce(bottom, size); }
  on_fiber_stacks(const on_fiber_stacks&) = delete;
  on_fiber_stacks& operator=(const on_fiber_stacks&) = delete;
  ~on_fiber_stacks() { announce(left_bottom_, left_size_); }

 private:
  void announce(const void* bottom, std::size_t size) {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, bottom, size);
    __sanitizer_finish_switch_fiber(fake_stack, &left_bottom_, &left_size_);
  }

  const void* left_bottom_ = nullptr;
  std::size_t left_size_ = 0;
};

/// Lends a fiber its stack.
struct borrowed_stack {
  char* bottom;

  [[nodiscard]] context::stack_context allocate() const {
    return {stack_bytes, bottom + stack_bytes};
  }
  static void deallocate(context::stack_context& /*stack*/) {}
};

/// Where a thread has stopped.
struct stop {
  enum : std::uint8_t { at_end, for_warp, for_block } kind = at_end;
  const char* file = "the end";
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const stop&) const = default;
};

std::string to_string(const stop& at) { return at.file + (':' + std::to_string(at.line)); }

/// A hash of the return addresses of the caller's frames, up to the `outermost`.
[[gnu::always_inline]] inline std::uintptr_t call_path(const void* outermost) {
  struct frame {
    const frame* outer;
    std::uintptr_t return_address;
  };
  std::uintptr_t path = 0;
  for (const auto* at = static_cast<const frame*>(__builtin_frame_address(0)); at != outermost;
       at = at->outer) {
    path = path * 1'000'003 + at->return_address;
  }
  return path;
}

class scheduler;

/// Set while a warp runs under AMD's rules.
scheduler* watching = nullptr;

/// Never destroyed: a parked thread could not unwind through the library's `noexcept` frames.
class scheduler {
 public:
  using values = std::array<std::uint32_t, lanes>;

  meetings run(grid shape, thread_order order, const std::function<void(std::uint32_t)>& body) {
    while (created_ < shape.blocks * shape.threads) create(created_++);
    body_ = &body;
    order_ = order;
    is_lockstep_ = shape.held_to == rules::amd;
    const std::size_t first_step = step_;
    rounds_ = 0;
    run_blocks(shape);
    if (!fault_.empty()) throw std::logic_error{fault_};
    return {step_ - first_step - rounds_ * (shape.threads / lanes), rounds_ - shape.blocks};
  }

  /// Posts a lane's value, waits for the rest of its warp, and returns all of theirs.
  const values& meet_warp(std::uint32_t index, std::uint32_t value, std::source_location where) {
    values& posted = posted_[step_ % 2]; // early lanes post anew while late ones still read
    posted[index % lanes] = value;
    wait(index, {stop::for_warp, where.file_name(), where.line(), where.column()});
    return posted;
  }

  bool meet_block(std::uint32_t index, bool vote, std::source_location where) {
    votes_ = votes_ || vote;
    if (is_lockstep_ && index % lanes == 0) paths_[index / lanes] = call_path(entries_[index]);
    wait(index, {stop::for_block, where.file_name(), where.line(), where.column()});
    return any_vote_;
  }

  /// Does not return to a warp that waits.
  void watch(std::uintptr_t address) {
    if (!waits_.sees_wait(address)) return;
    fault_ = "a warp waits outside a barrier, after " + to_string(stops_[running_]);
    switch_over(running_, caller);
  }

 private:
  static constexpr std::uint32_t caller = max_threads;

  [[nodiscard]] std::uint32_t in_order(std::uint32_t turn, std::uint32_t count) const {
    return order_ == thread_order::ascending ? turn : count - 1 - turn;
  }

  void create(std::uint32_t index) {
    fibers_[index] = {std::allocator_arg, borrowed_stack{&stacks_[index * stack_bytes]},
                      [this, index](context::fiber&& from) -> context::fiber {
                        fibers_[leaving_] = std::move(from);
                        entries_[index] = __builtin_frame_address(0);
                        for (;;) {
                          (*body_)(index);
                          wait(index, {});
                        }
                      }};
  }

  /// Returns once some fiber switches back to `from`.
  void switch_over(std::uint32_t from, std::uint32_t to) {
    leaving_ = from;
    running_ = to;
    context::fiber left = std::move(fibers_[to]).resume();
    fibers_[leaving_] = std::move(left);
  }

  /// Each lane hands over to the next, and the last to the caller.
  void wait(std::uint32_t index, const stop& where) {
    stops_[index] = where;
    const std::uint32_t turn = in_order(index % lanes, lanes) + 1;
    switch_over(index, turn == lanes ? caller : index / lanes * lanes + in_order(turn, lanes));
  }

  /// Whether every `stride`th of the threads from `first` up to `last` stopped at one place.
  bool agree(std::uint32_t first, std::uint32_t last, std::uint32_t stride) {
    for (std::uint32_t other = first + stride; other < last; other += stride) {
      if (stops_[other] == stops_[first]) continue;
      fault_ = "threads diverged: " + to_string(stops_[first]) + " and " + to_string(stops_[other]);
      return false;
    }
    return true;
  }

  /// Runs a warp up to a barrier of the block, or to its end. Returns false on a fault.
  bool run_warp(std::uint32_t first) {
    waits_.restart();
    do {
      ++step_;
      watching = is_lockstep_ ? this : nullptr;
      switch_over(caller, first + in_order(0, lanes));
      watching = nullptr;
      if (!fault_.empty() || !agree(first, first + lanes, 1)) return false;
    } while (stops_[first].kind == stop::for_warp);
    return true;
  }

  /// Whether the halves of each wavefront have come to their block's barrier together.
  bool are_in_step(std::uint32_t first_warp, std::uint32_t warps) {
    for (std::uint32_t warp = first_warp; warp + 1 < first_warp + warps; warp += 2) {
      if (paths_[warp] == paths_[warp + 1]) continue;
      fault_ =
          "two warps of a wavefront came by different calls to " + to_string(stops_[warp * lanes]);
      return false;
    }
    return true;
  }

  /// Runs a block up to its next barrier, and keeps the `vote` of that. Returns false once it has
  /// ended, or on a fault.
  bool run_round(std::uint32_t first, std::uint32_t warps, bool& vote) {
    ++rounds_;
    any_vote_ = vote;
    votes_ = false;
    for (std::uint32_t turn = 0; turn < warps; ++turn) {
      if (!run_warp(first + in_order(turn, warps) * lanes)) return false;
    }
    vote = votes_;
    return agree(first, first + warps * lanes, lanes) && stops_[first].kind != stop::at_end &&
           (!is_lockstep_ || are_in_step(first / lanes, warps));
  }

  /// Blocks take turns of very different lengths, so that any of them may get far ahead.
  void run_blocks(grid shape) {
    const on_fiber_stacks announced{stacks_.get(), max_threads * stack_bytes};
    std::minstd_rand random{shape.seed};
    std::vector<std::pair<std::uint32_t, bool>> running; // a first thread, and the last vote
    for (std::uint32_t i = 0; i < shape.blocks; ++i) running.emplace_back(i * shape.threads, false);
    while (!running.empty() && fault_.empty()) {
      const auto block = running.begin() + static_cast<std::ptrdiff_t>(random() % running.size());
      bool goes_on = true;
      for (std::uint32_t left = 1U << random() % 6; goes_on && left != 0; --left) {
        goes_on = run_round(block->first, shape.threads / lanes, block->second);
      }
      if (!goes_on) running.erase(block);
    }
  }

  std::unique_ptr<char[]> stacks_ =
      std::make_unique_for_overwrite<char[]>(max_threads * stack_bytes);
  std::array<context::fiber, max_threads + 1> fibers_;
  std::array<stop, max_threads> stops_;
  std::uint32_t created_ = 0;
  std::uint32_t leaving_ = 0;
  std::uint32_t running_ = 0;
  std::string fault_;
  bool is_lockstep_ = false;
  std::array<const void*, max_threads> entries_{};          // each fiber's outermost frame
  std::array<std::uintptr_t, max_threads / lanes> paths_{}; // of each warp, to its last barrier
  wait_watch waits_;
  const std::function<void(std::uint32_t)>* body_ = nullptr;
  thread_order order_ = thread_order::ascending;
  std::array<values, 2> posted_{};
  std::size_t step_ = 0;
  std::size_t rounds_ = 0;
  bool votes_ = false;    // for the barrier that threads are reaching
  bool any_vote_ = false; // of the barrier that they are leaving
};

/// The last is in use. Those before it threw, and have threads stuck in an old body.
std::vector<scheduler*>& schedulers() {
  static auto& all = *new std::vector{new scheduler};
  return all;
}

const scheduler::values& meet_warp(std::uint32_t thread, std::uint32_t value,
                                   std::source_location where) {
  return schedulers().back()->meet_warp(thread, value, where);
}

} // namespace

rules chosen_rules() {
  static const rules chosen = [] {
    const char* const name = std::getenv("CUDEC_RULES");
    if (name == nullptr || name == std::string_view{"nvidia"}) return rules::nvidia;
    if (name == std::string_view{"amd"}) return rules::amd;
    throw std::invalid_argument{"CUDEC_RULES must be nvidia or amd"};
  }();
  return chosen;
}

std::uint32_t shared_bytes_under(rules held_to) {
  return held_to == rules::amd ? cudec::detail::amd_shared_per_block : 227 << 10;
}

void watch_access(std::uintptr_t address) noexcept {
  if (watching != nullptr) watching->watch(address);
}

meetings run_threads(grid shape, thread_order order,
                     const std::function<void(std::uint32_t)>& body) {
  try {
    return schedulers().back()->run(shape, order, body);
  } catch (const std::logic_error&) {
    schedulers().push_back(new scheduler);
    throw;
  }
}

bool meet_block(std::uint32_t thread, bool vote, std::source_location where) noexcept {
  return schedulers().back()->meet_block(thread, vote, where);
}

void emulated_warp::sync(site where) const noexcept { meet_warp(thread, 0, where); }

bool emulated_warp::sync_any(bool vote, site where) const noexcept {
  return ballot(vote, where) != 0;
}

std::uint32_t emulated_warp::ballot(bool vote, site where) const noexcept {
  return sum(vote ? 1U << rank() : 0, where);
}

std::uint32_t emulated_warp::shuffle(std::uint32_t value, std::uint32_t source,
                                     site where) const noexcept {
  return meet_warp(thread, value, where)[source % size];
}

std::uint32_t emulated_warp::sum(std::uint32_t value, site where) const noexcept {
  const auto& values = meet_warp(thread, value, where);
  return std::accumulate(values.begin(), values.end(), 0U);
}

std::uint32_t emulated_warp::highest(std::uint32_t value, site where) const noexcept {
  return std::ranges::max(meet_warp(thread, value, where));
}

std::uint32_t emulated_warp::inclusive_sum(std::uint32_t value, site where) const noexcept {
  const auto& values = meet_warp(thread, value, where);
  return std::accumulate(values.begin(), values.begin() + rank() + 1, 0U);
}

} // namespace test
