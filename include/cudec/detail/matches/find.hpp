// Finds the matches of a piece by the search that a codec's settings ask for.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/level.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/matches/finder.hpp>
#include <cudec/detail/matches/lazy_segment.hpp>
#include <cudec/detail/matches/prices.hpp>
#include <cudec/detail/matches/proposals.hpp>
#include <cudec/detail/matches/segment.hpp>
#include <cudec/detail/matches/settings.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches {

/// How much of a dictionary's end matches may take.
template <effort Effort>
inline constexpr std::uint32_t dictionary_reach = min(Effort.farthest, 128U << 10);

/// What `find` needs for any piece of a chunk of so many `bytes`. It is a multiple of 16.
template <effort Effort>
CUDEC_HOST_DEVICE constexpr std::uint32_t search_bytes(const settings& given,
                                                       std::size_t bytes) noexcept {
  if (!given.takes_passes()) return 0;
  const auto piece = static_cast<std::uint32_t>(min<std::size_t>(bytes, Effort.piece_bytes));
  const std::uint32_t joined = given.has_dictionary() ? dictionary_reach<Effort> + piece : 0;
  return proposals<Effort>::scratch_bytes(piece) +
         (joined + vector_bytes - 1) / vector_bytes * vector_bytes;
}

template <effort Effort, class Group>
struct search_bench {
  hash_table<Effort>& table;
  finder_storage<Effort, Group>& memory;
  std::uint8_t* scratch; ///< Of `search_bytes`, aligned to 16.
};

/// As `finder::run`. The first piece has the dictionary for its history.
template <effort Effort, class Group, class Take>
CUDEC_DETAIL_INLINE std::uint32_t find(Group group, const settings& given, window piece,
                                       std::uint32_t pending, search_bench<Effort, Group> bench,
                                       Take take) noexcept {
  if (Effort.codes_entropy && given.level == entropy_only) {
    group.sync();
    return pending + piece.piece_bytes();
  }
  prices priced;
  // The fastest level gains little from them, unless the stride is nearly free and the piece large.
  if (given.takes_passes() ? Effort.codes_entropy
                           : Effort.repeats_offsets && piece.piece_bytes() >= 16 << 10)
    priced = prices_of(group, piece, bench.table.data());
  if (!given.takes_passes()) {
    piece = piece.with_history(min(piece.begin, Effort.history_bytes));
    const table_search<Effort> way{bench.table, priced};
    return finder{group, piece, pending, way, bench.memory}.run(take);
  }

  if (piece.number == 0 && !given.dictionary.empty()) {
    const auto history = static_cast<std::uint32_t>(
        min<std::size_t>(given.dictionary.size(), dictionary_reach<Effort>));
    std::uint8_t* const joined = bench.scratch + proposals<Effort>::scratch_bytes(piece.end);
    group.sync();
    copy_bytes(group, joined, given.dictionary.last(history).data(), history);
    copy_bytes(group, joined + history, piece.data, piece.end);
    piece = {joined, history, history + piece.limit, history + piece.end, piece.is_last};
  }
  const lazy_search<Effort> way{{bench.table, bench.memory.segments},
                                {piece, bench.table, bench.scratch},
                                priced,
                                given.level};
  return finder{group, piece, pending, way, bench.memory}.run(take);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::matches
