// Running sums over more values than a group has threads.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/collective/scan.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// Calls `store(i, sum of the values before i)` for each i below `count`, after `value_of(i)`, and
/// returns the sum of all. A thread takes `Each` neighbours at a time.
CUDEC_DETAIL_CALLS_USER_CODE
template <std::uint32_t Each, class Group, class ValueOf, class Store>
CUDEC_DETAIL_INLINE std::uint64_t prefix_sum(Group group, std::size_t count,
                                             scan_storage<Group>& memory, ValueOf value_of,
                                             Store store) noexcept {
  std::uint64_t total = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::size_t round = 0; round < count; round += Each * Group::size) {
    const std::size_t first = round + Each * group.rank();
    std::uint64_t before[Each + 1] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < Each; ++i) {
      before[i + 1] = before[i] + (first + i < count ? value_of(first + i) : 0);
    }
    const sums<std::uint64_t> all = scan(group, before[Each], memory);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < Each; ++i) {
      if (first + i < count) store(first + i, total + all.before + before[i]);
    }
    total += all.total;
  }
  return total;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
