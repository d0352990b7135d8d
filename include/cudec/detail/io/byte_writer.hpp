// The bounds-checked writer of encoders.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/word.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Stores the `count` lowest bytes of `value`, lowest first, and returns their end.
CUDEC_DETAIL_INLINE std::uint8_t* store_number(std::uint8_t* to, std::uint64_t value,
                                               std::uint32_t count) noexcept {
  for (std::uint32_t i = 0; i < count; ++i) to[i] = static_cast<std::uint8_t>(value >> 8 * i);
  return to + count;
}

CUDEC_DETAIL_INLINE std::uint8_t* store_big_endian(std::uint8_t* to, std::uint32_t value) noexcept {
  return store_number(to, pick_bytes(value, 0, 0x0123), 4);
}

/// The end of a stream that grows. Each thread of a group has its own, and keeps it equal.
struct byte_writer {
  byte_span output;
  std::size_t size = 0; ///< It counts on past the capacity, and then nothing more is written.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool overflowed() const noexcept {
    return size > output.size();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE byte_span rest() const noexcept {
    return output.subspan(min(size, output.size()));
  }

  /// The place of the next `count` bytes, or null if they do not fit.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* claim(std::size_t count) noexcept {
    size += count;
    return overflowed() ? nullptr : output.data() + (size - count);
  }

  /// Appends a little-endian integer of `count` bytes.
  template <class Group>
  CUDEC_DETAIL_INLINE void put(Group group, std::uint64_t value, std::uint32_t count) noexcept {
    std::uint8_t* const to = claim(count);
    if (to != nullptr && group.rank() == 0) store_number(to, value, count);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE result outcome() const noexcept {
    return overflowed() ? failure(cause::output_full) : success(size);
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
