// Reads untrusted bits from back to front, as entropy coders that work like a stack need.
//
// The lanes of a warp each read a stream of their own, and all wait if one does. So a reader keeps
// the bytes ahead of it in a ring, which asynchronous copies fill a step before they are needed.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

template <std::uint32_t Bytes>
struct bit_ring {
  static_assert(Bytes >= 64 && (Bytes & (Bytes - 1)) == 0);
  alignas(vector_bytes) std::uint32_t words[Bytes / 4];
  std::uint32_t wrapped[4]; ///< Two repeat the first, so that a load of three need not wrap.
};

/// A stream is one little-endian number, whose highest set bit marks where reading starts.
CUDEC_DETAIL_INLINE bool has_start_mark(const_byte_span stream) noexcept {
  return !stream.empty() && stream.back() != 0;
}

/// One thread's cursor. Past the stream's first bit it reads junk, so check `bits_left`. `Global`
/// promises that the stream is in global memory, and the ring in shared memory.
template <std::uint32_t RingBytes, bool Global>
class backward_reader {
  static constexpr std::int32_t vector = vector_bytes;
  static constexpr std::int32_t window_bits = 64;
  static constexpr std::int32_t window_bytes = 12; // the words that hold those
  static constexpr std::int32_t step_bytes = (RingBytes - window_bytes - vector - 8) / 2;

 public:
  /// The most that may be skipped between two calls of `refill`.
  static constexpr std::uint32_t step_bits = 8 * step_bytes;

  /// `stream` has its start mark, and fewer than 2^27 bytes. The bytes from `earliest` up to it may
  /// be loaded too, which is faster than sparing them.
  CUDEC_DETAIL_INLINE backward_reader(const_byte_span stream, const std::uint8_t* earliest,
                                      bit_ring<RingBytes>& ring) noexcept
      : ring_{reinterpret_cast<std::uint8_t*>(&ring)},
        origin_{address_of(stream.data()) / vector_bytes * vector_bytes} {
    const auto skew = static_cast<std::int32_t>(misalignment(stream.data(), vector_bytes));
    const std::int32_t end = skew + static_cast<std::int32_t>(stream.size());
    const auto mark = bit::bit_width(std::uint32_t{stream.back()}) - 1;
    floor_ = 8 * skew - window_bits;
    position_ = 8 * (end - 1) + static_cast<std::int32_t>(mark) - window_bits;
    first_ = address_of(earliest) <= origin_ ? 0 : skew;
    asked_ = end / vector * vector;
    copy_part(end);
    CUDEC_DETAIL_NO_UNROLL
    while (has_room()) ask();
    await();
  }

  backward_reader(const backward_reader&) = delete;
  backward_reader& operator=(const backward_reader&) = delete;

  /// Leaves no copy in flight, so the ring's memory is free for other uses.
  CUDEC_DETAIL_INLINE ~backward_reader() { await_copies(); }

  /// Branches cost a lone warp more than anything else here, so the usual step takes one.
  CUDEC_DETAIL_INLINE void refill() noexcept {
    await();
    CUDEC_DETAIL_UNROLL
    for (std::int32_t i = 0; i < 2; ++i) {
      const bool is_inside = asked_ > vector;
      const bool asks = has_room() && is_inside;
      asked_ -= asks ? vector : 0;
      if (asks) start_vector_copy<Global>(place_of(asked_), source_of(asked_));
    }
    constexpr std::int32_t far = 2 * line_bytes;
    if (asked_ > far) prefetch(source_of(asked_ - far));
    CUDEC_DETAIL_NO_UNROLL
    while (asked_ > max(0, (position_ >> 3) - 2 * step_bytes - 4)) ask();
  }

  /// Negative once more was read than there is.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::int32_t bits_left() const noexcept {
    return position_ - floor_;
  }

  /// Goes back to where `bits_left` was this, since the last `refill`.
  CUDEC_DETAIL_INLINE void rewind(std::int32_t bits) noexcept { position_ = floor_ + bits; }

  CUDEC_DETAIL_INLINE void skip(std::uint32_t count) noexcept {
    position_ -= static_cast<std::int32_t>(count);
  }

  /// The next 64 bits. The first to be read is the highest.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t ahead() const noexcept {
    const auto shift = static_cast<std::uint32_t>(position_);
    const std::uint8_t* const from = place_of(position_ >> 3 & ~3);
    const std::uint32_t middle = load_words<1>(from + 4).at[0];
    return std::uint64_t{funnel_shift(middle, load_words<1>(from + 8).at[0], shift)} << 32 |
           funnel_shift(load_words<1>(from).at[0], middle, shift);
  }

  /// Reads `count` bits, fewer than 32.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t read(std::uint32_t count) noexcept {
    const auto bits = static_cast<std::uint32_t>(ahead() >> 32);
    skip(count);
    return funnel_shift_up(bits, 0, count);
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint8_t* place_of(std::int32_t at) const noexcept {
    return ring_ + static_cast<std::uint32_t>(at) % RingBytes;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const std::uint8_t* source_of(std::int32_t at) const noexcept {
    return byte_at<Global>(origin_ + static_cast<std::uint32_t>(at));
  }

  /// Whether the next vector's place holds only bytes that have been read.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_room() const noexcept {
    return asked_ - vector + std::int32_t{RingBytes} >= (position_ >> 3) + window_bytes;
  }

  CUDEC_DETAIL_INLINE void ask() noexcept {
    asked_ -= vector;
    if (asked_ < first_) return copy_part(asked_ + vector);
    start_vector_copy<Global>(place_of(asked_), source_of(asked_));
  }

  /// Fills the latest vector with what may be loaded of it before `end`, and zeros.
  CUDEC_DETAIL_INLINE void copy_part(std::int32_t end) const noexcept {
    store_words(place_of(asked_), words<4>{});
    CUDEC_DETAIL_NO_UNROLL
    for (std::int32_t at = max(asked_, first_); at < end; ++at) *place_of(at) = *source_of(at);
  }

  CUDEC_DETAIL_INLINE void await() const noexcept {
    await_copies();
    store_words(ring_ + RingBytes, load_words<2>(ring_));
  }

  std::uint8_t* ring_;
  std::uintptr_t origin_; // the rest count from this address
  std::int32_t position_; // the lowest bit of `ahead`
  std::int32_t floor_;    // the position at which no bits are left
  std::int32_t first_;    // the first byte that may be loaded
  std::int32_t asked_;    // the bytes from here up are in the ring, or on their way
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
