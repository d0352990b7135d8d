// Reads untrusted bits from back to front, as entropy coders that work like a stack need.
//
// The lanes of a warp each read a stream of their own, and all wait if one does. So a reader keeps
// the bytes ahead of it in a ring, which asynchronous copies fill a step before they are needed.
#pragma once

#include <cstdint>
#include <cuda/std/bit>
#include <cudec/core/bit_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/copy.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/group/word.hpp>

namespace cudec::detail::entropy {

template <std::uint32_t Bytes>
struct bit_ring {
  static_assert(Bytes >= 64 && (Bytes & (Bytes - 1)) == 0);
  alignas(vector_bytes) std::uint32_t words[Bytes / 4];
};

/// A stream is one little-endian number, whose highest set bit marks where reading starts.
CUDEC_DETAIL_INLINE bool has_start_mark(const_byte_span stream) noexcept {
  return !stream.empty() && stream.back() != 0;
}

/// One thread's cursor. Past the stream's first bit it reads junk, so check `bits_left`.
template <std::uint32_t RingBytes>
class backward_reader {
  static constexpr std::int32_t vector = vector_bytes;
  static constexpr std::int32_t reach = 8; // bytes that a peek loads on either side of the cursor

 public:
  /// The most that may be skipped between two calls of `refill`.
  static constexpr std::uint32_t step_bits = (RingBytes - 2 * reach - vector - 4) / 2 * 8;

  /// `stream` has its start mark, and fewer than 2^27 bytes. The bytes from `earliest` up to it may
  /// be loaded too, which is faster than sparing them.
  CUDEC_DETAIL_INLINE backward_reader(const_byte_span stream, const std::uint8_t* earliest,
                                      bit_ring<RingBytes>& ring) noexcept
      : ring_{ring}, origin_{address_of(stream.data()) / vector_bytes * vector_bytes} {
    const auto skew = static_cast<std::int32_t>(misalignment(stream.data(), vector_bytes));
    const std::int32_t end = skew + static_cast<std::int32_t>(stream.size());
    const auto mark = cuda::std::bit_width(std::uint32_t{stream.back()}) - 1;
    floor_ = 8 * skew;
    position_ = 8 * (end - 1) + static_cast<std::int32_t>(mark);
    first_ = address_of(earliest) <= origin_ ? 0 : skew;
    asked_ = end / vector * vector;
    copy_part(asked_, end);
    refill();
    await_copies();
  }

  backward_reader(const backward_reader&) = delete;
  backward_reader& operator=(const backward_reader&) = delete;

  /// Leaves no copy in flight, so the ring's memory is free for other uses.
  CUDEC_DETAIL_INLINE ~backward_reader() { await_copies(); }

  CUDEC_DETAIL_INLINE void refill() noexcept {
    constexpr std::int32_t line = line_bytes;
    await_copies();
    const std::int32_t lowest = (position_ >> 3) + reach + vector - std::int32_t{RingBytes};
    CUDEC_DETAIL_NO_UNROLL
    while (asked_ >= lowest) {
      asked_ -= vector;
      if (asked_ < first_) {
        copy_part(asked_, asked_ + vector);
      } else {
        start_vector_copy(place_of(asked_), source_of(asked_));
        if (asked_ > 2 * line) prefetch(source_of(asked_ - 2 * line + vector));
      }
    }
  }

  /// Negative once more was read than there is.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::int32_t bits_left() const noexcept {
    return position_ - floor_;
  }

  CUDEC_DETAIL_INLINE void skip(std::uint32_t count) noexcept {
    position_ -= static_cast<std::int32_t>(count);
  }

  /// The next 64 bits. The first to be read is the highest.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t ahead() const noexcept {
    const std::uint32_t middle = word(-1);
    return std::uint64_t{funnel_shift(middle, word(0), shift())} << 32 |
           funnel_shift(word(-2), middle, shift());
  }

  /// The last 32 bits that were skipped. The latest is the lowest.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t behind() const noexcept {
    return funnel_shift(word(0), word(1), shift());
  }

  /// Reads `count` bits, fewer than 32.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t read(std::uint32_t count) noexcept {
    skip(count);
    return behind() & low_bits(count);
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t shift() const noexcept {
    return static_cast<std::uint32_t>(position_) % 32;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t word(std::int32_t from_cursor) const noexcept {
    const std::int32_t at = ((position_ >> 3) + 4 * from_cursor) & ~3;
    return load_words<1>(place_of(at)).at[0];
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* place_of(std::int32_t at) const noexcept {
    return reinterpret_cast<std::uint8_t*>(ring_.words) + static_cast<std::uint32_t>(at) % RingBytes;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const std::uint8_t* source_of(std::int32_t at) const noexcept {
    return byte_at<false>(origin_ + static_cast<std::uint32_t>(at));
  }

  /// Fills the vector at `begin` with what may be loaded of it before `end`, and zeros.
  CUDEC_DETAIL_INLINE void copy_part(std::int32_t begin, std::int32_t end) const noexcept {
    store_words(place_of(begin), words<4>{});
    CUDEC_DETAIL_NO_UNROLL
    for (std::int32_t at = max(begin, first_); at < end; ++at) *place_of(at) = *source_of(at);
  }

  bit_ring<RingBytes>& ring_;
  std::uintptr_t origin_; // the rest count from this address
  std::int32_t floor_;    // the stream's first bit
  std::int32_t position_; // the bits from here up have been read
  std::int32_t first_;    // the first byte that may be loaded
  std::int32_t asked_;    // the bytes from here up are in the ring, or on their way
};

} // namespace cudec::detail::entropy
