// Memory for a batch, wherever the test runs.
#pragma once

#include <cuda_runtime_api.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "support/bytes.hpp"

namespace test {

/// cudec's library also runs on the host, which `CUDEC_ON_HOST` in the environment asks for.
inline bool on_host() { return std::getenv("CUDEC_ON_HOST") != nullptr; }

inline cudaStream_t stream() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): cudec.h has this value
  return on_host() ? reinterpret_cast<cudaStream_t>(UINTPTR_MAX) : cudaStreamPerThread;
}

enum class space : std::uint8_t { device, pinned };

/// An allocation of exactly its size, so that memcheck sees any access past it.
template <class T>
class array {
 public:
  explicit array(const std::vector<T>& content, space where = space::device)
      : size_{content.size()} {
    void* memory = nullptr;
    const std::size_t size = size_ * sizeof(T); // NOLINT(bugprone-sizeof-expression)
    if (on_host()) {
      memory_ = std::make_shared<std::vector<T>>(content);
      data_ = static_cast<std::vector<T>*>(memory_.get())->data();
      return;
    }
    const bool is_pinned = where == space::pinned;
    REQUIRE((is_pinned ? cudaMallocHost(&memory, size) : cudaMalloc(&memory, size)) == cudaSuccess);
    memory_ = {memory, is_pinned ? cudaFreeHost : cudaFree};
    data_ = static_cast<T*>(memory);
    copy(data_, content.data());
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Waits for the stream.
  [[nodiscard]] std::vector<T> read() const {
    if (on_host()) return {data_, data_ + size_};
    std::vector<T> content(size_);
    copy(content.data(), data_);
    return content;
  }

 private:
  void copy(T* to, const T* from) const {
    const std::size_t size = size_ * sizeof(T); // NOLINT(bugprone-sizeof-expression)
    REQUIRE(cudaMemcpyAsync(static_cast<void*>(to), static_cast<const void*>(from), size,
                            cudaMemcpyDefault, stream()) == cudaSuccess);
    REQUIRE(cudaStreamSynchronize(stream()) == cudaSuccess);
  }

  std::size_t size_;
  std::shared_ptr<void> memory_;
  T* data_ = nullptr;
};

/// Chunks in one buffer. Each begins at the `alignment` and no better, after a gap.
class chunks {
 public:
  chunks(const std::vector<bytes>& content, std::size_t alignment, space where = space::device)
      : data_{joined(content, alignment)}, pointers{addresses(), where}, sizes{sizes_, where} {}

  /// The front of each chunk. Requires the gaps to be untouched.
  [[nodiscard]] std::vector<bytes> read(const std::vector<std::size_t>& counts) const {
    const bytes all = data_.read();
    std::vector<bytes> fronts;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::uint8_t* const first = &all[offsets_[i]];
      REQUIRE(counts[i] <= sizes_[i]);
      REQUIRE((first[-1] == gap && first[sizes_[i]] == gap));
      fronts.emplace_back(first, first + counts[i]);
    }
    return fronts;
  }

 private:
  static constexpr std::uint8_t gap = 0xa5;

  bytes joined(const std::vector<bytes>& content, std::size_t alignment) {
    bytes all;
    for (const bytes& each : content) {
      all.resize((all.size() / (2 * alignment) + 1) * 2 * alignment + alignment, gap);
      offsets_.push_back(all.size());
      sizes_.push_back(each.size());
      all.insert(all.end(), each.begin(), each.end());
    }
    all.resize(all.size() + 64, gap);
    return all;
  }

  [[nodiscard]] std::vector<void*> addresses() const {
    std::vector<void*> each;
    for (const std::size_t offset : offsets_) each.push_back(data_.data() + offset);
    return each;
  }

  std::vector<std::size_t> offsets_;
  std::vector<std::size_t> sizes_;
  array<std::uint8_t> data_;

 public:
  array<void*> pointers;
  array<std::size_t> sizes;
};

} // namespace test
