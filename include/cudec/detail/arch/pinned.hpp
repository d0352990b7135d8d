// Tells pinned host memory from pageable. Empty in plain C++.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/detail/arch/runtime.hpp>

#ifdef CUDEC_DETAIL_GPU_COMPILER

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Remembers the pinned allocation, or the pageable page, that it looked up last.
class pinned_finder {
 public:
  /// Where the GPU sees `range`, which is not empty. Null unless one pinned allocation holds it.
  template <class Void>
  auto* on_device(chunk<Void> range) noexcept {
    auto* const first = static_cast<const_like_t<Void, std::uint8_t>*>(range.data);
    if (!holds(first)) look_up(first);
    return is_pinned_ && holds(first + range.size - 1) ? first + shift_ : nullptr;
  }

  /// Whether the byte lies in what it remembers.
  [[nodiscard]] bool holds(const void* byte) const noexcept {
    return address_of(byte) - begin_ < size_;
  }

 private:
  static constexpr std::size_t page_bytes = 4096;

  void look_up(const void* byte) noexcept {
    is_pinned_ = false;
    begin_ = address_of(byte) / page_bytes * page_bytes;
    size_ = page_bytes;
    void* const seen = backend::pinned_address(byte);
    const std::uintptr_t seen_at = address_of(seen);
    std::uintptr_t begin = 0;
    std::size_t size = 0;
    if (seen == nullptr || !backend::find_extent(seen, begin, size) || seen_at - begin >= size)
      return;
    begin_ = address_of(byte) - (seen_at - begin);
    size_ = size;
    shift_ = static_cast<std::ptrdiff_t>(seen_at - address_of(byte));
    is_pinned_ = true;
  }

  std::uintptr_t begin_ = 0;
  std::size_t size_ = 0;
  std::ptrdiff_t shift_ = 0;
  bool is_pinned_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail

#endif
