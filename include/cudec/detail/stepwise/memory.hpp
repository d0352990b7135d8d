// The buffers of a stepwise decoder, on a GPU's executor or on the host.
#pragma once

#include <cstring>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <new>
#include <utility>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise {

/// What an executor does with memory, for a decoder that has no GPU.
struct host_memory : first_failure {
  [[nodiscard]] void* allocate(std::size_t bytes) noexcept {
    void* const memory = ok() ? ::operator new(bytes, std::nothrow) : nullptr;
    if (memory == nullptr) report(status::out_of_memory);
    return memory;
  }
  static void release(void* memory) noexcept { ::operator delete(memory); }

  [[nodiscard]] void* allocate_pinned(std::size_t bytes) noexcept { return allocate(bytes); }
  static void release_pinned(void* memory) noexcept { release(memory); }

  void copy(void* to, const void* from, std::size_t bytes) const noexcept {
    if (ok() && bytes != 0) std::memcpy(to, from, bytes);
  }
  static void wait() noexcept {}
};

template <class Executor>
inline constexpr bool is_gpu = !std::same_as<Executor, host_memory>;

enum class memory_kind : std::uint8_t { local, pinned };

/// It is empty after a failure, which the executor then has.
template <class Executor, memory_kind Kind = memory_kind::local>
class buffer {
 public:
  explicit buffer(Executor& owner) noexcept : owner_{owner} {}
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  ~buffer() { resize(0); }

  /// Only the first `kept` bytes stay.
  void resize(std::size_t bytes, std::size_t kept = 0) noexcept {
    if (kept == 0) release(std::exchange(bytes_, {}));
    if (bytes == 0) return;
    auto* const data = static_cast<std::uint8_t*>(
        Kind == memory_kind::pinned ? owner_.allocate_pinned(bytes) : owner_.allocate(bytes));
    if (data != nullptr && kept != 0) owner_.copy(data, bytes_.data(), kept);
    if (kept != 0) owner_.wait();
    release(std::exchange(bytes_, {data, data != nullptr ? bytes : 0}));
  }

  [[nodiscard]] std::uint8_t* data() const noexcept { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return bytes_.size(); }
  [[nodiscard]] byte_span all() const noexcept { return bytes_; }

 private:
  void release(byte_span old) noexcept {
    if (old.empty()) return;
    Kind == memory_kind::pinned ? owner_.release_pinned(old.data()) : owner_.release(old.data());
  }

  Executor& owner_;
  byte_span bytes_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::stepwise
