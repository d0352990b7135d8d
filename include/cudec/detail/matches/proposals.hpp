// The offset that is proposed for each position of a piece, in scratch, for the stronger levels.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// An offset is 0 for none. It is nearly always a match's, but may even reach before the window.
template <effort Effort>
class proposals {
 public:
  using offset_type =
      std::conditional_t<(Effort.farthest > max_offset), std::uint32_t, std::uint16_t>;

  /// Those of four positions in a row, from a multiple of 4 into the piece.
  struct quad {
    offset_type at[4];
  };

  /// It is a multiple of 16.
  CUDEC_HOST_DEVICE static constexpr std::uint32_t scratch_bytes(std::uint32_t piece) noexcept {
    return whole_steps(piece) * std::uint32_t{sizeof(offset_type)};
  }

  /// The marks go in the `table`, once the passes are done with it.
  CUDEC_DETAIL_INLINE proposals(const window& input, hash_table<Effort>& table,
                                std::uint8_t* scratch) noexcept
      : offsets_{reinterpret_cast<offset_type*>(scratch)},
        marks_{table.data()},
        begin_{input.begin} {}

  /// Proposes the `stride` within its runs, and nothing else.
  template <class Group>
  CUDEC_DETAIL_INLINE void reset(Group group, const window& input,
                                 std::uint32_t stride) const noexcept {
    const std::uint32_t end = begin_ + whole_steps(input.piece_bytes());
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = begin_ + 8 * group.rank(); at < end; at += 8 * Group::size) {
      const bool is_run = at >= stride && equal_bytes(input.compare(at, stride)) == vector_bytes;
      const auto offset = static_cast<offset_type>(is_run ? stride : 0);
      set_quad(at, {offset, offset, offset, offset});
      set_quad(at + 4, {offset, offset, offset, offset});
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE quad quad_at(std::uint32_t at) const noexcept {
    return bit_cast<quad>(load_words<quad_words>(offsets_ + (at - begin_)));
  }

  CUDEC_DETAIL_INLINE void set_quad(std::uint32_t at, quad offsets) const noexcept {
    store_words(offsets_ + (at - begin_), bit_cast<words<quad_words>>(offsets));
  }

  /// Marks each position whose offset is new. Needs a barrier before and after.
  template <class Group>
  CUDEC_DETAIL_INLINE void mark_changes(Group group, const window& input) const noexcept {
    static_assert(Effort.piece_bytes + step_bytes <= 32 * hash_table<Effort>::slots);
    const std::uint32_t end = begin_ + whole_steps(input.piece_bytes() + unmarked);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = begin_ + 8 * group.rank(); at < end; at += 8 * Group::size) {
      std::uint32_t marks = 0;
      if (at < input.end) {
        std::uint32_t before = at == begin_ ? 0 : (*this)[at - 1];
        const quad both[] = {quad_at(at), quad_at(at + 4)};
        CUDEC_DETAIL_UNROLL
        for (std::uint32_t i = 0; i < 8; ++i) {
          const std::uint32_t offset = both[i / 4].at[i % 4];
          marks |= offset != 0 && offset != before ? 1U << i : 0;
          before = offset;
        }
      }
      reinterpret_cast<std::uint8_t*>(marks_)[(at - begin_) / 8] = static_cast<std::uint8_t>(marks);
    }
  }

  CUDEC_DETAIL_INLINE std::uint32_t operator[](std::uint32_t at) const noexcept {
    return offsets_[at - begin_];
  }

  /// The first marked position from `at` on, or else one from `stop` on, which is in the piece.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t next_change(std::uint32_t at,
                                                              std::uint32_t stop) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (; at < stop; at += 32) {
      const std::uint32_t* const word = marks_ + (at - begin_) / 32;
      const std::uint32_t marks = funnel_shift(word[0], word[1], (at - begin_) % 32);
      if (marks != 0) return at + static_cast<std::uint32_t>(bit::countr_zero(marks));
    }
    return at;
  }

 private:
  static constexpr std::uint32_t quad_words = sizeof(quad) / 4;
  static constexpr std::uint32_t unmarked = 64; // past the piece, which `next_change` may read

  CUDEC_HOST_DEVICE static constexpr std::uint32_t whole_steps(std::uint32_t bytes) noexcept {
    return (bytes + step_bytes - 1) / step_bytes * step_bytes;
  }

  offset_type* offsets_;
  std::uint32_t* marks_;
  std::uint32_t begin_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
