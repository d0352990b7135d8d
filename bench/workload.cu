#include <algorithm>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpu.cuh"
#include "workload.cuh"

namespace bench {
namespace {

constexpr unsigned threads = 256;

/// A block per chunk: copies it, with the bits of `flip` inverted.
__global__ void replicate(const void* const* from, const void* const* to, const std::size_t* sizes,
                          std::uint8_t flip) {
  const auto* source = static_cast<const std::uint8_t*>(from[blockIdx.x]);
  auto* target = static_cast<std::uint8_t*>(const_cast<void*>(to[blockIdx.x]));
  const std::size_t size = sizes[blockIdx.x];
  for (std::size_t i = threadIdx.x; i < size; i += threads) target[i] = source[i] ^ flip;
}

/// A block per chunk: lowers `first_wrong` to its index if the two differ.
__global__ void compare(const void* const* expected, const void* const* actual,
                        const std::size_t* sizes, unsigned* first_wrong) {
  const auto* a = static_cast<const std::uint8_t*>(expected[blockIdx.x]);
  const auto* b = static_cast<const std::uint8_t*>(actual[blockIdx.x]);
  const std::size_t size = sizes[blockIdx.x];
  bool differs = false;
  for (std::size_t i = threadIdx.x; i < size; i += threads) differs |= a[i] != b[i];
  if (differs) atomicMin(first_wrong, blockIdx.x);
}

/// Where a chunk lies in the sample, and among the distinct compressed chunks.
struct piece {
  std::size_t plain_at;
  std::size_t plain_size;
  std::size_t encoded_at;
  std::size_t encoded_size;
};

std::vector<piece> cut(const shape& batch, const sample& source, encoder encode, bytes& encoded) {
  std::vector<piece> pieces;
  for (const auto [count, size] : batch.parts) {
    const std::size_t distinct = std::min(count, source.data.size() / size);
    if (distinct == 0) {
      throw std::runtime_error{source.name + " is shorter than a chunk of the shape " + batch.name};
    }
    for (std::size_t i = 0; i < distinct; ++i) {
      const bytes chunk = encode(std::span{source.data}.subspan(i * size, size));
      pieces.push_back({i * size, size, encoded.size(), chunk.size()});
      encoded.insert(encoded.end(), chunk.begin(), chunk.end());
    }
    for (std::size_t i = distinct; i < count; ++i)
      pieces.push_back(pieces[pieces.size() - distinct]);
  }
  if (batch.parts.size() > 1) std::ranges::shuffle(pieces, std::mt19937{1});
  return pieces;
}

constexpr std::size_t padded(std::size_t size, std::size_t alignment = 16) {
  return (size + alignment - 1) / alignment * alignment;
}

} // namespace

workload::workload(const shape& batch, const sample& source, encoder encode) : plain_(source.data) {
  bytes encoded;
  const std::vector<piece> pieces = cut(batch, source, encode, encoded);
  const thrust::device_vector<std::uint8_t> distinct(encoded);

  count = pieces.size();
  std::size_t input_bytes = 0;
  for (const piece& chunk : pieces) {
    input_bytes += padded(chunk.encoded_size, batch.alignment);
    encoded_bytes += chunk.encoded_size;
    decoded_bytes += chunk.plain_size;
    max_chunk_bytes = std::max(max_chunk_bytes, chunk.plain_size);
  }
  input_.resize(input_bytes);
  output_.resize(decoded_bytes);

  const auto column = [&](auto field) {
    std::vector<decltype(field(piece{}))> values;
    values.reserve(count);
    for (const piece& chunk : pieces) values.push_back(field(chunk));
    return values;
  };
  inputs = column([&batch, next = raw(input_)](const piece& chunk) mutable -> const void* {
    return std::exchange(next, next + padded(chunk.encoded_size, batch.alignment));
  });
  outputs = column([next = raw(output_)](const piece& chunk) mutable -> void* {
    return std::exchange(next, next + chunk.plain_size);
  });
  input_sizes = column([](const piece& chunk) { return chunk.encoded_size; });
  output_sizes = column([](const piece& chunk) { return chunk.plain_size; });
  expected =
      column([&](const piece& chunk) -> const void* { return raw(plain_) + chunk.plain_at; });
  const thrust::device_vector<const void*> originals =
      column([&](const piece& chunk) -> const void* { return raw(distinct) + chunk.encoded_at; });

  replicate<<<static_cast<unsigned>(count), threads>>>(raw(originals), raw(inputs),
                                                       raw(input_sizes), 0);
  check(cudaDeviceSynchronize());
}

void workload::poison() {
  replicate<<<static_cast<unsigned>(count), threads>>>(raw(expected), raw(outputs),
                                                       raw(output_sizes), 0xff);
  check(cudaGetLastError());
}

void workload::verify() const { require_equal(expected, outputs, output_sizes); }

void streams::allocate(std::size_t count, std::size_t capacity) {
  memory.assign(count * padded(capacity), 0);
  std::vector<void*> places(count);
  for (std::size_t i = 0; i < count; ++i) places[i] = raw(memory) + i * padded(capacity);
  pointers = places;
  sizes.assign(count, capacity);
}

void require_equal(const thrust::device_vector<const void*>& expected,
                   const thrust::device_vector<void*>& actual,
                   const thrust::device_vector<std::size_t>& sizes) {
  const auto chunks = static_cast<unsigned>(sizes.size());
  thrust::device_vector<unsigned> first_wrong(1, chunks);
  compare<<<chunks, threads>>>(raw(expected), raw(actual), raw(sizes), raw(first_wrong));
  check(cudaGetLastError());
  if (const unsigned wrong = first_wrong[0]; wrong != chunks) {
    throw std::runtime_error{"wrong bytes in chunk " + std::to_string(wrong)};
  }
}

} // namespace bench
