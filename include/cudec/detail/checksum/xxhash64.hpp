// XXH64 with the seed 0.
//
// Its four accumulators each depend on all earlier input, so no more than four threads can advance
// them. A warp's other lanes load and multiply ahead.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

class xxhash64 {
 public:
  static constexpr std::uint32_t stripe_bytes = 32;

  /// `team` is a thread or a warp, whose lanes all get the hash.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint64_t of(Team team,
                                                            const_byte_span bytes) noexcept {
    xxhash64 hash;
    const const_byte_span tail = hash.add_stripes(team, bytes);
    return hash.with_tail(tail);
  }

  /// Of the stripes so far.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t size() const noexcept { return size_; }

  /// Takes in the whole stripes of `bytes`, and returns the rest. Each lane has its own copy.
  template <class Team>
  CUDEC_DETAIL_INLINE const_byte_span add_stripes(Team team, const_byte_span bytes) noexcept {
    const std::size_t stripes = bytes.size() / stripe_bytes;
    if (stripes != 0) accumulate(team, bytes.data(), stripes, sums_);
    size_ += stripes * stripe_bytes;
    return bytes.subspan(stripes * stripe_bytes);
  }

  /// The hash, if less than a stripe follows.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t with_tail(const_byte_span tail) const noexcept {
    std::uint64_t hash = prime_5;
    if (size_ != 0) {
      hash =
          rotate(sums_[0], 1) + rotate(sums_[1], 7) + rotate(sums_[2], 12) + rotate(sums_[3], 18);
      CUDEC_DETAIL_UNROLL
      for (const std::uint64_t sum : sums_) hash = (hash ^ mix(sum * prime_2)) * prime_1 + prime_4;
    }
    return finish(hash + size_ + tail.size(), byte_reader{tail});
  }

 private:
  static constexpr std::uint32_t span_stripes = 32;
  static constexpr std::uint64_t prime_1 = 0x9e37'79b1'85eb'ca87;
  static constexpr std::uint64_t prime_2 = 0xc2b2'ae3d'27d4'eb4f;
  static constexpr std::uint64_t prime_3 = 0x1656'67b1'9e37'79f9;
  static constexpr std::uint64_t prime_4 = 0x85eb'ca77'c2b2'ae63;
  static constexpr std::uint64_t prime_5 = 0x27d4'eb2f'1656'67c5;

  CUDEC_DETAIL_INLINE static std::uint64_t rotate(std::uint64_t value, std::uint32_t by) noexcept {
    return value << by | value >> (64 - by);
  }

  CUDEC_DETAIL_INLINE static std::uint64_t mix(std::uint64_t value) noexcept {
    return rotate(value, 31) * prime_1;
  }

  /// `sum`, after the 8 bytes at `bytes`.
  CUDEC_DETAIL_INLINE static std::uint64_t add(std::uint64_t sum,
                                               const std::uint8_t* bytes) noexcept {
    std::uint64_t value = 0;
    static_cast<void>(byte_reader{{bytes, sizeof(value)}}.read(value));
    return mix(sum + value * prime_2);
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static void accumulate(Team team, const std::uint8_t* bytes,
                                             std::size_t stripes,
                                             std::uint64_t (&sums)[4]) noexcept {
    if constexpr (Team::size == 1) {
      for (std::size_t stripe = 0; stripe < stripes; ++stripe, bytes += stripe_bytes) {
        CUDEC_DETAIL_UNROLL
        for (std::size_t i = 0; i < 4; ++i) sums[i] = add(sums[i], bytes + 8 * i);
      }
    } else {
      // Lane i keeps accumulator i % 4. The first and last stripes are margins for whole words.
      const std::uint8_t* const own = bytes + team.rank() % 4 * 8;
      const std::size_t spans = (max<std::size_t>(stripes, 2) - 2) / span_stripes;
      std::uint64_t sum = sums[0];
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 1; i < 4; ++i) sum = team.rank() % 4 == i ? sums[i] : sum;
      sum = add(sum, own);
      if (spans != 0) sum = add_spans(team, sum, bytes + stripe_bytes, spans);
      CUDEC_DETAIL_UNROLL_4
      for (std::size_t stripe = 1 + spans * span_stripes; stripe < stripes; ++stripe) {
        sum = add(sum, own + stripe * stripe_bytes);
      }
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) sums[i] = shuffle_wide(team, sum, i);
    }
  }

  /// Each lane loads 8 bytes of each row, a span ahead. Reads up to 4 bytes on either side.
  template <class Warp>
  CUDEC_DETAIL_INLINE static std::uint64_t add_spans(Warp warp, std::uint64_t sum,
                                                     const std::uint8_t* bytes,
                                                     std::size_t spans) noexcept {
    constexpr std::size_t row_bytes = 8 * Warp::size;
    constexpr std::size_t span_bytes = span_stripes * stripe_bytes;
    constexpr std::size_t rows = span_bytes / row_bytes;
    const std::uint32_t skew = misalignment(bytes, 4);
    const std::uint8_t* next = bytes - skew + 8 * warp.rank();
    std::uint32_t loaded[rows][3];
    const auto load = [&] {
      CUDEC_DETAIL_UNROLL
      for (std::size_t i = 0; i < 3 * rows; ++i) {
        loaded[i / 3][i % 3] = load_words<1>(next + i / 3 * row_bytes + i % 3 * 4).at[0];
      }
    };

    load();
    CUDEC_DETAIL_NO_UNROLL
    for (; spans != 0; --spans) {
      std::uint64_t products[rows];
      CUDEC_DETAIL_UNROLL
      for (std::size_t row = 0; row < rows; ++row) {
        const auto& word = loaded[row];
        products[row] = prime_2 * (std::uint64_t{funnel_shift(word[1], word[2], 8 * skew)} << 32 |
                                   funnel_shift(word[0], word[1], 8 * skew));
      }
      next += spans > 1 ? span_bytes : 0;
      load();
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < span_stripes; ++i) {
        sum = mix(sum + shuffle_wide(warp, products[4 * i / Warp::size], 4 * i + warp.rank() % 4));
      }
    }
    return sum;
  }

  CUDEC_DETAIL_INLINE static std::uint64_t finish(std::uint64_t hash, byte_reader tail) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint64_t word = 0; tail.read(word);) {
      hash = rotate(hash ^ mix(word * prime_2), 27) * prime_1 + prime_4;
    }
    if (std::uint32_t half = 0; tail.read(half)) {
      hash = rotate(hash ^ half * prime_1, 23) * prime_2 + prime_3;
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint8_t byte = 0; tail.read(byte);)
      hash = rotate(hash ^ byte * prime_5, 11) * prime_1;
    hash = (hash ^ hash >> 33) * prime_2;
    hash = (hash ^ hash >> 29) * prime_3;
    return hash ^ hash >> 32;
  }

  std::uint64_t sums_[4] = {prime_1 + prime_2, prime_2, 0, 0 - prime_1};
  std::uint64_t size_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
