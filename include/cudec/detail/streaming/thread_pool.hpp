// Host threads that copy for one call. They end with it, so none is left for a `fork` to lose.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/streaming/tuning.hpp>
#include <new>
#include <thread>
#include <type_traits>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming {

/// One thread adds tasks and joins them. Others start only once tasks wait, and poll: a task is
/// shorter than the waking of a thread. POSIX starts them, since it fails with no exception.
class thread_pool {
 public:
  /// With the caller's, or 0 for the default.
  explicit thread_pool(std::uint32_t threads) noexcept : most_threads_{threads} {}
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;

  ~thread_pool() {
    join();
    is_over_ = true;
    for (std::uint32_t i = 0; i < started_; ++i) pthread_join(workers_[i], nullptr);
  }

  template <class Body>
  void add(const Body& body) noexcept {
    static_assert(std::is_trivially_copyable_v<Body> && sizeof(Body) <= sizeof(task::body));
    if (added_ - joined_ == capacity) join();
    task& next = tasks_[added_ % capacity];
    new (next.body) Body{body};
    next.run = [](const void* erased) { (*static_cast<const Body*>(erased))(); };
    if (++added_ - taken_ > tuning::tasks_before_threads) start_worker();
  }

  /// Helps until all tasks are done.
  void join() noexcept {
    for (joined_ = added_; done_ != joined_;) {
      if (!run_one()) std::this_thread::yield();
    }
  }

 private:
  static constexpr std::size_t capacity = 256;

  struct task {
    void (*run)(const void*);
    alignas(void*) unsigned char body[56];
  };

  void start_worker() noexcept {
    if (most_threads_ == 0)
      most_threads_ = min(max(std::thread::hardware_concurrency(), 1U), tuning::host_threads);
    if (started_ + 1 >= min(most_threads_, tuning::most_host_threads)) return;
    if (pthread_create(&workers_[started_], nullptr, work, this) == 0) {
      ++started_;
    } else {
      most_threads_ = started_ + 1;
    }
  }

  static void* work(void* erased) noexcept {
    using clock = std::chrono::steady_clock;
    auto& pool = *static_cast<thread_pool*>(erased);
    for (clock::time_point busy = clock::now(); !pool.is_over_;) {
      if (pool.run_one()) {
        busy = clock::now();
      } else if (clock::now() - busy < std::chrono::milliseconds{1}) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds{100});
      }
    }
    return nullptr;
  }

  /// Returns whether any task was waiting.
  bool run_one() noexcept {
    std::size_t index = taken_;
    if (index == added_) return false;
    if (taken_.compare_exchange_weak(index, index + 1)) {
      const task& own = tasks_[index % capacity];
      own.run(own.body);
      ++done_;
    }
    return true;
  }

  task tasks_[capacity];
  std::atomic<std::size_t> added_ = 0;
  std::atomic<std::size_t> taken_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<bool> is_over_ = false;
  std::size_t joined_ = 0;
  std::uint32_t most_threads_;
  std::uint32_t started_ = 0;
  pthread_t workers_[tuning::most_host_threads];
};

/// Has a pool run `each(index)` over ascending indexes, in tasks that are worth a thread's while.
/// A task also takes the indexes between those that were added.
template <class Each>
class range_tasks {
 public:
  range_tasks(thread_pool& pool, Each each) noexcept : pool_{pool}, each_{each} {}

  void add(std::size_t index, std::size_t bytes) noexcept {
    if (bytes_ == 0) first_ = index;
    end_ = index + 1;
    bytes_ += bytes;
    if (bytes_ >= tuning::task_bytes) flush();
  }

  void join() noexcept {
    if (bytes_ != 0) flush();
    pool_.join();
  }

 private:
  void flush() noexcept {
    pool_.add([each = each_, first = first_, end = end_] {
      for (std::size_t i = first; i < end; ++i) each(i);
    });
    bytes_ = 0;
  }

  thread_pool& pool_;
  Each each_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t bytes_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::streaming
