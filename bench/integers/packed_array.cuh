// Random FastLanes arrays on the GPU, and what they must decode to, worked out without cudec.
#pragma once

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>

#include <cstddef>
#include <cstdint>

#include "integers/harness.cuh"

namespace bench {

namespace fastlanes = cudec::fastlanes;

__device__ inline std::size_t reversed(std::size_t three_bits) {
  return __brev(static_cast<unsigned>(three_bits)) >> 29;
}

/// Element `index` of `packed`.
template <class T>
__device__ T unpacked(const T* packed, std::uint32_t width, std::size_t index) {
  constexpr std::size_t bits = 8 * sizeof(T);
  constexpr std::size_t lanes = 1024 / bits;
  const std::size_t lane = index % lanes;
  const std::size_t row = 8 * reversed((index % 128 - lane) / 16) + index % 1024 / 128;
  const std::size_t shift = row * width % bits;
  const T* const word = packed + (index / 1024 * width + row * width / bits) * lanes + lane;
  std::uint64_t value = word[0] >> shift;
  if (shift + width > bits) value |= std::uint64_t{word[lanes]} << (bits - shift);
  return static_cast<T>(value & ((std::uint64_t{1} << width) - 1));
}

/// Sums transposed `deltas`, each plus `reference`.
template <class T>
void sum_lanes(const T* deltas, const T* bases, T reference, std::size_t count, T* to) {
  constexpr std::size_t bits = 8 * sizeof(T);
  for_items(count / bits, [=] __device__(std::size_t i) {
    const std::size_t first = i * bits / 1024 * 1024;
    const std::size_t lane = i % (1024 / bits);
    T sum = bases[i];
    for (std::size_t row = 0; row < bits; ++row) {
      sum = static_cast<T>(sum + reference +
                           deltas[first + 128 * (row % 8) + 16 * reversed(row / 8) + lane]);
      to[first + 64 * (lane % 16) + 8 * reversed(lane / 16) + row] = sum;
    }
  });
}

/// Chooses one position in a hundred.
struct is_patched {
  __device__ bool operator()(std::uint32_t index) const { return scramble(index) % 100 == 0; }
};

template <class T>
struct packed_array {
  packed_array(std::size_t count, std::uint32_t width, bool patched)
      : codec{.width = width, .count = count},
        packed{random_array<T>(codec.packed_bytes() / sizeof(T))} {
    if (patched) add_patches();
  }

  void add_patches() {
    const std::size_t count = codec.count;
    const thrust::counting_iterator<std::uint32_t> indices{0};
    positions.resize(count / 50);
    positions.erase(thrust::copy_if(indices, indices + static_cast<int>(count), positions.begin(),
                                    is_patched{}),
                    positions.end());
    values = random_array<T>(positions.size());
    chunks.resize(count / 1024);
    for_items(chunks.size(), [to = raw(chunks), first = raw(positions),
                              n = positions.size()] __device__(std::size_t i) {
      to[i] = static_cast<std::uint32_t>(
          thrust::lower_bound(thrust::seq, first, first + n, 1024 * i) - first);
    });
    codec.patches.positions = {raw(positions), positions.size()};
    codec.patches.values = {raw(values), values.size()};
    codec.patches.chunks = {raw(chunks), chunks.size()};
  }

  void unpack(T* to) const {
    for_items(codec.count,
              [to, from = raw(packed), width = codec.width, offset = codec.offset] __device__(
                  std::size_t i) { to[i] = unpacked(from, width, offset + i); });
    for_items(positions.size(), [to, at = raw(positions), from = raw(values)] __device__(
                                    std::size_t i) { to[at[i]] = from[i]; });
  }

  [[nodiscard]] auto input() const {
    return cudec::equal_chunks(raw(packed), codec.packed_bytes(), codec.packed_bytes());
  }

  /// All that a decoder must read.
  [[nodiscard]] std::size_t bytes() const {
    return codec.packed_bytes() + positions.size() * (4 + sizeof(T)) +
           4 * codec.patches.chunks.size();
  }

  fastlanes::bitpacked<T> codec;
  device_array<T> packed;
  device_array<std::uint32_t> positions;
  device_array<T> values;
  device_array<std::uint32_t> chunks;
};

} // namespace bench
