// What the oracles of containers share.
#pragma once

#include <algorithm>
#include <array>
#include <cudec/core/byte_reader.hpp>
#include <optional>

#include "conformance/subject.hpp"
#include "support/numbers.hpp"

namespace test::framing {

using cudec::byte_reader;
using cudec::cause;
using cudec::failure;
using cudec::success;

template <class Blocks>
bytes block_of(const bytes& plain) {
  return Blocks::reference().encode(plain, {}, encoders::usual).front();
}

/// An empty block is none.
template <class Blocks>
std::optional<bytes> expand(cudec::const_byte_span block, std::size_t capacity) {
  if (block.empty()) return std::nullopt;
  return Blocks::reference().decode(copy_of(block), capacity, {});
}

inline bytes big_endian(std::size_t value) {
  bytes word = little_endian(value, 4);
  std::ranges::reverse(word);
  return word;
}

inline bytes sized(const bytes& data) { return big_endian(data.size()) + data; }

inline bool take_sized(byte_reader& input, cudec::const_byte_span& data) {
  std::uint32_t size = 0;
  return input.read_big_endian(size) && input.take(size, data);
}

inline bool skip(byte_reader& input, const bytes& expected) {
  cudec::const_byte_span data;
  return input.rest().size() >= expected.size() &&
         std::equal(expected.begin(), expected.end(), input.rest().begin()) &&
         input.take(expected.size(), data);
}

inline bytes cut_short(bytes data) {
  data.pop_back();
  return data;
}

inline rule_case bad(const char* name, const bytes& input, cause broken) {
  return {name, input, failure(broken), 70'000};
}

inline const bytes& text() {
  static const bytes letters(40, 't');
  return letters;
}

/// `Framing` has `in_blocks`, `decode`, `invent` and `rule_cases`.
template <class Framing, class Blocks>
oracle oracle_of(const char* name, bool has_vectors = true) {
  const auto encode = [](const bytes& plain, const bytes& /*dictionary*/, encoders chosen) {
    std::vector<bytes> streams{Framing::in_blocks(plain, 250)};
    if (chosen == encoders::all) streams.push_back(Framing::in_blocks(plain, 65'536));
    return streams;
  };
  const auto decode = [](const bytes& input, std::size_t capacity, const bytes& /*dictionary*/) {
    return Framing::decode(byte_reader{view(input)}, capacity);
  };
  return {.name = name,
          .encode = encode,
          .decode = decode,
          .invent = [](random_source& random, std::size_t) { return Framing::invent(random); },
          .rule_cases = Framing::rule_cases,
          .may_accept_wrongly = Blocks::reference().may_accept_wrongly,
          .is_lz = has_vectors,
          .finds_matches = true,
          .in_blocks = Framing::in_blocks};
}

inline std::uint32_t crc32c_of(const bytes& plain) {
  static const auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; std::uint32_t& crc : remainders) {
      crc = byte++;
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc % 2 * 0x82f6'3b78);
    }
    return remainders;
  }();
  std::uint32_t crc = ~0U;
  for (const std::uint8_t byte : plain) crc = crc >> 8 ^ table[(crc ^ byte) % 256];
  return ~crc;
}

} // namespace test::framing
