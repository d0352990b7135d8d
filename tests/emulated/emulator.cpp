#include "emulated/emulator.hpp"

#include <sanitizer/common_interface_defs.h>

#include <array>
#include <boost/context/fiber.hpp>
#include <cstddef>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace test {
namespace {

namespace context = boost::context;

constexpr std::uint32_t lanes = emulated_warp::size;
constexpr std::uint32_t max_threads = 1024;
constexpr std::size_t stack_bytes = std::size_t{128} << 10;

/// A stack, as AddressSanitizer must be told of it before a switch.
struct stack_range {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

/// Runs `to` until it switches back.
void switch_to(context::fiber& to, stack_range stack) {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, stack.bottom, stack.size);
  to = std::move(to).resume();
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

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

void require_same(const stop& a, const stop& b) {
  if (a == b) return;
  throw std::logic_error{std::string{"threads diverged: "} + a.file + ':' + std::to_string(a.line) +
                         " and " + b.file + ':' + std::to_string(b.line)};
}

/// Never destroyed: a parked thread could not unwind through the library's `noexcept` frames.
class scheduler {
 public:
  using values = std::array<std::uint32_t, lanes>;

  meetings run(std::uint32_t count, thread_order order,
               const std::function<void(std::uint32_t)>& body) {
    while (created_ < count) create(created_++);
    body_ = &body;
    order_ = order;
    const std::uint32_t warps = count / lanes;
    const std::size_t first_step = step_;
    std::size_t rounds = 0;
    do {
      ++rounds;
      any_vote_ = std::exchange(votes_, false);
      for (std::uint32_t turn = 0; turn < warps; ++turn) run_warp(in_order(turn, warps));
      for (std::uint32_t i = 0; i < count; i += lanes) require_same(threads_[0].at, threads_[i].at);
    } while (threads_[0].at.kind != stop::at_end);
    return {step_ - first_step - rounds * warps, rounds - 1};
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
    wait(index, {stop::for_block, where.file_name(), where.line(), where.column()});
    return any_vote_;
  }

 private:
  struct thread {
    std::unique_ptr<char[]> stack;
    context::fiber fiber;
    context::fiber caller;
    stop at;
  };

  [[nodiscard]] std::uint32_t in_order(std::uint32_t turn, std::uint32_t count) const {
    return order_ == thread_order::ascending ? turn : count - 1 - turn;
  }

  void create(std::uint32_t index) {
    thread& self = threads_[index];
    self.stack = std::make_unique_for_overwrite<char[]>(stack_bytes);
    self.fiber = {std::allocator_arg, borrowed_stack{self.stack.get()},
                  [this, index](context::fiber&& caller) -> context::fiber {
                    __sanitizer_finish_switch_fiber(nullptr, &caller_stack_.bottom,
                                                    &caller_stack_.size);
                    threads_[index].caller = std::move(caller);
                    for (;;) {
                      (*body_)(index);
                      wait(index, {});
                    }
                  }};
  }

  void wait(std::uint32_t index, const stop& where) {
    threads_[index].at = where;
    switch_to(threads_[index].caller, caller_stack_);
  }

  /// Runs a warp up to a barrier of the block, or to its end.
  void run_warp(std::size_t warp) {
    thread* const first = &threads_[warp * lanes];
    do {
      ++step_;
      for (std::uint32_t turn = 0; turn < lanes; ++turn) {
        thread& next = first[in_order(turn, lanes)];
        switch_to(next.fiber, {next.stack.get(), stack_bytes});
      }
      for (std::uint32_t lane = 1; lane < lanes; ++lane) require_same(first->at, first[lane].at);
    } while (first->at.kind == stop::for_warp);
  }

  std::array<thread, max_threads> threads_;
  std::uint32_t created_ = 0;
  stack_range caller_stack_;
  const std::function<void(std::uint32_t)>* body_ = nullptr;
  thread_order order_ = thread_order::ascending;
  std::array<values, 2> posted_{};
  std::size_t step_ = 0;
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

meetings run_threads(std::uint32_t threads, thread_order order,
                     const std::function<void(std::uint32_t)>& body) {
  try {
    return schedulers().back()->run(threads, order, body);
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

std::uint32_t emulated_warp::inclusive_sum(std::uint32_t value, site where) const noexcept {
  const auto& values = meet_warp(thread, value, where);
  return std::accumulate(values.begin(), values.begin() + rank() + 1, 0U);
}

} // namespace test
