// One thread's part of a stream of bits that a group writes, lowest bit first.
//
// A thread stores the aligned words that begin among its own bits. It fills its last word by going
// on into the next thread's bits, so no word is shared.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

/// At most 32 bits, above which `value` has none.
struct bit_field {
  std::uint32_t value;
  std::uint32_t count;

  [[nodiscard]] CUDEC_DETAIL_INLINE bit_field then(bit_field more) const noexcept {
    return {value | more.value << count, count + more.count};
  }
};

class bit_writer {
 public:
  /// The thread has `count` bits from `first` on. The stream has fewer than 2^28 bytes.
  CUDEC_DETAIL_INLINE bit_writer(byte_span stream, std::uint32_t first,
                                 std::uint32_t count) noexcept
      : data_{stream.data()}, size_{static_cast<std::int32_t>(stream.size())} {
    const std::uint32_t skew = misalignment(data_, 4);
    held_ = (8 * skew + first) % 32;
    at_ = static_cast<std::int32_t>((first - held_)) / 8;
    begin_ = first == 0 || held_ == 0 ? at_ : at_ + 4;
    end_ = count == 0 ? at_ : at_ + static_cast<std::int32_t>((held_ + count + 31) / 32 * 4);
  }

  /// For a thread that writes from the start, alone, and no more than fits.
  CUDEC_DETAIL_INLINE explicit bit_writer(byte_span room) noexcept
      : bit_writer{room, 0, static_cast<std::uint32_t>(8 * room.size())} {}

  /// Whether the thread has a word left to fill.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool wants_more() const noexcept {
    return max(at_, begin_) < end_;
  }

  CUDEC_DETAIL_INLINE void write(bit_field field) noexcept {
    bits_ |= std::uint64_t{field.value} << held_;
    held_ += field.count;
    if (held_ < 32) return;
    store();
    bits_ >>= 32;
    held_ -= 32;
    at_ += 4;
  }

  /// Ends the stream with zeros, and returns its size in bytes.
  CUDEC_DETAIL_INLINE std::uint32_t finish() noexcept {
    size_ = min(size_, at_ + static_cast<std::int32_t>((held_ + 7) / 8));
    store();
    return static_cast<std::uint32_t>(size_);
  }

  /// Ends a stream that is read backwards from a set bit.
  CUDEC_DETAIL_INLINE std::uint32_t finish_marked() noexcept {
    write({1, 1});
    return finish();
  }

 private:
  CUDEC_DETAIL_INLINE void store() const noexcept {
    if (at_ < begin_ || at_ >= end_) return;
    if (at_ >= 0 && at_ + 4 <= size_) {
      store_words(data_ + at_, words<1>{static_cast<std::uint32_t>(bits_)});
      return;
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::int32_t i = max(at_, 0); i < min(at_ + 4, size_); ++i) {
      data_[i] = static_cast<std::uint8_t>(bits_ >> 8 * (i - at_));
    }
  }

  std::uint8_t* data_;
  std::int32_t size_;
  std::int32_t at_;    // the word being filled, which may begin before the stream
  std::int32_t begin_; // the thread's own words
  std::int32_t end_;
  std::uint32_t held_;
  std::uint64_t bits_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
