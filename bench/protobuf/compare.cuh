// Compares the end of an Arrow array on the GPU with an array on the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <cudec/protobuf/arrow.hpp>
#include <string_view>
#include <vector>

#include "gpu.cuh"

namespace bench {

template <class T>
std::vector<T> fetch(const void* array, std::size_t first, std::size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), static_cast<const T*>(array) + first, count * sizeof(T),
                   cudaMemcpyDeviceToHost));
  return values;
}

inline bool same_bytes(const void* on_gpu, std::size_t first, const void* expected,
                       std::size_t size) {
  return size == 0 || std::memcmp(fetch<char>(on_gpu, first, size).data(), expected, size) == 0;
}

inline bool same_bits(const void* on_gpu, std::size_t first, const void* expected,
                      std::size_t count) {
  if (on_gpu == nullptr || expected == nullptr) return on_gpu == expected;
  const auto got = fetch<std::uint8_t>(on_gpu, first / 8, (first % 8 + count + 7) / 8);
  const auto bit = [](const void* bits, std::size_t i) {
    return static_cast<const std::uint8_t*>(bits)[i / 8] >> i % 8 & 1;
  };
  for (std::size_t i = 0; i < count; ++i) {
    if (bit(got.data(), first % 8 + i) != bit(expected, i)) return false;
  }
  return true;
}

/// Offsets must have 32 bits.
// NOLINTNEXTLINE(misc-no-recursion): a type is a tree
inline bool ends_with(const ArrowSchema& type, const ArrowArray& on_gpu,
                      const ArrowArray& expected) {
  if (expected.length == 0) return true;
  if (on_gpu.length < expected.length) return false;
  const std::string_view format = type.format;
  const auto count = static_cast<std::size_t>(expected.length);
  const auto first = static_cast<std::size_t>(on_gpu.length - expected.length);
  bool equal = same_bits(on_gpu.buffers[0], first, expected.buffers[0], count);
  if (format == "b")
    return equal && same_bits(on_gpu.buffers[1], first, expected.buffers[1], count);
  if (format.find_first_of("+uz") != 0) {
    const std::size_t width = format.find_first_of("lLg") == 0 ? 8 : 4;
    return equal &&
           same_bytes(on_gpu.buffers[1], first * width, expected.buffers[1], count * width);
  }
  if (format != "+s") {
    const auto got = fetch<std::uint32_t>(on_gpu.buffers[1], first, count + 1);
    const auto* const offsets = static_cast<const std::uint32_t*>(expected.buffers[1]);
    equal = equal && std::equal(got.begin(), got.end(), offsets,
                                [&](std::uint32_t a, std::uint32_t b) { return a - got[0] == b; });
    if (format[0] != '+')
      return equal && same_bytes(on_gpu.buffers[2], got[0], expected.buffers[2], offsets[count]);
  }
  for (std::int64_t i = 0; equal && i < type.n_children; ++i) {
    equal = ends_with(*type.children[i], *on_gpu.children[i], *expected.children[i]);
  }
  return equal;
}

} // namespace bench
