// Byte strings, and how Catch2 prints results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <ostream>
#include <utility>
#include <vector>

namespace test {

using bytes = std::vector<std::uint8_t>;

inline cudec::const_byte_span view(const bytes& data) { return {data.data(), data.size()}; }

/// CUDA 12.4's spans have iterators that the standard library does not take.
inline bytes copy_of(cudec::const_byte_span data) {
  return {data.data(), data.data() + data.size()};
}

template <class T>
std::vector<T> operator+(std::vector<T> front, const std::vector<T>& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

inline std::size_t leading_zeros(cudec::const_byte_span data) {
  std::size_t count = 0;
  while (count < data.size() && data[count] == 0) ++count;
  return count;
}

inline bytes repeated(const bytes& part, std::size_t times) {
  bytes whole;
  for (std::size_t i = 0; i < times; ++i) whole = std::move(whole) + part;
  return whole;
}

} // namespace test

namespace cudec {

inline std::ostream& operator<<(std::ostream& out, status value) { return out << to_string(value); }
inline std::ostream& operator<<(std::ostream& out, cause value) { return out << to_string(value); }

inline std::ostream& operator<<(std::ostream& out, const result& value) {
  return out << '{' << value.status << ", " << value.cause << ", " << value.bytes << '}';
}

} // namespace cudec
