// The XXH64 of a frame that comes in steps. It is serial, and a CPU's core is several times as fast
// at it as a warp. So a thread of its own hashes each step, while the GPU decodes the next.
#pragma once

#include <pthread.h>

#include <cstring>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/checksum/xxhash64.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

class hasher {
 public:
  hasher() = default;
  hasher(const hasher&) = delete;
  hasher& operator=(const hasher&) = delete;
  ~hasher() { join(); }

  /// If it is `in_background`, `bytes` must last until `join`.
  void add(const_byte_span bytes, bool in_background) noexcept {
    join();
    next_ = bytes;
    is_running_ = in_background && bytes.size() >= least_bytes_for_thread &&
                  pthread_create(&thread_, nullptr, work, this) == 0;
    if (!is_running_) work(this);
  }

  void join() noexcept {
    if (is_running_) pthread_join(thread_, nullptr);
    is_running_ = false;
  }

  /// Of all so far. It then begins again.
  [[nodiscard]] std::uint64_t finish() noexcept {
    join();
    const std::uint64_t all = hash_.with_tail({tail_, held_});
    hash_ = {};
    held_ = 0;
    return all;
  }

 private:
  static constexpr std::size_t least_bytes_for_thread = std::size_t{256} << 10;

  static void* work(void* erased) noexcept {
    auto& own = *static_cast<hasher*>(erased);
    const_byte_span bytes = own.hold(own.next_);
    if (own.held_ < sizeof(tail_)) return nullptr;
    xxhash64 hash = own.hash_; // in registers
    hash.add_stripes(thread{}, own.tail_);
    bytes = hash.add_stripes(thread{}, bytes);
    own.hash_ = hash;
    own.held_ = 0;
    own.hold(bytes);
    return nullptr;
  }

  /// Adds to the tail, and returns what does not fit.
  const_byte_span hold(const_byte_span bytes) noexcept {
    const std::size_t count = min(bytes.size(), sizeof(tail_) - held_);
    if (count != 0) std::memcpy(tail_ + held_, bytes.data(), count);
    held_ += count;
    return bytes.subspan(count);
  }

  xxhash64 hash_;
  std::uint8_t tail_[xxhash64::stripe_bytes] = {};
  std::size_t held_ = 0;
  const_byte_span next_;
  pthread_t thread_{};
  bool is_running_ = false;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
