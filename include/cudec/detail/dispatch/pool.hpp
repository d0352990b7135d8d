// The scratch of codecs that need some for each chunk. It is one pool, cut into a slot for each
// group that is at work, so it does not grow with the batch.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A pool is no larger than this, unless one chunk needs more, and has no more slots.
inline constexpr std::size_t pool_limit = std::size_t{512} << 20;
inline constexpr std::size_t most_slots = 4096;

/// The room in the pool of a chunk that needs `bytes`.
CUDEC_HOST_DEVICE constexpr std::size_t slot_bytes(std::size_t bytes) noexcept {
  return round_up(bytes, line_bytes);
}

/// How many groups can work at once, if each needs `bytes` of the pool.
CUDEC_HOST_DEVICE constexpr std::size_t slot_count(std::size_t pool, std::size_t bytes) noexcept {
  return bytes == 0 ? SIZE_MAX : max<std::size_t>(1, pool / slot_bytes(bytes));
}

/// The pool for `slots` chunks that need at most `each`: enough for one, and for more up to the
/// limit.
constexpr std::size_t pool_bytes(std::size_t slots, std::size_t each) noexcept {
  return min(saturating_multiply(slots, slot_bytes(each)), max(slot_bytes(each), pool_limit));
}

/// `number` is below the `slot_count`.
CUDEC_DETAIL_INLINE byte_span slot_at(byte_span pool, std::size_t number,
                                      std::size_t each) noexcept {
  return {pool.data() + number * slot_bytes(each), min(slot_bytes(each), pool.size())};
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
