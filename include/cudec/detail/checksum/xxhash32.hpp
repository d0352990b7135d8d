// XXH32.
//
// Its four accumulators each depend on all earlier input, so the time is that of one rotation and
// one multiply-add per 16 bytes. A warp's other lanes load and multiply ahead.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class xxhash32 {
 public:
  static constexpr std::uint32_t stripe_bytes = 16;

  CUDEC_DETAIL_INLINE explicit xxhash32(std::uint32_t seed = 0) noexcept
      : sums_{seed + prime_1 + prime_2, seed + prime_2, seed, seed - prime_1} {}

  /// `team` is a thread or a warp, whose lanes all get the hash.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t of(Team team, const_byte_span bytes,
                                                            std::uint32_t seed = 0) noexcept {
    xxhash32 hash{seed};
    const const_byte_span tail = hash.add_stripes(team, bytes);
    return hash.finish(tail);
  }

  /// Takes the whole stripes of `bytes`, and returns the rest.
  template <class Team>
  CUDEC_DETAIL_INLINE const_byte_span add_stripes(Team team, const_byte_span bytes) noexcept {
    const std::size_t stripes = bytes.size() / stripe_bytes;
    if constexpr (Team::size == 1) {
      for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
        CUDEC_DETAIL_UNROLL
        for (std::size_t i = 0; i < 4; ++i) {
          sums_[i] = add(sums_[i], bytes.data() + stripe * stripe_bytes + 4 * i);
        }
      }
    } else if (stripes != 0) {
      add_with_warp(team, bytes.data(), stripes);
    }
    size_ += stripes * stripe_bytes;
    return bytes.subspan(stripes * stripe_bytes);
  }

  /// The hash of what was added, and then of `tail`, which is less than a stripe.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t finish(const_byte_span tail) const noexcept {
    std::uint32_t hash = size_ == 0 ? sums_[2] + prime_5
                                    : rotate(sums_[0], 1) + rotate(sums_[1], 7) +
                                          rotate(sums_[2], 12) + rotate(sums_[3], 18);
    hash += static_cast<std::uint32_t>(size_ + tail.size());
    byte_reader reader{tail};
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t word = 0; reader.read(word);) {
      hash = rotate(hash + word * prime_3, 17) * prime_4;
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint8_t byte = 0; reader.read(byte);) {
      hash = rotate(hash + byte * prime_5, 11) * prime_1;
    }
    hash = (hash ^ hash >> 15) * prime_2;
    hash = (hash ^ hash >> 13) * prime_3;
    return hash ^ hash >> 16;
  }

 private:
  static constexpr std::uint32_t span_stripes = 64;
  static constexpr std::uint32_t prime_1 = 0x9e37'79b1;
  static constexpr std::uint32_t prime_2 = 0x85eb'ca77;
  static constexpr std::uint32_t prime_3 = 0xc2b2'ae3d;
  static constexpr std::uint32_t prime_4 = 0x27d4'eb2f;
  static constexpr std::uint32_t prime_5 = 0x1656'67b1;

  CUDEC_DETAIL_INLINE static std::uint32_t rotate(std::uint32_t value, std::uint32_t by) noexcept {
    return funnel_shift_up(value, value, by);
  }

  CUDEC_DETAIL_INLINE static std::uint32_t mix(std::uint32_t value) noexcept {
    return rotate(value, 13) * prime_1;
  }

  /// `sum`, after the 4 bytes at `bytes`.
  CUDEC_DETAIL_INLINE static std::uint32_t add(std::uint32_t sum,
                                               const std::uint8_t* bytes) noexcept {
    std::uint32_t value = 0;
    static_cast<void>(byte_reader{{bytes, sizeof(value)}}.read(value));
    return mix(sum + value * prime_2);
  }

  /// Lane i keeps accumulator i % 4. The first and last stripes are margins for whole words.
  template <class Warp>
  CUDEC_DETAIL_INLINE void add_with_warp(Warp warp, const std::uint8_t* bytes,
                                         std::size_t stripes) noexcept {
    const std::uint32_t column = warp.rank() % 4;
    std::uint32_t sum = sums_[0];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 1; i < 4; ++i) sum = column == i ? sums_[i] : sum;

    const std::size_t spans = (max<std::size_t>(stripes, 2) - 2) / span_stripes;
    sum = add(sum, bytes + 4 * column);
    if (spans != 0) sum = add_spans(warp, sum, bytes + stripe_bytes, spans);
    CUDEC_DETAIL_UNROLL_4
    for (std::size_t stripe = 1 + spans * span_stripes; stripe < stripes; ++stripe) {
      sum = add(sum, bytes + stripe * stripe_bytes + 4 * column);
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) sums_[i] = warp.shuffle(sum, i);
  }

  /// Each lane loads a word of each row. It does so two spans ahead, because the assembler puts
  /// loads last in a loop. Reads up to 4 bytes on either side.
  template <class Warp>
  CUDEC_DETAIL_INLINE static std::uint32_t add_spans(Warp warp, std::uint32_t sum,
                                                     const std::uint8_t* bytes,
                                                     std::size_t spans) noexcept {
    constexpr std::size_t row_bytes = 4 * Warp::size;
    constexpr std::size_t span_bytes = span_stripes * stripe_bytes;
    constexpr std::size_t rows = span_bytes / row_bytes;
    constexpr std::size_t prefetched_spans = 8;
    const std::uint32_t skew = misalignment(bytes, 4);
    const std::uint8_t* next = bytes - skew + 4 * warp.rank();
    std::uint32_t loaded[rows][2];
    std::uint32_t products[rows];
    const auto load = [&] {
      CUDEC_DETAIL_UNROLL
      for (std::size_t i = 0; i < 2 * rows; ++i) {
        loaded[i / 2][i % 2] = load_words<1>(next + i / 2 * row_bytes + i % 2 * 4).at[0];
      }
    };
    const auto multiply = [&] {
      CUDEC_DETAIL_UNROLL
      for (std::size_t row = 0; row < rows; ++row) {
        products[row] = prime_2 * funnel_shift(loaded[row][0], loaded[row][1], 8 * skew);
      }
    };

    load();
    multiply();
    next += spans > 1 ? span_bytes : 0;
    load();
    CUDEC_DETAIL_NO_UNROLL
    for (; spans != 0; --spans) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < span_stripes; ++i) {
        const std::uint32_t lane = 4 * i % Warp::size + warp.rank() % 4;
        sum = mix(sum + warp.shuffle(products[4 * i / Warp::size], lane));
      }
      multiply();
      next += spans > 2 ? span_bytes : 0;
      load();
      prefetch(next + (spans > prefetched_spans + 2 ? prefetched_spans * span_bytes : 0) +
               warp.rank() * (sector_bytes - 4) + 4);
    }
    return sum;
  }

  std::uint32_t sums_[4]; // NOLINT(modernize-use-default-member-init): they depend on the seed
  std::uint64_t size_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
