// The scratch of codecs that need some for each chunk. It is one pool, cut into a slot for each
// group that is at work, so it does not grow with the batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/options.hpp>
#include <cudec/batch/per_chunk.hpp>
#include <cudec/batch/plan.hpp>
#include <cudec/batch/schedule.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/memory.hpp>

namespace cudec::detail {

struct scratch_pool {
  std::uint8_t* data = nullptr;
  std::size_t bytes = 0;
  std::size_t max_chunk_bytes = 0;

  /// What a chunk gets. It does not depend on the rest of the batch, so neither does the result.
  template <class Codecs, class Job>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t share_of(const Codecs& codecs, const Job& job,
                                                         std::size_t index) const noexcept {
    if constexpr (Job::template needs_scratch<codec_t<Codecs>>) {
      const std::size_t plain = min(job.plain_bytes(index), max_chunk_bytes);
      return min(bytes, Job::scratch_for(codec_at(codecs, index), plain));
    } else {
      return 0;
    }
  }

  /// Runs a chunk in the slot that begins `slot` bytes into the pool.
  template <class Codecs, class Job, class Group, class Storage>
  CUDEC_DETAIL_INLINE result run(const Codecs& codecs, const Job& job, Group group,
                                 std::size_t index, Storage& storage,
                                 std::size_t slot) const noexcept {
    const byte_span scratch{as_global(data + slot), share_of(codecs, job, index)};
    return job.run(codec_at(codecs, index), group, index, storage, scratch);
  }
};

/// The pool for `chunks` chunks that need at most `each`: enough for one, and for more up to a
/// limit.
constexpr std::size_t pool_bytes(std::size_t chunks, std::size_t each) noexcept {
  const std::size_t slot = slot_bytes(each);
  if (slot == 0 || chunks == 0) return 0;
  const std::size_t slots = min(chunks, tuning::most_slots);
  return slot > tuning::pool_limit / slots ? max(slot, tuning::pool_limit) : slot * slots;
}

/// Enough for any call on `chunks` chunks, whose pool takes `pool` bytes.
constexpr std::size_t workspace_for(std::size_t chunks, std::size_t pool) noexcept {
  // Each chunk's place in the schedule, and, for other views and iterators, its spans and result.
  constexpr std::size_t each = sizeof(std::size_t) + 2 * sizeof(chunk<void>) + sizeof(result);
  constexpr std::size_t fixed = sizeof(schedule_state) + alignof(schedule_state) + line_bytes;
  if (chunks > (SIZE_MAX - fixed) / each) return SIZE_MAX;
  return saturating_add(fixed + chunks * each, pool);
}

} // namespace cudec::detail
