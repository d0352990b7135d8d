// The CRC-32 of gzip and the CRC-32C of Snappy, with any group.
//
// A CRC is the message, as a polynomial over GF(2), modulo a fixed one. So a word can be moved any
// distance towards the end, by multiplying it with a power of x, and added to the word that is
// there. Each thread folds its column of the message into the last row in that way. The factor is a
// constant, so a product is the sum of seven entries of tables for five bits, which a warp keeps in
// a register each and reads by shuffles.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/checksum/aligned_split.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The highest bit of a word stands for x^0.
template <std::uint32_t Polynomial>
class crc {
 public:
  template <class Group>
  struct storage {
    std::uint32_t row[Group::size];
    std::uint32_t remainder;
  };

  /// In `crc_copier.hpp`.
  template <class Group>
  class copier;

  /// On the calling thread alone.
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t of_few(const_byte_span bytes) noexcept {
    return ~add_bytes(~0U, bytes);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE static bool matches(std::uint32_t stated,
                                                        std::uint32_t found) noexcept {
    return stated == found;
  }

  /// All threads get the checksum, of bytes that follow some with the checksum
  /// `earlier`. Begins and ends with a barrier.
  template <class Group>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t of(Group group, const_byte_span bytes,
                                                            storage<Group>& memory,
                                                            std::uint32_t earlier = 0) noexcept {
    group.sync();
    const aligned_parts parts{bytes};
    std::uint32_t remainder = add_bytes(~earlier, parts.head);
    if (!parts.body.empty()) {
      remainder = remainder_of_row(group, group.rank(), fold(group, parts.body, remainder), memory);
    }
    group.sync();
    return ~add_bytes(remainder, parts.tail);
  }

  /// The checksum of some bytes with the checksum `first`, and then `count` with `second`, on the
  /// calling thread alone. It is fastest if those are `Usual` in number.
  template <std::uint32_t Usual>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t joined(std::uint32_t first,
                                                                std::uint32_t second,
                                                                std::uint32_t count) noexcept {
    constexpr std::uint32_t usual = power_of_x(8 * Usual);
    return multiply(first, count == Usual ? usual : power_of_x(8 * count)) ^ second;
  }

  /// What bytes with that `checksum` add, by exclusive or, to the checksum of a whole in which so
  /// many come `after` them. All lanes of a warp call it.
  template <class Warp>
  [[nodiscard]] CUDEC_DETAIL_INLINE static std::uint32_t share(Warp lanes, std::uint32_t checksum,
                                                               std::uint32_t after) noexcept {
    constexpr words<Warp::size> powers = squares_from(power_of_x(8));
    std::uint32_t factor = one;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t bit = 0; bit < Warp::size; ++bit) {
      if ((after & 1U << lanes.rank()) == 1U << bit) factor = powers.at[bit];
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t step = 1; step <= Warp::size; step *= 2) {
      const std::uint32_t other = lanes.shuffle(factor, lanes.rank() ^ step);
      factor = multiply(factor, step == Warp::size ? checksum : other);
    }
    return factor;
  }

 private:
  static constexpr std::uint32_t one = 0x8000'0000;

  CUDEC_DETAIL_INLINE static constexpr std::uint32_t times_x(std::uint32_t value) noexcept {
    return value >> 1 ^ (value % 2 != 0 ? Polynomial : 0);
  }

