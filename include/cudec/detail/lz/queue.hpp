// The queue between finding segments and writing them, which lets both run at full width.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/extent.hpp>
#include <cudec/detail/lz/sources.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// Some of a queue's bytes.
struct portion {
  std::uintptr_t origin; ///< Where the queue's byte 0 belongs.
  std::uint32_t begin;
  std::uint32_t end;
};

/// `Storage` has `slots` `distances`, as a `source_map` has them, and `tiles` with a bitmap of
/// `starts`.
///
/// The whole group calls every member but `put`. The caller vouches for all sources and
/// destinations.
template <class Group, class Storage>
class segment_queue {
  static constexpr std::uint32_t queue_bytes = decltype(Storage::tiles)::bytes;
  static_assert(Storage::slots < extent::segment_limit);

 public:
  /// An empty queue, whose first byte will go to `output`.
  CUDEC_DETAIL_INLINE segment_queue(Group group, std::uint8_t* output, source_map map,
                                    Storage& memory) noexcept
      : group_{group},
        memory_{&memory},
        map_{map},
        begin_{misalignment(output, sector_bytes)}, // so that no sector is written in parts
        end_{extent::of(begin_, 0)},
        origin_{address_of(output) - begin_} {}

  /// Readies the storage, before the first `put`. Ends with a barrier.
  CUDEC_DETAIL_INLINE void start() noexcept { clear_starts(0); }

  [[nodiscard]] CUDEC_DETAIL_INLINE const source_map& map() const noexcept { return map_; }

  /// The end of what it holds, and how far that may go.
  [[nodiscard]] CUDEC_DETAIL_INLINE extent end() const noexcept { return end_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE static extent limit() noexcept {
    return extent::of(queue_bytes - 1, Storage::slots - 1);
  }

  /// Whether `segments` more are likely to fit.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_room_for(std::uint32_t segments) const noexcept {
    return end_.segments() + segments < Storage::slots && end_.bytes() < queue_bytes / 2;
  }

  /// Describes a segment, not empty, that begins `at`, which is not before the end.
  CUDEC_DETAIL_INLINE void put(extent at, std::uint32_t distance) const noexcept {
    memory_->distances[at.segments() + 1] = distance;
    set_bits(memory_->tiles.starts[at.bytes() / 32], 1U << at.bytes() % 32);
  }

  /// Moves the end past segments that were `put` with no gap between them. If others were put
  /// beyond those, nothing may follow but writing all that is `held`.
  CUDEC_DETAIL_INLINE void advance_to(extent end) noexcept { end_ = end; }

  [[nodiscard]] CUDEC_DETAIL_INLINE portion held() const noexcept {
    return {origin_, begin_, end_.bytes()};
  }

  /// Drops the bytes before `written`, in which `starts` segments start, and goes on in `next`,
  /// which may be the same storage. Less than a tile must be left.
  CUDEC_DETAIL_INLINE void drop(std::uint32_t written, std::uint32_t starts,
                                Storage& next) noexcept {
    origin_ += written;
    begin_ = 0;
    end_ = end_ - extent::of(written, starts);

    const std::uint32_t rank = group_.rank();
    const std::uint32_t first_word = rank < decltype(Storage::tiles)::tile_bytes / 32
                                         ? memory_->tiles.starts[written / 32 + rank]
                                         : 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t slot = 0; slot <= end_.segments(); slot += Group::size) {
      const std::uint32_t distance =
          memory_->distances[starts + detail::min(slot + rank, end_.segments())];
      group_.sync();
      next.distances[slot + rank] = distance;
    }
    memory_ = &next;
    clear_starts(first_word);
  }

 protected:
  [[nodiscard]] CUDEC_DETAIL_INLINE Group group() const noexcept { return group_; }
  [[nodiscard]] CUDEC_DETAIL_INLINE Storage& memory() const noexcept { return *memory_; }

 private:
  /// Clears the bitmap, but for a first word per thread.
  CUDEC_DETAIL_INLINE void clear_starts(std::uint32_t first_word) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t word = 0; word < queue_bytes / 32; word += Group::size) {
      memory_->tiles.starts[word + group_.rank()] = word == 0 ? first_word : 0;
    }
    group_.sync();
  }

  Group group_;
  Storage* memory_;
  source_map map_;
  std::uint32_t begin_; // the bytes before this are not the queue's
  extent end_;
  std::uintptr_t origin_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
