// Undoes the shuffle of a `framing::shuffled_run`, through a copy in scratch.
#pragma once

#include <cuda/std/span>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/shuffle/bit_planes.hpp>
#include <cudec/detail/formats/shuffle/engine.hpp>
#include <cudec/detail/framing/block_list.hpp>

namespace cudec::detail {

/// A decoder whose input is its output.
struct unshuffle_in_place {
  static constexpr bool declares_size = true;

  template <class Group>
  struct storage {};

  framing::shuffled_run run;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t scratch_bytes(
      std::size_t capacity) noexcept {
    return capacity;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/, byte_span scratch) const noexcept {
    if (scratch.size() < input.size()) return failure(cause::scratch_too_small);
    const std::size_t count = run.bytes / run.width;
    const byte_span planes = scratch.first(count * run.width);
    copy_bytes(group, planes.data(), input.data(), static_cast<std::uint32_t>(planes.size()));
    group.sync();
    if (run.is_of_bits) {
      bit_planes{run.width, count / 8, count / 8}.move<false>(group, planes.data(), output.data(),
                                                              0, count / 8);
    } else {
      static_cast<void>(
          shuffle_pieces<cuda::std::dynamic_extent, false>{{run.width}}.run(group, planes, output));
    }
    return success(input.size());
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return success(input.size());
  }
};

template <>
struct scheduler_of<unshuffle_in_place, operation::decode>
    : scheduled_by<single_group<bottleneck::memory>> {};

} // namespace cudec::detail
