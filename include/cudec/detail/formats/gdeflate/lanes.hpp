// GDeflate's 32 queues of bits, and the words that top them up. It is also the `Stream` that
// `deflate/header.hpp` reads from.
//
// A warp makes a round's 32 steps in one turn, and a single thread in 32 turns.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate {

inline constexpr std::uint32_t lane_count = 32;

/// The whole team calls every member. Past the input's end it reads zeros.
template <class Team>
class lanes {
 public:
  static constexpr std::uint32_t turns = lane_count / Team::size; ///< In a round.

  CUDEC_DETAIL_INLINE lanes(Team team, const_byte_span input) noexcept
      : team_{team}, input_{input} {
    for (std::uint32_t turn = 0; turn < turns; ++turn) queues_[turn] = {word_at(turn), 32};
    if constexpr (Team::size > 1) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < 3; ++i) rows_[i] = word_at(cursor_ + i * lane_count);
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool overran() const noexcept {
    return cursor_ > input_.size() / 4;
  }

  /// The next 32 bits of this thread's lane. `turn` counts from the start of a round.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t peek(std::uint32_t turn) const noexcept {
    return static_cast<std::uint32_t>(queues_[turn % turns].bits);
  }

  /// Ends a step of `bits` bits, at most 31, or of 0 for a lane that makes none.
  CUDEC_DETAIL_INLINE void skip(std::uint32_t turn, std::uint32_t bits) noexcept {
    queue& own = queues_[turn % turns];
    own.bits >>= bits;
    own.held -= bits;
    const bool is_low = own.held < 32;
    const std::uint32_t word = take_word(is_low);
    if (is_low) {
      own.bits |= std::uint64_t{word} << own.held;
      own.held += 32;
    }
  }

  CUDEC_DETAIL_INLINE std::uint32_t read(std::uint32_t bits) noexcept {
    const std::uint32_t value = shuffle_team(team_, peek(0), 0) & low_bits(bits);
    skip(0, team_.rank() == 0 ? bits : 0);
    return value;
  }

  template <class Take>
  CUDEC_DETAIL_INLINE void read_each(std::uint32_t count, std::uint32_t bits, Take take) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t turn = 0; turn * Team::size < count; ++turn) {
      const std::uint32_t index = turn * Team::size + team_.rank();
      if (index < count) take(index, peek(turn) & low_bits(bits));
      skip(turn, index < count ? bits : 0);
    }
  }

  template <class Precode>
  CUDEC_DETAIL_INLINE void read_lengths(Precode precode,
                                        deflate::length_list<Team>& list) noexcept {
    for (std::uint32_t turn = 0; !list.full(); ++turn) {
      skip(turn, list.append(true, precode(peek(turn)), peek(turn)));
    }
  }

 private:
  struct queue {
    std::uint64_t bits;
    std::uint32_t held;
  };

  /// This thread's, of the words from `first` on.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t word_at(std::size_t first) const noexcept {
    return load_padded<1>(input_, static_cast<std::int64_t>(4 * (first + team_.rank()))).at[0];
  }

  /// Gives the next words to the lanes that `need` one, in order.
  CUDEC_DETAIL_INLINE std::uint32_t take_word(bool need) noexcept {
    if constexpr (Team::size == 1) {
      return need ? word_at(cursor_++) : 0;
    } else {
      const auto needs = count_votes(team_, need);
      const auto column = static_cast<std::uint32_t>(cursor_ % lane_count);
      const std::uint32_t word =
          team_.shuffle(team_.rank() >= column ? rows_[0] : rows_[1], column + needs.before);
      cursor_ += needs.total;
      if (column + needs.total >= lane_count) {
        const std::size_t row = cursor_ / lane_count * lane_count;
        rows_[0] = rows_[1];
        rows_[1] = rows_[2];
        rows_[2] = word_at(row + 2 * lane_count);
        prefetch_range(team_, input_, 4 * row + 8 * line_bytes, line_bytes);
      }
      return word;
    }
  }

  Team team_;
  const_byte_span input_;
  std::size_t cursor_ = lane_count; // in words
  queue queues_[turns];
  std::uint32_t rows_[3] = {}; // a warp's word per lane: of the cursor's row, and of the next two
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate
