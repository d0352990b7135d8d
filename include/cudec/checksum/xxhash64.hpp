// XXH64 with the seed 0.
//
// Its four accumulators each depend on all earlier input, so no more than four threads can advance
// them. A warp's other lanes load and multiply ahead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/memory.hpp>

namespace cudec::detail {

class xxhash64 {
 public:
  /// `team` is a thread or a warp, whose lanes all get the hash.
  template <class Team>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint64_t of(Team team,
                                                            const_byte_span bytes) noexcept {
    const std::size_t stripes = bytes.size() / stripe_bytes;
    std::uint64_t hash = prime_5;
    if (stripes != 0) {
      std::uint64_t sums[4] = {start(0), start(1), start(2), start(3)};
      accumulate(team, bytes.data(), stripes, sums);
      hash = rotate(sums[0], 1) + rotate(sums[1], 7) + rotate(sums[2], 12) + rotate(sums[3], 18);
      CUDEC_DETAIL_UNROLL
      for (const std::uint64_t sum : sums) hash = (hash ^ mix(sum * prime_2)) * prime_1 + prime_4;
    }
    return finish(hash + bytes.size(), byte_reader{bytes.subspan(stripes * stripe_bytes)});
  }

 private:
  static constexpr std::uint32_t stripe_bytes = 32;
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

  CUDEC_DETAIL_INLINE static std::uint64_t start(std::uint32_t accumulator) noexcept {
    if (accumulator < 2) return accumulator == 0 ? prime_1 + prime_2 : prime_2;
    return accumulator == 2 ? 0 : 0 - prime_1;
  }

  CUDEC_DETAIL_INLINE static std::uint64_t load(const std::uint8_t* bytes) noexcept {
    std::uint64_t value = 0;
    if (misalignment(bytes, sizeof(value)) == 0)
      return bit_cast<std::uint64_t>(load_words<2>(bytes));
    static_cast<void>(byte_reader{{bytes, sizeof(value)}}.read(value));
    return value;
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static void accumulate(Team team, const std::uint8_t* bytes,
                                             std::size_t stripes,
                                             std::uint64_t (&sums)[4]) noexcept {
    if constexpr (Team::size == 1) {
      for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
        CUDEC_DETAIL_UNROLL
        for (std::uint64_t& sum : sums) {
          sum = mix(sum + load(bytes) * prime_2);
          bytes += sizeof(sum);
        }
      }
    } else {
      // Lane i keeps accumulator i % 4, and loads for stripe i / 4 of each row.
      constexpr std::uint32_t row = Team::size / 4;
      constexpr std::uint32_t far = 8 * row;
      const std::uint32_t lane = team.rank();
      const auto fetch = [&](std::size_t first) {
        const std::size_t stripe = first + lane / 4;
        if (stripe + far < stripes) prefetch(bytes + (stripe + far) * stripe_bytes);
        return stripe < stripes ? load(bytes + first * stripe_bytes + 8 * std::size_t{lane}) : 0;
      };
      std::uint64_t sum = start(lane % 4);
      const auto add = [&](std::uint64_t products, std::uint32_t stripe) {
        sum = mix(sum + shuffle_wide(team, products, 4 * stripe + lane % 4));
      };
      // A load takes as long as two rows do.
      std::uint64_t products = fetch(0) * prime_2;
      std::uint64_t second = fetch(row);
      CUDEC_DETAIL_NO_UNROLL
      for (std::size_t end = row; end <= stripes; end += row) {
        const std::uint64_t third = fetch(end + row);
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 0; i < row; ++i) add(products, i);
        products = second * prime_2;
        second = third;
      }
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < stripes % row; ++i) add(products, i);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) sums[i] = shuffle_wide(team, sum, i);
    }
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
};

} // namespace cudec::detail
