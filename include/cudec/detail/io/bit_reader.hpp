// The bounds-checked way to read untrusted bits from front to back.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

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
  /// Of fewer than 2^31 bytes.
  CUDEC_DETAIL_INLINE explicit bit_reader(const_byte_span bytes) noexcept
      : data_{bytes.data()}, size_{static_cast<std::uint32_t>(bytes.size())} {
    ask();
  }

  /// At least the next 16 bits. It has no branch, and its loads have a call's time to arrive.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t peek() noexcept {
    if (held_ < 16) {
      bits_ |= (ahead_[0] + 256 * ahead_[1]) << held_;
      held_ += 16;
      next_ += 2;
      ask();
    }
    return bits_;
  }

  /// Moves past `count` of the bits that were last peeked at.
  CUDEC_DETAIL_INLINE void skip(std::uint32_t count) noexcept {
    bits_ >>= count;
    held_ -= count;
  }

  /// The bytes of which any bit was read.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t bytes_read() const noexcept {
    return next_ - held_ / 8;
  }

 private:
  CUDEC_DETAIL_INLINE void ask() noexcept {
    const std::uint8_t* const from = data_ + min(next_, size_);
    ahead_[0] = next_ < size_ ? from[0] : 0;
    ahead_[1] = next_ + 1 < size_ ? from[1] : 0;
  }

  const std::uint8_t* data_;
  std::uint32_t size_;
  std::uint32_t next_ = 0; // of the bytes in `ahead_`
  std::uint32_t ahead_[2] = {};
  std::uint32_t bits_ = 0;
  std::uint32_t held_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
