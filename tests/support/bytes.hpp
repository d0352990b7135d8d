// Byte strings, and how Catch2 prints results.
#pragma once

#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <ostream>
#include <vector>

namespace test {

using bytes = std::vector<std::uint8_t>;

inline cudec::const_byte_span view(const bytes& data) { return {data.data(), data.size()}; }

inline bytes operator+(bytes front, const bytes& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

} // namespace test

namespace cudec {

inline std::ostream& operator<<(std::ostream& out, status value) { return out << to_string(value); }
inline std::ostream& operator<<(std::ostream& out, cause value) { return out << to_string(value); }

inline std::ostream& operator<<(std::ostream& out, const result& value) {
  return out << '{' << value.status << ", " << value.cause << ", " << value.bytes << '}';
}

} // namespace cudec
