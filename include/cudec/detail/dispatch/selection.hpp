// Which chunks a kernel takes of a batch that is not sorted. Every warp works that out from the
// sizes for itself, so it needs no scratch, whose mapping would take as long as a short batch does.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Similar chunks have up to the first times the mean work. The mean is at least the second times
/// the mean step from one chunk to the next.
inline constexpr std::uint32_t most_over_mean = 2;
inline constexpr std::uint32_t mean_over_step = 8;

/// An outlier has at least this much work, and this share of the largest chunk's.
inline constexpr std::uint32_t least_outlier_work = 256 << 10;
inline constexpr std::uint32_t outlier_ratio = 4;

/// Whether a head start takes chunk `index` of `count`, which are at least two. All warps judge by
/// the same sample. Neighbours must be close, because a block lasts as long as its slowest warp.
template <class Warp, class Chunks>
CUDEC_DETAIL_INLINE bool starts_ahead(Warp lanes, const Chunks& chunks, std::size_t count,
                                      std::size_t index) noexcept {
  const auto work = [&](std::size_t at) {
    return static_cast<std::uint32_t>(min<std::size_t>(chunks.work(at), UINT32_MAX / Warp::size));
  };
  const std::size_t sampled = (count - 1) / Warp::size * lanes.rank();
  const std::uint32_t own = work(sampled);
  const std::uint32_t next = work(sampled + 1);
  const std::uint32_t total = lanes.sum(own);
  const std::uint32_t most = total / Warp::size * most_over_mean;
  return lanes.sum(max(own, next) - min(own, next)) <= total / mean_over_step &&
         lanes.highest(own) <= most && index < count && chunks.work(index) <= most;
}

template <class Chunks>
CUDEC_DETAIL_INLINE std::uint32_t short_work(const Chunks& chunks, std::size_t count,
                                             std::size_t index) noexcept {
  return index < count ? static_cast<std::uint32_t>(min<std::size_t>(chunks.work(index), INT32_MAX))
                       : 0;
}

/// The few chunks of a short batch that are far larger than the rest.
struct outliers {
  std::uint32_t least_work = UINT32_MAX;
  std::uint32_t count = 0;

  /// There are none if there would be more than `most`.
  template <class Warp, class Chunks>
  CUDEC_DETAIL_INLINE static outliers among(Warp lanes, const Chunks& chunks, std::size_t count,
                                            std::uint32_t most) noexcept {
    std::uint32_t largest = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t first = 0; first < count; first += Warp::size) {
      largest = max(largest, short_work(chunks, count, first + lanes.rank()));
    }
    outliers found{lanes.highest(largest) / outlier_ratio};
    if (found.least_work < least_outlier_work) return {};
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t first = 0; first < count; first += Warp::size) {
      found.count +=
          count_votes(lanes, short_work(chunks, count, first + lanes.rank()) >= found.least_work)
              .total;
    }
    return found.count <= most ? found : outliers{};
  }

  /// The index of the `nth` of them.
  template <class Warp, class Chunks>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t find(Warp lanes, const Chunks& chunks,
                                                     std::size_t chunk_count,
                                                     std::uint32_t nth) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t first = 0;; first += Warp::size) {
      const bool is_one = short_work(chunks, chunk_count, first + lanes.rank()) >= least_work;
      const sums<std::uint32_t> place = count_votes(lanes, is_one);
      if (nth < place.total)
        return first + lanes.highest(is_one && place.before == nth ? lanes.rank() : 0);
      nth -= place.total;
    }
  }
};

struct selection {
  enum kind : std::uint8_t {
    all,
    similar,  ///< Those that `starts_ahead` picks.
    ordinary, ///< All but the outliers.
    outlying,
  };

  kind takes = all;
  std::uint32_t most_outliers = 0;

  /// Most batches have none, which a whole block sees with one load for each thread.
  template <class Block, class Chunks>
  [[nodiscard]] CUDEC_DETAIL_INLINE outliers outliers_in(Block group, const Chunks& chunks,
                                                         std::size_t count) const noexcept {
    bool is_large = false;
    CUDEC_DETAIL_NO_UNROLL
    for (std::size_t i = group.rank(); i < count; i += Block::size) {
      is_large = is_large || chunks.work(i) >= outlier_ratio * least_outlier_work;
    }
    if (group.this_warp().ballot(group.sync_any(is_large)) == 0) return {};
    return outliers::among(group.this_warp(), chunks, count, most_outliers);
  }

  /// Whether chunk `index` is left to the kernel that takes the outliers.
  template <class Warp, class Chunks>
  [[nodiscard]] CUDEC_DETAIL_INLINE bool leaves(Warp lanes, const Chunks& chunks, std::size_t count,
                                                std::size_t index) const noexcept {
    if (takes != ordinary) return false;
    const std::uint32_t own = short_work(chunks, count, index);
    return own >= least_outlier_work &&
           own >= outliers::among(lanes, chunks, count, most_outliers).least_work;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
