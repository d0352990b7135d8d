// The best code lengths of at most `MaxBits` bits, by package-merge.
//
// Each level's list merges the symbols, by count, with the sums of pairs from the list before. A
// symbol's length is the number of lists in whose chosen front it lies. Unlike Huffman's own
// algorithm this is parallel, since each item finds its place by a binary search.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/base/search.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy {

template <std::uint32_t MaxBits, std::uint32_t Symbols>
class length_finder {
 public:
  static_assert(Symbols % 4 == 0);
  static constexpr std::uint32_t symbols = Symbols;
  static constexpr std::uint32_t radix = bit::bit_ceil(Symbols);

  /// `keys[s]` is `count * radix + s`, and `used` of them, at least 2, have a count. Those sum to
  /// less than 2^23. Sets all `lengths`, and ends with a barrier.
  template <class Group>
  CUDEC_DETAIL_INLINE void find(Group group, const std::uint32_t* keys, std::uint32_t used,
                                std::uint8_t* lengths) noexcept {
    sort(group, keys, used, lengths);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t level = 0, pairs = 0; level < MaxBits; ++level) {
      merge(group, level, used, pairs);
      pairs = (used + pairs) / 2;
    }
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < used; i += Group::size) {
      std::uint32_t length = 0;
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t chosen = 2 * used - 2; length < MaxBits; ++length) {
        const std::uint16_t* const places = places_[MaxBits - 1 - length];
        if (places[i] >= chosen) break;
        chosen -= front_where(used, [&](std::uint32_t j) { return places[j] < chosen; });
        chosen *= 2;
      }
      lengths[sorted_[i] % radix] = static_cast<std::uint8_t>(length);
    }
    group.sync();
  }

 private:
  template <class Group>
  CUDEC_DETAIL_INLINE void sort(Group group, const std::uint32_t* keys, std::uint32_t used,
                                std::uint8_t* lengths) noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t symbol = group.rank(); symbol < symbols; symbol += Group::size) {
      const std::uint32_t key = keys[symbol];
      lengths[symbol] = 0;
      if (key < radix) continue;
      std::uint32_t place = used - 1;
      CUDEC_DETAIL_UNROLL_4
      for (std::uint32_t first = 0; first < symbols; first += 4) {
        CUDEC_DETAIL_UNROLL
        for (const std::uint32_t other : load_words<4>(keys + first).at) {
          place -= other > key ? 1 : 0;
        }
      }
      sorted_[place] = key;
    }
    group.sync();
  }

  /// On a tie, the symbol comes first.
  template <class Group>
  CUDEC_DETAIL_INLINE void merge(Group group, std::uint32_t level, std::uint32_t used,
                                 std::uint32_t pairs) noexcept {
    const std::uint32_t* const before = lists_[1 - level % 2];
    std::uint32_t* const list = lists_[level % 2];
    const auto of_symbol = [&](std::uint32_t i) { return sorted_[i] / radix; };
    const auto of_pair = [&](std::uint32_t i) { return before[2 * i] + before[2 * i + 1]; };
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = group.rank(); i < used; i += Group::size) {
      // The two searches take no branch, so that their loads overlap.
      const std::uint32_t count = of_symbol(i);
      const std::uint32_t sum = i < pairs ? of_pair(i) : 0;
      const std::uint32_t place =
          i + front_where(pairs, [&](std::uint32_t j) { return of_pair(j) < count; });
      const std::uint32_t pair_place =
          i + front_where(used, [&](std::uint32_t j) { return of_symbol(j) <= sum; });
      list[place] = count;
      places_[level][i] = static_cast<std::uint16_t>(place);
      if (i < pairs) list[pair_place] = sum;
    }
    group.sync();
  }

  std::uint32_t sorted_[symbols];
  std::uint32_t lists_[2][2 * symbols];
  std::uint16_t places_[MaxBits][symbols]; // of each sorted symbol, in each list
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::entropy
