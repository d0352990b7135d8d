// Gathers a batch's outputs into one buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/batch/jobs.hpp>
#include <cudec/batch/runtime.hpp>
#include <cudec/batch/stream_ref.hpp>
#include <cudec/batch/tuning.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/chunks.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/block.hpp>
#include <cudec/group/collectives.hpp>
#include <cudec/group/copy.hpp>
#include <cudec/group/thread.hpp>
#include <cudec/group/warp.hpp>

namespace cudec {
namespace detail {

template <class Chunks>
struct packing {
  Chunks sources;
  const result* results;
  chunk<void> packed;
  std::size_t* offsets;

  [[nodiscard]] bool valid() const noexcept {
    return sources.valid() && packed.valid() && offsets != nullptr &&
           (sources.size() == 0 || results != nullptr);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t size_of(std::size_t index) const noexcept {
    const auto source = chunk_at<const void>(sources, index);
    return source.valid() ? min<std::size_t>(results[index].bytes, source.size) : 0;
  }

  /// Writes the offsets of `count` chunks.
  template <class Group>
  CUDEC_DETAIL_INLINE void sum(Group group, std::size_t count,
                               scan_storage<Group>& memory) const noexcept {
    constexpr std::size_t each = 8;
    std::uint64_t so_far = 0;
    for (std::size_t round = 0; round < count; round += each * Group::size) {
      const std::size_t first = round + each * group.rank();
      std::uint64_t before[each + 1] = {};
      CUDEC_DETAIL_UNROLL
      for (std::size_t i = 0; i < each; ++i) {
        before[i + 1] = before[i] + (first + i < count ? size_of(first + i) : 0);
      }
      const auto all = scan(group, before[each], memory);
      CUDEC_DETAIL_UNROLL
      for (std::size_t i = 0; i < each; ++i) {
        if (first + i < count) offsets[first + i] = so_far + all.before + before[i];
      }
      so_far += all.total;
    }
    if (group.rank() == 0) offsets[count] = so_far;
  }

  /// Copies one of `shares` equal parts of the packed bytes, whatever chunks they come from.
  template <class Team>
  CUDEC_DETAIL_INLINE void copy(Team team, std::size_t count, std::size_t share,
                                std::size_t shares) const noexcept {
    const std::size_t total = min(offsets[count], packed.size);
    const std::size_t each = parts_of(total, shares * tuning::pack_unit) * tuning::pack_unit;
    const std::size_t end = min(total, (share + 1) * each);
    std::size_t at = share * each;
    if (at >= end) return;
    std::size_t index = 0;
    for (std::size_t above = count; above - index > 1;) {
      const std::size_t middle = index + (above - index) / 2;
      (offsets[middle] <= at ? index : above) = middle;
    }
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

} // namespace detail

/// Puts the first `results[i].bytes` bytes of each of `outputs` one after another in `packed`, and
/// writes where each begins, and then the total, to the `outputs.size() + 1` `offsets`. A chunk
/// that failed is empty. If the total is above the capacity, the offsets say so, and the bytes that
/// do not fit are left out.
///
/// It is asynchronous, reads nothing back, and needs no scratch. `packed` overlaps no output.
template <input_chunks Outputs>
[[nodiscard]] status pack(const Outputs& outputs, const result* results, chunk<void> packed,
                          std::size_t* offsets, stream_ref stream) noexcept;

template <input_chunks Outputs>
[[nodiscard]] status pack(const Outputs& outputs, const result* results, chunk<void> packed,
                          // NOLINTNEXTLINE(readability-non-const-parameter): the job writes them
                          std::size_t* offsets, on_host_t /*where*/) noexcept {
  const detail::packing<Outputs> job{outputs, results, packed, offsets};
  if (!job.valid()) return status::invalid_argument;
  detail::scan_storage<thread> unused;
  job.sum(thread{}, outputs.size(), unused);
  job.copy(thread{}, outputs.size(), 0, 1);
  return status::ok;
}

#ifdef __CUDACC__

namespace detail {

template <class Group, class Job>
__global__ void __launch_bounds__(Group::size)
    sum_packed(std::size_t count, const __grid_constant__ Job job) {
  __shared__ scan_storage<Group> memory;
  job.sum(Group{}, count, memory);
}

template <class Job>
__global__ void copy_packed(std::size_t threads, std::size_t count,
                            const __grid_constant__ Job job) {
  job.copy(warp{}, count, this_item() / warp::size, threads / warp::size);
}

} // namespace detail

template <input_chunks Outputs>
// NOLINTNEXTLINE(readability-non-const-parameter): the job writes them
status pack(const Outputs& outputs, const result* results, chunk<void> packed, std::size_t* offsets,
            stream_ref stream) noexcept {
  using job_type = detail::packing<Outputs>;
  const job_type job{outputs, results, packed, offsets};
  if (!job.valid()) return status::invalid_argument;
  detail::call context{{}, stream};
  context.launch(detail::sum_packed<block<1024>, job_type>, {1, 1024, 0}, outputs.size(), job);
  context.launch_per_item(detail::copy_packed<job_type>, detail::tuning::pack_warps * warp::size,
                          outputs.size(), job);
  return context.outcome();
}

#endif

} // namespace cudec
