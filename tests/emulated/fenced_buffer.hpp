// Host memory of an exact size and alignment, with any access next to it reported.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>

#include "support/bytes.hpp"

namespace test {

/// AddressSanitizer guards the far end to the byte, but not the start of a word that a buffer
/// begins in the middle of. So the build has loads call fenced_buffer.cpp, which checks that too.
class fenced_buffer {
 public:
  /// A copy of `content` that begins `skew` bytes past a multiple of 128.
  fenced_buffer(const bytes& content, std::size_t skew);
  fenced_buffer(const fenced_buffer&) = delete;
  fenced_buffer& operator=(const fenced_buffer&) = delete;
  ~fenced_buffer();

  [[nodiscard]] cudec::byte_span span() const { return {block_ + skew_, size_}; }

  /// How many loads and stores have fallen inside it.
  [[nodiscard]] std::size_t accesses() const;

 private:
  std::uint8_t* block_;
  std::size_t skew_;
  std::size_t size_;
  std::size_t fence_;
};

/// How many loads and stores the program has made, wherever they fell.
std::size_t all_accesses();

} // namespace test
