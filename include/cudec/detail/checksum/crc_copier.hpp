// Copies bytes and sums their CRC in one pass, so that no byte is read twice.
//
// The rows of `crc32.hpp` are laid over the destination. A run adds its bytes to the vectors that
// it touches, with zeros for the rest, so runs may begin and end anywhere.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The whole group calls every member. It writes fewer than 2^31 bytes in all.
template <std::uint32_t Polynomial>
template <class Group>
class crc<Polynomial>::copier {
  static constexpr std::uint32_t row_bytes = Group::size * vector_bytes;

 public:
  /// All runs lie in `source`, which it reads ahead in.
  CUDEC_DETAIL_INLINE copier(Group group, std::uint8_t* to, const_byte_span source) noexcept
      : group_{group},
        move_{group},
        source_end_{source.data() + source.size()},
        to_{to},
        end_{misalignment(to, vector_bytes)} {
    // A CRC's initial value goes into the vector that holds the byte before `to`.
    constexpr std::uint32_t whole_vector = before_zeros(~0U, vector_bytes);
    if (group.rank() == (end_ == 0 ? Group::size - 1 : 0)) {
      sum_.at[0] = end_ == 0 ? whole_vector : before_zeros(~0U, end_);
    }
  }

  /// Writes `run` after the earlier ones.
  CUDEC_DETAIL_INLINE void append(const_byte_span run) noexcept {
    const auto size = static_cast<std::uint32_t>(run.size());
    const std::uint32_t begin = end_;
    end_ += size;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t row = begin - begin % row_bytes; row < end_; row += row_bytes) {
      const std::uint32_t at = row + group_.rank() * vector_bytes - begin; // may wrap below 0
      const std::uint32_t ahead = at + row_bytes;
      if (Group::size > 1 && ahead < source_end_ - run.data()) prefetch(run.data() + ahead);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t& word : sum_.at) {
        const std::uint32_t moved = move_(word);
        if (at < size) word = moved; // this run begins the vector
      }
      const words<4> next = copy_vector(run, at);
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 4; ++i) sum_.at[i] ^= next.at[i];
    }
    to_ += size;
  }

  /// All threads get the checksum of all runs. Ends with a barrier.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t checksum(storage<Group>& memory) const noexcept {
    // The threads' latest vectors make up a row, which ends with the last that was begun.
    const std::uint32_t vectors = (end_ + vector_bytes - 1) / vector_bytes;
    const std::uint32_t place = (group_.rank() + Group::size - vectors % Group::size) % Group::size;
    const std::uint32_t padded = remainder_of_row(group_, place, sum_, memory);
    return ~before_zeros(padded, vectors * vector_bytes - end_);
  }

 private:
  /// The remainder that `count` zeros turn into this one.
  CUDEC_DETAIL_INLINE static constexpr std::uint32_t before_zeros(std::uint32_t remainder,
                                                                  std::uint32_t count) noexcept {
    for (std::uint32_t bit = 0; bit < 8 * count; ++bit) {
      remainder = (remainder & one) != 0 ? (remainder ^ Polynomial) << 1 | 1 : remainder << 1;
    }
    return remainder;
  }

  /// Copies and returns what `run` has of the 16 bytes from `at`.
  [[nodiscard]] CUDEC_DETAIL_INLINE words<4> copy_vector(const_byte_span run,
                                                         std::uint32_t at) const noexcept {
    const auto size = static_cast<std::uint32_t>(run.size());
    const auto first = static_cast<std::int32_t>(at);
    // The margins keep `load_unaligned` inside the run.
    if (first >= std::int32_t{vector_bytes} && at + 2 * vector_bytes <= size) {
      const words<4> whole = load_unaligned(run.data() + at);
      store_words(to_ + at, whole);
      return whole;
    }
    words<4> part{};
    if (at + vector_bytes >= size + vector_bytes) return part; // it has none
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < vector_bytes; ++i) {
      if (at + i < size) part.at[i / 4] |= std::uint32_t{run[at + i]} << i % 4 * 8;
    }
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < vector_bytes; ++i) {
      if (at + i < size) to_[at + i] = static_cast<std::uint8_t>(byte_of(part.at[i / 4], i % 4));
    }
    return part;
  }

  Group group_;
  mover<Group, row_bytes> move_;
  const std::uint8_t* source_end_;
  std::uint8_t* to_;  // of the next run
  std::uint32_t end_; // the same place, from the start of the first row
  words<4> sum_{};    // this thread's column, folded into its latest vector
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
