// Writes wire bytes, and splits files of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/protobuf/wire.hpp>
#include <stdexcept>
#include <vector>

#include "support/bytes.hpp"
#include "support/numbers.hpp"

namespace test {

/// Takes at least `size` bytes.
inline void put_varint(bytes& to, std::uint64_t value, std::size_t size = 1) {
  to = std::move(to) + varint(value, size);
}

inline bytes delimited(std::uint32_t number, const bytes& payload) {
  bytes field;
  put_varint(field, number * 8 + 2);
  put_varint(field, payload.size());
  field.insert(field.end(), payload.begin(), payload.end());
  return field;
}

/// The messages of a file in which each follows its size.
inline std::vector<bytes> split_messages(const bytes& file) {
  std::vector<bytes> messages;
  for (cudec::byte_reader reader{view(file)}; !reader.empty();) {
    std::uint64_t size = 0;
    cudec::const_byte_span message;
    if (cudec::read_leb128(reader, size) != cudec::cause::none || !reader.take(size, message)) {
      throw std::runtime_error{"the last message is cut short"};
    }
    messages.emplace_back(message.data(), message.data() + message.size());
  }
  return messages;
}

} // namespace test
