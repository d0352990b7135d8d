// The kernels of `cudec::pack`: one sums the sizes, and the other copies the bytes in equal shares.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/executor.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/dispatch/any_chunks.hpp>
#include <cudec/detail/dispatch/per_item.hpp>
#include <cudec/group/warp.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Chunks>
struct packing {
  /// A share is a multiple of this.
  static constexpr std::size_t unit = 4096;

  Chunks sources;
  std::size_t count;
  const result* results;
  chunk<void> packed;
  std::size_t* offsets;

  [[nodiscard]] bool valid() const noexcept {
    return sources.valid() && packed.valid() && offsets != nullptr &&
           (count == 0 || results != nullptr);
  }

  /// Writes the offsets.
  template <class Group>
  CUDEC_DETAIL_INLINE void sum(Group group, scan_storage<Group>& memory) const noexcept {
    const auto size_of = [&](std::size_t index) {
      const auto source = chunk_at<const void>(sources, index);
      return source.valid() ? min<std::size_t>(results[index].bytes, source.size) : 0;
    };
    const std::uint64_t total =
        prefix_sum<8>(group, count, memory, size_of,
                      [&](std::size_t index, std::uint64_t before) { offsets[index] = before; });
    if (group.rank() == 0) offsets[count] = total;
  }

  /// Copies one of `shares` equal parts of the packed bytes, whatever chunks they come from.
  template <class Team>
  CUDEC_DETAIL_INLINE void copy(Team team, std::size_t share, std::size_t shares) const noexcept {
    const std::size_t total = min(offsets[count], packed.size);
    const std::size_t each = parts_of(total, shares * unit) * unit;
    const std::size_t end = min(total, (share + 1) * each);
    std::size_t at = share * each;
    if (at >= end) return;
    std::size_t index = largest_where(count - 1, [&](std::size_t i) { return offsets[i] <= at; });
    while (at < end) {
      while (offsets[index + 1] <= at) ++index;
      const auto size = static_cast<std::uint32_t>(
          min<std::size_t>(min(end, offsets[index + 1]) - at, max_decoded_bytes));
      const const_byte_span source = span_of(chunk_at<const void>(sources, index));
      copy_bytes(team, span_of(packed).data() + at, source.data() + (at - offsets[index]), size);
      at += size;
    }
  }
};

template <class Chunks>
struct sum_packed : packing<Chunks> {
  static constexpr std::uint32_t threads = 1024;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = scan_storage<Block>;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position /*at*/,
                                      shared<Block>& memory) const noexcept {
    this->sum(group, memory);
  }
};

template <class Chunks>
struct copy_packed : packing<Chunks> {
  static constexpr std::uint32_t threads = 256;
  static constexpr std::uint32_t blocks_per_sm = 0;

  template <class Block>
  using shared = no_storage;

  template <class Block>
  CUDEC_DETAIL_INLINE void operator()(Block group, grid_position at,
                                      no_storage& /*memory*/) const noexcept {
    this->copy(group.this_warp(), item_of(group, at) / warp::size, at.blocks * team_count<Block>);
  }
};

template <executor Executor, class Chunks>
status run_packing(Executor gpu, const packing<Chunks>& job) noexcept {
  if (!job.valid()) return status::invalid_argument;
  gpu.launch(sum_packed<Chunks>{job}, 1);
  gpu.launch(copy_packed<Chunks>{job}, std::size_t{16} * gpu.limits().multiprocessors);
  return gpu.outcome();
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
