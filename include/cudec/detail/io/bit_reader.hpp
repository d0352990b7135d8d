// The bounds-checked way to read untrusted bits from front to back.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

namespace cudec::detail {

/// A word whose `count` lowest bits are set. `count` is below 32.
CUDEC_DETAIL_INLINE constexpr std::uint32_t low_bits(std::uint32_t count) noexcept {
  return ~(0xffff'ffffU << count);
}

/// At least the `8 * Bytes - 7` bits from bit `position` on, the first as the lowest. Zeros follow
/// the end.
template <std::size_t Bytes = 8>
CUDEC_DETAIL_INLINE std::uint64_t peek_bits(const_byte_span bytes,
                                            std::uint64_t position) noexcept {
  const std::size_t first = position / 8;
  std::uint64_t bits = 0;
  if (first + Bytes <= bytes.size()) {
    CUDEC_DETAIL_UNROLL
    for (std::size_t i = 0; i < Bytes; ++i) bits |= std::uint64_t{bytes[first + i]} << 8 * i;
  } else {
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t i = bytes.size(); i > first; --i) bits = bits << 8 | bytes[i - 1];
  }
  return bits >> position % 8;
}

/// Reads each byte from its lowest bit. Past the end it reads zeros, so check `bytes_read`.
class bit_reader {
 public:
  CUDEC_DETAIL_INLINE explicit bit_reader(const_byte_span bytes) noexcept : bytes_{bytes} {}

  /// The next `count` bits, at most 25.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t peek(std::uint32_t count) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; held_ < count; held_ += 8, ++next_) {
      if (next_ < bytes_.size()) bits_ |= std::uint32_t{bytes_[next_]} << held_;
    }
    return bits_ & low_bits(count);
  }

  /// Moves past `count` of the bits that were last peeked at.
  CUDEC_DETAIL_INLINE void skip(std::uint32_t count) noexcept {
    bits_ >>= count;
    held_ -= count;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t read(std::uint32_t count) noexcept {
    const std::uint32_t bits = peek(count);
    skip(count);
    return bits;
  }

  /// The bytes of which any bit was read.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t bytes_read() const noexcept {
    return next_ - held_ / 8;
  }

 private:
  const_byte_span bytes_;
  std::size_t next_ = 0;
  std::uint32_t bits_ = 0;
  std::uint32_t held_ = 0;
};

} // namespace cudec::detail
