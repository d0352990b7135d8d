// An executor that runs the library's own kernels and schedulers on the emulator.
#pragma once

#include <algorithm>
#include <cstring>
#include <cudec/cudec.hpp>
#include <memory>
#include <new>
#include <vector>

#include "emulated/executors.hpp"

namespace test {

/// As many blocks run at once as the emulator has threads for, in turns that differ by launch.
class emulated_gpu : public cudec::detail::first_failure {
 public:
  static constexpr std::uint32_t multiprocessors = 4;

  explicit emulated_gpu(std::uint32_t shared_bytes = shared_bytes_under(chosen_rules()))
      : shared_bytes_{shared_bytes} {}

  [[nodiscard]] cudec::detail::device_limits limits() const {
    return {multiprocessors, shared_bytes_, shared_bytes_ + 1024};
  }

  /// Its start holds junk. A pool is too large to fill.
  [[nodiscard]] void* allocate(std::size_t size) const {
    if (!ok()) return nullptr;
    return std::memset(::operator new(size, line), 0xdb, std::min<std::size_t>(size, 1 << 20));
  }

  [[nodiscard]] void* try_to_allocate(std::size_t size) const { return allocate(size); }

  static void release(void* memory) { ::operator delete(memory, line); }

  [[nodiscard]] void* allocate_pinned(std::size_t size) const { return allocate(size); }
  static void release_pinned(void* memory) { release(memory); }

  /// As on a GPU, the two must not overlap.
  void copy(void* to, const void* from, std::size_t size) const {
    if (ok() && size != 0) std::memcpy(to, from, size);
  }

  static void wait() {}

  void clear(void* memory, std::size_t size) const {
    if (ok()) std::memset(memory, 0, size);
  }

  static std::uint64_t read(const unsigned long long* counter, std::uint64_t /*otherwise*/) {
    return *counter;
  }

  template <cudec::detail::kernel_body Body>
  void launch(const Body& body, std::size_t count, cudec::detail::start /*when*/ = {}) {
    using group = emulated_block<Body::threads>;
    using shared = typename Body::template shared<group>;
    if (sizeof(shared) > shared_bytes_) report(cudec::status::cuda_error);
    const auto blocks = static_cast<std::uint32_t>(count);
    for (std::uint32_t first = 0; first < blocks && ok(); first += 1024 / group::size) {
      std::vector<std::unique_ptr<shared>> memory(std::min(1024 / group::size, blocks - first));
      std::ranges::generate(memory, junk<shared>);
      const thread_order order =
          ++turns_ % 2 == 0 ? thread_order::ascending : thread_order::descending;
      run_threads({group::size, static_cast<std::uint32_t>(memory.size()), turns_}, order,
                  [&](std::uint32_t thread) {
                    body(group{thread}, {first + thread / group::size, blocks},
                         *memory[thread / group::size]);
                  });
    }
  }

 private:
  static constexpr std::align_val_t line{cudec::detail::line_bytes};

  std::uint32_t shared_bytes_;
  std::uint32_t turns_ = 0;
};

} // namespace test
