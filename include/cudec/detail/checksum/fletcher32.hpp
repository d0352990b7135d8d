// HDF5's Fletcher-32, with any group.
//
// The bytes are big-endian words of 16 bits. Its low half is their sum, and its high half the sum
// of each times its distance from the end. Both are modulo 65,535, and 0 only if all words are.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/checksum/aligned_split.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

struct fletcher32 {
  template <class Group>
  using storage = scan_storage<Group>;

  /// All threads get the checksum, of fewer than 2^31 bytes.
  template <class Group>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t of(Group group, const_byte_span bytes,
                                                            storage<Group>& memory) noexcept {
    const aligned_parts parts{bytes};
    const auto count = static_cast<std::uint32_t>(parts_of(bytes.size(), 2));
    const auto head = static_cast<std::uint32_t>(parts.head.size());
    std::uint64_t plain = 0;
    std::uint64_t weighted = 0;

    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t i = group.rank(); i < head + parts.tail.size(); i += Group::size) {
      const std::size_t at = i < head ? i : i + parts.body.size();
      const std::uint64_t value = std::uint64_t{bytes[at]} << (at % 2 == 0 ? 8 : 0);
      plain += value;
      weighted += value * (count - at / 2);
    }

    // A vector's bytes at even places and at odd ones. After an odd head, the latter begin words.
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t at = group.rank() * vector_bytes; at < parts.body.size();
         at += Group::size * vector_bytes) {
      const words<4> vector = load_words<4>(parts.body.data() + at);
      std::uint32_t sums[2] = {};
      std::uint32_t within[2] = {};
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 8; ++i) {
        const std::uint32_t odd = i % 2;
        sums[odd] = dot_bytes(vector.at[i / 2], 0x0001'0001U << 8 * odd, sums[odd]);
        within[odd] = dot_bytes(vector.at[i / 2], (0x0007'0008 - i / 2 * 0x0002'0002) << 8 * odd,
                                within[odd]);
      }
      const std::uint32_t sum = head % 2 == 0 ? 256 * sums[0] + sums[1] : sums[0] + 256 * sums[1];
      plain += sum;
      weighted +=
          std::uint64_t{(count - (head + at) / 2 - 8) % modulus} * sum +
          (head % 2 == 0 ? 256 * within[0] + within[1] : within[0] + 256 * (within[1] - sums[1]));
    }

    const std::uint32_t low = reduced(scan(group, reduced(plain), memory).total);
    const std::uint32_t high = scan(group, reduced(weighted), memory).total;
    return low == 0 ? 0 : reduced(high + modulus) << 16 | low;
  }

  /// HDF5 also reads the checksums of its releases before 1.6.3, which swapped each word's bytes.
  [[nodiscard]] CUDEC_DETAIL_INLINE static bool matches(std::uint32_t stated,
                                                        std::uint32_t found) noexcept {
    return stated == found || stated == pick_bytes(found, 0, 0x2301);
  }

 private:
  static constexpr std::uint32_t modulus = 65'535;

  CUDEC_DETAIL_INLINE static std::uint32_t reduced(std::uint64_t sum) noexcept {
    return sum == 0 ? 0 : static_cast<std::uint32_t>((sum - 1) % modulus) + 1;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
