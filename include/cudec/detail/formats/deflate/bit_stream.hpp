// Deflate's bits, as the `Stream` that `header.hpp` reads from.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/io/bit_reader.hpp>

namespace cudec::detail::deflate {

template <class Team>
struct bit_stream {
  Team team;
  const_byte_span input;
  std::uint64_t position;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool overran() const noexcept {
    return position > 8 * input.size();
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t peek(std::uint32_t ahead) const noexcept {
    return static_cast<std::uint32_t>(peek_bits(input, position + ahead));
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

  /// Each lane reads a symbol one bit further on, and the team hops along those that are real.
  template <class Precode>
  CUDEC_DETAIL_INLINE void read_lengths(Precode precode, length_list<Team>& list) noexcept {
    while (!list.full()) {
      const std::uint32_t ahead = peek(team.rank());
      const symbol own = precode(ahead);
      bool is_real = false;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t bit = 0; bit < Team::size; bit += shuffle_team(team, own.bits(), bit)) {
        if (bit == team.rank()) is_real = true;
      }
      position += sum_team(team, list.append(is_real, own, ahead));
    }
  }
};

} // namespace cudec::detail::deflate
