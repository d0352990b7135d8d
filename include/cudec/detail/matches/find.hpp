// Finds the matches of a piece by the search that a codec's settings ask for.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/level.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/matches/chains.hpp>
#include <cudec/detail/matches/finder.hpp>
#include <cudec/detail/matches/lazy_segment.hpp>
#include <cudec/detail/matches/segment.hpp>
#include <cudec/detail/matches/settings.hpp>
#include <cudec/detail/matches/table.hpp>
#include <cudec/detail/matches/window.hpp>

namespace cudec::detail::matches {

/// How much of a dictionary's end matches may take.
template <effort Effort>
inline constexpr std::uint32_t dictionary_reach = min(Effort.farthest, 128U << 10);

/// What `find` needs for any piece of a chunk of so many `bytes`. It is a multiple of 16.
template <effort Effort>
CUDEC_HOST_DEVICE constexpr std::uint32_t search_bytes(const settings& given,
                                                       std::size_t bytes) noexcept {
  if (!given.follows_chains()) return 0;
  const auto piece = static_cast<std::uint32_t>(min<std::size_t>(bytes, Effort.piece_bytes));
  const bool has_history = bytes > piece || given.has_dictionary();
  const std::uint32_t joined = given.has_dictionary() ? dictionary_reach<Effort> + piece : 0;
  return chains<Effort>::scratch_bytes(has_history ? Effort.farthest : 0, piece) +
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
  if (!given.follows_chains()) {
    piece = piece.with_history(min(piece.begin, Effort.history_bytes));
    return finder{group, piece, pending, table_search<Effort>{bench.table}, bench.memory}.run(take);
  }

  if (piece.number == 0 && !given.dictionary.empty()) {
    const auto history = static_cast<std::uint32_t>(
        min<std::size_t>(given.dictionary.size(), dictionary_reach<Effort>));
    std::uint8_t* const joined = bench.scratch + chains<Effort>::scratch_bytes(history, piece.end);
    group.sync();
    copy_bytes(group, joined, given.dictionary.last(history).data(), history);
    copy_bytes(group, joined + history, piece.data, piece.end);
    piece = {joined, history, history + piece.limit, history + piece.end, piece.is_last};
  }
  // The nine levels try 1, 1, 2, 3, 4, 6, 8, 16 and 32 links.
  const auto level = static_cast<std::uint32_t>(max(given.level, 2));
  const std::uint32_t depth = level >= 7 ? 1U << (level - 4) : level - 1 + level / 6;
  const chain_search<Effort> way{bench.table, {piece, bench.scratch}, depth};
  return finder{group, piece, pending, way, bench.memory}.run(take);
}

} // namespace cudec::detail::matches
