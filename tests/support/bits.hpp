// Fields of bits, packed into bytes from the lowest bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/bytes.hpp"

namespace test {

struct bits {
  std::size_t value;
  std::size_t count;
};

/// Each from its lowest bit. Zeros fill the last byte.
inline bytes packed(const std::vector<bits>& fields) {
  bytes data;
  std::size_t at = 0;
  for (const bits& field : fields) {
    for (std::size_t i = 0; i < field.count; ++i, ++at) {
      if (at % 8 == 0) data.push_back(0);
      data.back() |= static_cast<std::uint8_t>((field.value >> i & 1) << at % 8);
    }
  }
  return data;
}

} // namespace test
