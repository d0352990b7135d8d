// Deflate's bits, as the `Stream` that `header.hpp` reads from.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

template <class Team>
struct bit_stream {
  Team team;
  const_byte_span input;
  std::uint64_t position;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool overran() const noexcept {
    return position > 8 * input.size();
  }

  /// At least 17 bits, which no field of a header passes.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t peek(std::uint32_t ahead) const noexcept {
    return static_cast<std::uint32_t>(peek_bits<3>(input, position + ahead));
  }

  CUDEC_DETAIL_INLINE std::uint32_t read(std::uint32_t bits) noexcept {
    const std::uint32_t value = peek(0) & low_bits(bits);
    position += bits;
    return value;
  }

  template <class Take>
  CUDEC_DETAIL_INLINE void read_each(std::uint32_t count, std::uint32_t bits, Take take) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = team.rank(); i < count; i += Team::size) {
      take(i, peek(i * bits) & low_bits(bits));
    }
    position += count * bits;
  }

  /// Each lane reads a symbol one bit further on, and those on the way from the first are real.
  template <class Precode>
  CUDEC_DETAIL_INLINE void read_lengths(Precode precode, length_list<Team>& list) noexcept {
    while (!list.full()) {
      const std::uint32_t ahead = peek(team.rank());
      const symbol own = precode(ahead);
      // A bit for each lane on the way from this one, which doubles with each step.
      std::uint32_t way = (1 + (1U << own.bits())) << team.rank();
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t hops = 1; hops < Team::size; hops *= 2) {
        way |= shuffle_team(team, way, static_cast<std::uint32_t>(bit::bit_width(way)) - 1);
      }
      const bool is_real = (shuffle_team(team, way, 0) >> team.rank() & 1) != 0;
      position += sum_team(team, list.append(is_real, own, ahead));
    }
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
