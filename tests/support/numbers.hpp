// Little-endian integers of any width up to eight bytes, held in 64 bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/bytes.hpp"
#include "support/samples.hpp"

namespace test {

using numbers = std::vector<std::uint64_t>;

inline std::uint64_t low_bits(std::uint64_t value, std::size_t count) {
  return count >= 64 ? value : value & ((std::uint64_t{1} << count) - 1);
}

/// As LEB128, padded to at least `size` bytes.
inline bytes varint(std::uint64_t value, std::size_t size = 1) {
  bytes all;
  for (; value >= 0x80 || all.size() + 1 < size; value >>= 7)
    all.push_back(static_cast<std::uint8_t>(value | 0x80));
  return std::move(all) + bytes{static_cast<std::uint8_t>(value)};
}

/// The whole elements of `data`.
inline numbers to_numbers(const bytes& data, std::size_t width) {
  numbers values(data.size() / width);
  for (std::size_t i = 0; i < values.size() * width; ++i) {
    values[i / width] |= std::uint64_t{data[i]} << 8 * (i % width);
  }
  return values;
}

/// Keeps the low `width` bytes of each value.
inline bytes to_bytes(const numbers& values, std::size_t width) {
  bytes data(values.size() * width);
  for (std::size_t i = 0; i < data.size(); ++i) {
    data[i] = static_cast<std::uint8_t>(values[i / width] >> 8 * (i % width));
  }
  return data;
}

inline bytes little_endian(std::uint64_t value, std::size_t width) {
  return to_bytes({value}, width);
}

inline bytes words(const numbers& values) { return to_bytes(values, 4); }

inline std::uint64_t to_zigzag(std::uint64_t value, std::size_t bits) {
  const bool negative = (value >> (bits - 1) & 1) != 0;
  return low_bits(negative ? ~value * 2 + 1 : value * 2, bits);
}

inline std::uint64_t from_zigzag(std::uint64_t code, std::size_t bits) {
  return low_bits(code % 2 == 0 ? code / 2 : ~(code / 2), bits);
}

inline std::uint64_t random_bits(std::size_t count, random_source& random) {
  return low_bits(to_numbers(random.noise(8), 8).front(), count);
}

/// Values of up to `bits` bits, in runs that are each as long as some other number of bits.
inline numbers random_numbers(std::size_t count, std::size_t bits, random_source& random) {
  numbers values;
  while (values.size() < count) {
    const std::size_t length = random.between(0, bits);
    for (std::size_t run = random.between(1, 70); run > 0; --run) {
      values.push_back(random_bits(length, random));
    }
  }
  values.resize(count);
  return values;
}

} // namespace test
