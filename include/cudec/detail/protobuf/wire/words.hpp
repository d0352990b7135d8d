// Reads a message eight bytes at a time.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

inline constexpr std::uint64_t top_bits = 0x8080'8080'8080'8080;

/// The `count` bytes, fewer than 8, at `from`. That is aligned if `Ascending`, and otherwise their
/// end is.
template <bool Ascending>
CUDEC_DETAIL_INLINE std::uint64_t load_part(const std::uint8_t* from,
                                            std::uint32_t count) noexcept {
  const auto piece = [&]<class U>(U zero) -> std::uint64_t {
    const std::uint32_t at = count & (Ascending ? 8 - 2 * sizeof(U) : sizeof(U) - 1);
    return std::uint64_t{(count & sizeof(U)) != 0 ? load_aligned<U>(from + at, 0) : zero} << 8 * at;
  };
  return piece(std::uint8_t{}) | piece(std::uint16_t{}) | piece(std::uint32_t{});
}

/// Stores the low `count` bytes of `word`, as `load_part` would read them.
template <bool Ascending>
CUDEC_DETAIL_INLINE void store_part(std::uint8_t* to, std::uint64_t word,
                                    std::uint32_t count) noexcept {
  const auto piece = [&]<class U>(U /*type*/) {
    const std::uint32_t at = count & (Ascending ? 8 - 2 * sizeof(U) : sizeof(U) - 1);
    if ((count & sizeof(U)) != 0) pack<U, 1>{{static_cast<U>(word >> 8 * at)}}.store(to + at);
  };
  piece(std::uint8_t{});
  piece(std::uint16_t{});
  piece(std::uint32_t{});
}

struct varint {
  std::uint64_t value;
  std::uint32_t size; ///< Above `max_leb128_bytes` if it does not end in time.
};

/// Fewer than 2^31 bytes, at any alignment. The words at the two ends, which reach outside them,
/// are put together once, so that no other read needs a slow path.
class word_reader {
 public:
  CUDEC_DETAIL_INLINE explicit word_reader(const_byte_span bytes) noexcept
      : data_{bytes.data()}, size_{static_cast<std::uint32_t>(bytes.size())} {
    const std::uint32_t skew = misalignment(data_, 8);
    const std::uint32_t tail = (skew + size_) % 8;
    if (skew + size_ >= 8) {
      head_ = skew == 0 ? load_aligned<std::uint64_t>(data_, 0)
                        : load_part<false>(data_, 8 - skew) << 8 * skew;
      tail_ = load_part<true>(data_ + size_ - tail, tail);
    } else {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < size_; ++i) head_ |= std::uint64_t{data_[i]} << 8 * (skew + i);
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const std::uint8_t* data() const noexcept { return data_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t size() const noexcept { return size_; }

  /// The eight bytes from `at`. Any past the end are unspecified.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t peek(std::uint32_t at) const noexcept {
    const std::uint32_t skew = misalignment(data_, 8);
    const std::uint32_t index = (skew + at) / 8;
    const std::uint32_t whole = (skew + size_) / 8;
    const std::uint32_t shift = (skew + at) % 8 * 8;
    const std::uintptr_t first = address_of(data_) - skew + std::uintptr_t{index} * 8;
    std::uint64_t low = index == 0 ? head_ : tail_;
    std::uint64_t high = tail_;
    if (index != 0 && index < whole) low = load_aligned<std::uint64_t>(byte_at<true>(first), 0);
    if (index + 1 < whole) high = load_aligned<std::uint64_t>(byte_at<true>(first), 1);
    return low >> shift | high << 1 << (63 - shift);
  }

  /// The varint at `at`, where `word` is `peek(at)`. The caller checks that it ends in bounds.
  [[nodiscard]] CUDEC_DETAIL_INLINE varint varint_at(std::uint32_t at,
                                                     std::uint64_t word) const noexcept {
    const std::uint64_t lasts = ~word & top_bits;
    const std::uint64_t own = word & (lasts ^ (lasts - 1));
    const std::uint64_t value = join_groups(static_cast<std::uint32_t>(own)) |
                                std::uint64_t{join_groups(static_cast<std::uint32_t>(own >> 32))}
                                    << 28;
    if (lasts != 0) {
      return {value, static_cast<std::uint32_t>(bit::countr_zero(lasts)) / 8 + 1};
    }
    const std::uint64_t rest = peek(at + 8);
    if ((rest & 0x80) == 0) return {value | rest << 56, 9};
    return {value | (rest & 0x7f) << 56 | rest >> 8 << 63, (rest & 0x8000) == 0 ? 10U : 11U};
  }

  /// Copies `count` bytes from `at`, with aligned stores.
  CUDEC_DETAIL_INLINE void copy(std::uint32_t at, std::uint32_t count,
                                std::uint8_t* to) const noexcept {
    std::uint32_t done = (0 - misalignment(to, 8)) % 8;
    const std::uint64_t first = peek(at);
    if (count < done) {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < count; ++i) to[i] = static_cast<std::uint8_t>(first >> 8 * i);
      return;
    }
    store_part<false>(to, first, done);
    CUDEC_DETAIL_NO_UNROLL
    for (; done + 8 <= count; done += 8) pack<std::uint64_t, 1>{{peek(at + done)}}.store(to + done);
    store_part<true>(to + done, peek(at + done), count - done);
  }

  /// The 28 bits in the low seven of each byte.
  CUDEC_DETAIL_INLINE static std::uint32_t join_groups(std::uint32_t bytes) noexcept {
    const std::uint32_t pairs = (bytes & 0x007f'007f) | (bytes >> 1 & 0x3f80'3f80);
    return (pairs & 0x3fff) | (pairs >> 2 & 0x0fff'c000);
  }

 private:
  const std::uint8_t* data_;
  std::uint32_t size_;
  std::uint64_t head_ = 0;
  std::uint64_t tail_ = 0;
};

/// `word` with zeros after its first `count` bytes.
CUDEC_DETAIL_INLINE std::uint64_t first_bytes(std::uint64_t word, std::uint32_t count) noexcept {
  return count >= 8 ? word : word & ((std::uint64_t{1} << 8 * count) - 1);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
