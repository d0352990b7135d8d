// The bounds-checked way to read untrusted bytes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// A cursor that never leaves its span. A read that does not fit returns false and changes
/// nothing. Copy the reader to look ahead.
class byte_reader {
 public:
  CUDEC_HOST_DEVICE constexpr explicit byte_reader(const_byte_span bytes) noexcept
      : next_{bytes.data()}, remaining_{bytes.size()} {}

  /// The bytes not yet read.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr const_byte_span rest() const noexcept {
    return {next_, remaining_};
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr std::size_t remaining() const noexcept {
    return remaining_;
  }

  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool empty() const noexcept { return remaining_ == 0; }

  /// Reads the next `count` bytes as a view of the input.
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool take(std::size_t count,
                                                      const_byte_span& bytes) noexcept {
    if (count > remaining_) return false;
    bytes = {next_, count};
    next_ += count;
    remaining_ -= count;
    return true;
  }

  /// Reads a little-endian integer at any alignment.
  template <std::unsigned_integral T>
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool read(T& value) noexcept {
    const_byte_span bytes;
    if (!take(sizeof(T), bytes)) return false;
    value = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) value |= static_cast<T>(T{bytes[i]} << 8 * i);
    return true;
  }

  /// Reads a big-endian integer at any alignment.
  template <std::unsigned_integral T>
  [[nodiscard]] CUDEC_HOST_DEVICE constexpr bool read_big_endian(T& value) noexcept {
    const_byte_span bytes;
    if (!take(sizeof(T), bytes)) return false;
    value = 0;
    for (std::size_t i = 0; i < sizeof(T); ++i) value = static_cast<T>(value << 8 | bytes[i]);
    return true;
  }

 private:
  const std::uint8_t* next_;
  std::size_t remaining_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
