// Lets warps start on a batch of similar chunks, which sorting would gain little. That needs no
// scratch, so the GPU works while the host maps some for the rest.
//
// The results start as zeros, and a chunk that still has those afterwards goes to the schedule. So
// one that decodes to nothing runs twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::detail {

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
  const std::uint32_t most = total / Warp::size * tuning::most_over_mean;
  return lanes.sum(max(own, next) - min(own, next)) <= total / tuning::mean_over_step &&
         lanes.highest(own) <= most && index < count && chunks.work(index) <= most;
}

/// The chunks that a head start left, for a schedule.
template <class Job>
struct unstarted {
  Job job;
  const result* results;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t work(std::size_t index) const noexcept {
    return job.work(index);
  }
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_done(std::size_t index) const noexcept {
    return results[index] != result{};
  }
};

} // namespace cudec::detail
