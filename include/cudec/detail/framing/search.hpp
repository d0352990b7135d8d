// Guesses where a container's units are, from anywhere in it.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/framing/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing {

/// Longer blocks are few enough to be found in turn.
inline constexpr std::uint32_t searched_bytes = 160 << 10;

/// A bit for each of the 16 bytes from `first` on that is likely to begin a unit.
template <class Format>
CUDEC_DETAIL_INLINE std::uint32_t likely_bytes(const_byte_span input, std::int64_t first,
                                               mode state) noexcept {
  const words<4> own = load_padded<4>(input, first);
  const std::uint32_t next = load_padded<1>(input, first + vector_bytes).at[0];
  std::uint32_t bits = 0;
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < vector_bytes; ++i) {
    const std::uint32_t high = i < 12 ? own.at[(i / 4 + 1) % 4] : next;
    if (Format::is_likely(funnel_shift(own.at[i / 4], high, 8 * i), state)) bits |= 1U << i;
  }
  return bits;
}

/// Whether several likely units follow each other from here.
template <class Format>
CUDEC_DETAIL_INLINE bool begins_run(const Format& format, const_byte_span input,
                                    cursor place) noexcept {
  CUDEC_DETAIL_NO_UNROLL
  for (int units = 0; units < 10 && place.at < input.size(); ++units) {
    std::uint32_t word = 0;
    unit next;
    if (!byte_reader{input.subspan(place.at)}.read(word) || !Format::is_likely(word, place.state) ||
        advance(format, input, place, next) != cause::none) {
      return false;
    }
  }
  return true;
}

/// The first position from `start` up to `end`, inside `input`, that `begins_run`, or `none`.
template <class Group, class Format>
CUDEC_DETAIL_INLINE std::uint64_t find_run(Group group, const Format& format, const_byte_span input,
                                           cursor start, std::uint64_t end,
                                           scan_storage<Group>& memory) noexcept {
  const auto least = static_cast<std::int64_t>(start.at);
  const auto last = static_cast<std::int64_t>(end);
  CUDEC_DETAIL_NO_UNROLL
  for (std::int64_t row = least - misalignment(input.data() + start.at, vector_bytes); row < last;
       row += Group::size * vector_bytes) {
    const std::int64_t first = row + group.rank() * vector_bytes;
    std::uint64_t found = none;
    for (std::uint32_t left = likely_bytes<Format>(input, first, start.state);
         left != 0 && found == none; left &= left - 1) {
      const std::int64_t at = first + bit::countr_zero(left);
      const cursor place{static_cast<std::uint64_t>(at), none, start.state};
      if (at >= least && at < last && begins_run(format, input, place)) found = place.at;
    }
    const std::uint32_t finder = count_leading(group, found == none, memory);
    if (finder != Group::size) {
      return scan(group, group.rank() == finder ? found : 0, memory).total;
    }
  }
  return none;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::framing
