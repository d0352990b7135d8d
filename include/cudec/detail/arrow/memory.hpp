// Owns and divides the memory that columns take from an allocator.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/runtime.hpp>
#include <new>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::arrow {

/// Hands out consecutive arrays. A first round from address 0 finds the size of them all.
class arena {
 public:
  explicit arena(std::uintptr_t base = 0) noexcept : base_{base} {}

  /// Throws `std::bad_alloc` for a size that no memory has.
  template <class T>
  [[nodiscard]] T* take(std::size_t count, std::size_t times = 1) {
    constexpr std::size_t limit = std::size_t{1} << 56;
    if (size_ > limit || (times != 0 && count > limit / times / sizeof(T))) throw std::bad_alloc{};
    const std::uintptr_t first = base_ + size_;
    size_ += parts_of(count * times * sizeof(T), line_bytes) * line_bytes;
    return reinterpret_cast<T*>(byte_at<false>(first));
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  std::uintptr_t base_;
  std::size_t size_ = 0;
};

/// Memory from a caller's allocator, aligned to a cache line. Throws `std::bad_alloc`.
template <class Allocator>
class allocation {
 public:
  allocation(Allocator from, std::size_t bytes)
      : from_{std::move(from)}, bytes_{taken_for(bytes)}, memory_{from_.allocate(bytes_)} {
    if (memory_ == nullptr) throw std::bad_alloc{};
  }
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  ~allocation() { from_.deallocate(memory_, bytes_); }

  /// What the allocator is asked for.
  [[nodiscard]] static std::size_t taken_for(std::size_t bytes) noexcept {
    return bytes + line_bytes;
  }

  [[nodiscard]] std::uintptr_t address() const noexcept {
    return parts_of(address_of(memory_), line_bytes) * line_bytes;
  }

 private:
  Allocator from_;
  std::size_t bytes_;
  void* memory_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::arrow
