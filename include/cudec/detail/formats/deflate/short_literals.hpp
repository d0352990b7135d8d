// A table of the sizes of short literals' codes, for walks through a block's tokens.
//
// One load then gives what takes `coded_token` a search. The lanes of a warp wait for the one with
// the most tokens, and that one has mostly literals.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

struct short_literals {
  /// Bytes that are all about as likely get codes of 8 and 9 bits.
  static constexpr std::uint32_t max_bits = 9;
  static constexpr std::uint32_t size = 1U << max_bits;

  /// Added to each code's size, so that one sum counts both bits and literals.
  static constexpr std::uint32_t one = 128;

  std::uint8_t steps[size]; ///< By the next bits of input, or 0 if they begin anything else.

  bool are_nearly_all; ///< Of the block's tokens, to judge by their codes.

  template <class Warp>
  CUDEC_DETAIL_INLINE void build(Warp warp, const literal_table& table) noexcept {
    const literal_table::indexer index = table.index;
    std::uint32_t sum = 0;
    CUDEC_DETAIL_UNROLL_4
    for (std::uint32_t first = 0; first < size; first += Warp::size) {
      const std::uint32_t bits = first + warp.rank();
      const symbol own{table.entries[index.within<max_bits>(bits)]};
      const bool is_short = (own.packed & (symbol::linked | 0xff)) <= max_bits;
      steps[bits] = static_cast<std::uint8_t>(is_short ? own.packed + one : 0);
      sum += is_short ? 1 : 0;
    }
    sum = warp.sum(sum);
    if (warp.rank() == 0) are_nearly_all = 16 * sum >= 15 * size;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
