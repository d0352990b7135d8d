// Tells a warp that waits from one that works, by the addresses that it touches.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

namespace test {

/// Work moves on through its input or its output. A wait goes round a few words for ever.
class wait_watch {
 public:
  /// Returns whether the accesses up to this one are a wait.
  [[nodiscard]] bool sees_wait(std::uintptr_t address) noexcept {
    if (++accesses_ <= window) return false; // most turns end sooner, and cost only this
    touched_.set(address * 0x9e37'79b9'7f4a'7c15 >> 52);
    if (accesses_ < 2 * window) return false;
    const bool waits = touched_.count() < few;
    restart();
    return waits;
  }

  void restart() noexcept {
    if (accesses_ > window) touched_.reset();
    accesses_ = 0;
  }

 private:
  static constexpr std::size_t window = 1 << 20;
  static constexpr std::size_t few = 256;

  std::size_t accesses_ = 0;
  std::bitset<4096> touched_;
};

} // namespace test
