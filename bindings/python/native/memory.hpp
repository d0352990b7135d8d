// Bytes, where they lie, and what keeps them alive.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace native {

/// A GPU's number, or one of the next three.
using location = int;
inline constexpr location on_host = -1;
inline constexpr location any_gpu = -2;
inline constexpr location in_files = -3;

inline std::string name_of(location place) {
  if (place == any_gpu) return "cuda";
  return place >= 0 ? "cuda:" + std::to_string(place) : "cpu";
}

struct owner {
  virtual ~owner() = default;

  /// Whether another library has the memory, and so may have work on it on any stream.
  std::atomic<bool> is_shared = false;
};

struct memory {
  std::uint8_t* data = nullptr;
  std::size_t size = 0;
  location place = on_host;
  bool is_read_only = false;
  std::shared_ptr<owner> keeper;

  void require(std::size_t start, std::size_t bytes) const {
    if (start > size || bytes > size - start) {
      throw std::invalid_argument{"a range lies outside its buffer of " + std::to_string(size) +
                                  " bytes"};
    }
  }

  [[nodiscard]] memory slice(std::size_t start, std::size_t bytes) const {
    require(start, bytes);
    return {data + start, bytes, place, is_read_only, keeper};
  }
};

/// Chunks in one place. Only `add` changes them, which keeps their totals.
struct batch {
  batch(location where, std::vector<std::shared_ptr<owner>> owners)
      : place{where}, keepers{std::move(owners)} {}
  explicit batch(const memory& whole) : batch{whole.place, {whole.keeper}} {
    add(whole.data, whole.size);
  }

  batch(const memory& whole, std::span<const std::int64_t> starts,
        std::span<const std::int64_t> lengths)
      : batch{whole.place, {whole.keeper}} {
    if (starts.size() != lengths.size()) throw std::invalid_argument{"a start has no size"};
    pointers.reserve(starts.size());
    sizes.reserve(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
      whole.require(static_cast<std::size_t>(starts[i]), static_cast<std::size_t>(lengths[i]));
      add(whole.data + starts[i], static_cast<std::size_t>(lengths[i]));
    }
  }

  [[nodiscard]] std::size_t count() const { return sizes.size(); }

  [[nodiscard]] memory at(std::size_t index) const {
    return {pointers.at(index), sizes[index], place, false,
            keepers[keepers.size() == 1 ? 0 : index]};
  }

  void add(std::uint8_t* data, std::size_t size) {
    pointers.push_back(data);
    sizes.push_back(size);
    bytes += size;
    largest = std::max(largest, size);
    begin = std::min(begin, reinterpret_cast<std::uintptr_t>(data));
    end = std::max(end, reinterpret_cast<std::uintptr_t>(data) + size);
  }

  /// Whether a chunk shares a byte with the other's chunk of its number.
  [[nodiscard]] bool overlaps(const batch& other) const {
    if (end <= other.begin || other.end <= begin) return false;
    for (std::size_t i = 0; i < count(); ++i) {
      if (std::max(pointers[i], other.pointers[i]) <
          std::min(pointers[i] + sizes[i], other.pointers[i] + other.sizes[i]))
        return true;
    }
    return false;
  }

  location place;
  std::vector<std::shared_ptr<owner>> keepers; ///< One for all, or one for each.
  std::vector<std::uint8_t*> pointers;
  std::vector<std::size_t> sizes;
  std::size_t bytes = 0;
  std::size_t largest = 0;
  std::uintptr_t begin = UINTPTR_MAX;
  std::uintptr_t end = 0;
  memory arrays; ///< The pointers and then the sizes, if they are kept on the GPU too.
};

} // namespace native
