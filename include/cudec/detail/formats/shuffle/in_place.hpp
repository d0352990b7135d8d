// Undoes the shuffle of a `framing::shuffled_run` where it lies, through a copy of its planes.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/formats/shuffle/bit_planes.hpp>
#include <cudec/detail/formats/shuffle/engine.hpp>
#include <cudec/detail/framing/block_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The front of each plane goes to the group's own storage, and only the rest to scratch, which
/// costs a write and a read of device memory.
class in_place_unshuffle {
 public:
  CUDEC_DETAIL_INLINE in_place_unshuffle(framing::shuffled_run run,
                                         std::uint32_t storage_bytes) noexcept
      : run_{run},
        planes_{run.is_of_bits ? 8 * run.width : run.width},
        columns_{run.bytes / planes_} {
    if (planes_ * columns_ <= storage_bytes) {
      kept_ = columns_;
    } else if (planes_ <= most_cut_planes) {
      kept_ = storage_bytes / planes_ / vector_bytes * vector_bytes;
    }
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t scratch_bytes() const noexcept {
    return planes_ * (columns_ - kept_);
  }

  /// `storage` is aligned to 16. There is no barrier at either end.
  template <class Group>
  CUDEC_DETAIL_INLINE void run(Group group, std::uint8_t* data, std::uint8_t* storage,
                               std::uint8_t* scratch) const noexcept {
    // Planes that are not cut are one range.
    const std::uint32_t ranges = kept_ == 0 || kept_ == columns_ ? 1 : planes_;
    const std::uint32_t near = planes_ * kept_ / ranges;
    const std::uint32_t far = scratch_bytes() / ranges;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < ranges; ++i) {
      const std::uint8_t* const from = data + i * columns_;
      const std::uint32_t whole = near / vector_bytes * vector_bytes;
      if (whole != 0) start_copy(group, storage + i * near, from, whole);
      for (std::uint32_t at = whole + group.rank(); at < near; at += Group::size)
        storage[at] = from[at];
      if (far != 0) copy_bytes(group, scratch + i * far, from + near, far);
    }
    finish_copies(group);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t done = 0; done < columns_;) {
      const std::uint32_t count = done < kept_ ? kept_ : columns_ - kept_;
      restore(group, {done < kept_ ? storage : scratch, std::size_t{planes_} * count},
              data + planes_ * done);
      done += count;
    }
  }

 private:
  /// More would each be too short for a whole group to copy.
  static constexpr std::uint32_t most_cut_planes = 64;

  template <class Group>
  CUDEC_DETAIL_INLINE void restore(Group group, const_byte_span planes,
                                   std::uint8_t* to) const noexcept {
    if (run_.is_of_bits) {
      const std::size_t octets = static_cast<std::uint32_t>(planes.size()) / planes_;
      bit_planes{run_.width, octets, octets}.move<false>(group, planes.data(), to, 0, octets);
    } else {
      static_cast<void>(shuffle_pieces<cuda::std::dynamic_extent, false>{{run_.width}}.run(
          group, planes, {to, planes.size()}));
    }
  }

  framing::shuffled_run run_;
  std::uint32_t planes_;
  std::uint32_t columns_; ///< The bytes of a plane.
  std::uint32_t kept_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