  /// Fastest if `factor` is a constant.
  CUDEC_DETAIL_INLINE static constexpr std::uint32_t multiply(std::uint32_t value,
                                                              std::uint32_t factor) noexcept {
    std::uint32_t product = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t bit = 0; bit < 32; ++bit, factor = times_x(factor)) {
      if ((value & one >> bit) != 0) product ^= factor;
    }
    return product;
  }

  CUDEC_HOST_DEVICE static constexpr std::uint32_t power_of_x(std::uint32_t exponent) noexcept {
    std::uint32_t power = one;
    for (std::uint32_t square = times_x(one); exponent != 0; exponent /= 2) {
      if (exponent % 2 != 0) power = multiply(power, square);
      square = multiply(square, square);
    }
    return power;
  }

  CUDEC_HOST_DEVICE static constexpr words<32> squares_from(std::uint32_t value) noexcept {
    words<32> all{};
    for (std::uint32_t& each : all.at) {
      each = value;
      value = multiply(value, value);
    }
    return all;
  }

  CUDEC_DETAIL_INLINE static std::uint32_t add_bytes(std::uint32_t remainder,
                                                     const_byte_span bytes) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (const std::uint8_t byte : bytes) {
      remainder ^= byte;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t bit = 0; bit < 8; ++bit) remainder = times_x(remainder);
    }
    return remainder;
  }

  /// Moves a word `Bytes` towards the end. All lanes of a warp use it together.
  template <class Group, std::uint32_t Bytes>
  class mover {
    static constexpr std::uint32_t factor = power_of_x(8 * Bytes);
    static constexpr std::uint32_t digits = 7;
    static constexpr std::uint32_t held = Group::size == 1 ? 32 : 1; // of each table's entries

   public:
    CUDEC_DETAIL_INLINE explicit mover(Group group) noexcept : group_{group} {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < digits * held; ++i) {
        const std::uint32_t digit = team_of(group).rank() + i % held;
        tables_[i] = multiply(digit << 5 * (i / held), factor);
      }
    }

    CUDEC_DETAIL_INLINE std::uint32_t operator()(std::uint32_t value) const noexcept {
      std::uint32_t product = 0;
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < digits; ++i, value >>= 5) {
        product ^= shuffle_team(team_of(group_), tables_[i * held + value % held], value);
      }
      return product;
    }

   private:
    Group group_;
    std::uint32_t tables_[digits * held];
  };

  /// This thread's vector of one row that has the same remainder as `vectors`, which follow bytes
  /// whose remainder is `earlier`.
  template <class Group>
  CUDEC_DETAIL_INLINE static words<4> fold(Group group, const_byte_span vectors,
                                           std::uint32_t earlier) noexcept {
    constexpr std::uint32_t row_bytes = Group::size * vector_bytes;
    // The first row is filled up in front, where zeros change nothing. There `at` wraps.
    const auto first_row = static_cast<std::uint32_t>((vectors.size() - 1) % row_bytes + 1);
    const std::uint32_t at = first_row - row_bytes + group.rank() * vector_bytes;
    words<4> sum = at < first_row ? load_words<4>(vectors.data() + at) : words<4>{};
    if (at == 0) sum.at[0] ^= earlier;
    std::size_t left = vectors.size() - first_row;
    if (left == 0) return sum;

    const mover<Group, row_bytes> move{group};
    const std::uint8_t* const end = vectors.data() + vectors.size();
    CUDEC_DETAIL_NO_UNROLL
    for (; left != 0; left -= row_bytes) {
      const std::uint8_t* const own = end - (left - group.rank() * vector_bytes);
      if (Group::size > 1 && left > 8 * row_bytes) prefetch(own + 8 * row_bytes);
      const words<4> next = load_words<4>(own);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t& word : sum.at) word = move(word);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) sum.at[i] ^= next.at[i];
    }
    return sum;
  }

  /// Each thread has the `vector` at one `place` of the row. Ends with a barrier.
  template <class Group>
  CUDEC_DETAIL_INLINE static std::uint32_t remainder_of_row(Group group, std::uint32_t place,
                                                            words<4> vector,
                                                            storage<Group>& memory) noexcept {
    memory.row[place] = remainder_of(team_of(group), vector);
    return from_first_team(group, memory.remainder,
                           [&](auto team) { return reduce(team, memory.row); });
  }

  template <class Team>
  CUDEC_DETAIL_INLINE static std::uint32_t remainder_of(Team team, words<4> vector) noexcept {
    const mover<Team, 4> move{team};
    std::uint32_t remainder = 0;
    CUDEC_DETAIL_UNROLL
    for (const std::uint32_t word : vector.at) remainder = move(remainder ^ word);
    return remainder;
  }

  /// The remainder of a row, from those of its vectors.
  template <class Team, std::size_t Count>
  CUDEC_DETAIL_INLINE static std::uint32_t reduce(Team team,
                                                  const std::uint32_t (&row)[Count]) noexcept {
    std::uint32_t remainder = row[team.rank()];
    if constexpr (Count > Team::size) {
      const mover<Team, Team::size * vector_bytes> move{team};
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t first = Team::size; first < Count; first += Team::size) {
        remainder = move(remainder) ^ row[first + team.rank()];
      }
    }
    return join<1>(team, remainder);
  }

  /// Each lane has the remainder of the `Lanes` vectors that end with its own.
  template <std::uint32_t Lanes, class Team>
  CUDEC_DETAIL_INLINE static std::uint32_t join(Team team, std::uint32_t remainder) noexcept {
    if constexpr (Lanes == Team::size) {
      return shuffle_team(team, remainder, Team::size - 1);
    } else {
      const mover<Team, Lanes * vector_bytes> move{team};
      return join<2 * Lanes>(team, remainder ^ move(team.shuffle(remainder, team.rank() - Lanes)));
    }
  }
};

using crc32 = crc<0xedb8'8320>;
using crc32c = crc<0x82f6'3b78>;

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
