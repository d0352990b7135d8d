// The queue between finding segments and writing them, which lets both run at full width.
#pragma once

#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/lz/extent.hpp>
#include <cudec/lz/tile.hpp>

namespace cudec::detail::lz {

template <std::uint32_t Threads>
struct segment_storage {
  static constexpr std::uint32_t slots =
      (tile_storage<Threads>::rows + (Threads == 32 ? 2 : 1)) * Threads;

  std::uint64_t distances[slots];
  tile_storage<Threads> tiles;
};

/// Sources for the tile writer. A distance is between addresses, modulo 2^64, so it serves literals
/// and dictionary bytes as it does matches.
template <bool Global>
struct addressed_sources {
  using slot = std::uint64_t;
  static constexpr bool global = Global;

  const slot* slots;

  CUDEC_DETAIL_INLINE static std::uint64_t distance(slot segment) noexcept { return segment; }

  CUDEC_DETAIL_INLINE static std::uint8_t load(std::uintptr_t address, std::uint64_t distance,
                                               std::uint32_t ahead) noexcept {
    return byte_at<Global>(address - distance)[ahead];
  }
};

/// The whole group calls every member but `put`. The caller vouches for all sources and
/// destinations.
template <class Group>
class gather {
  using storage = segment_storage<Group::size>;
  static constexpr std::uint32_t tile_bytes = tile_storage<Group::size>::tile_bytes;
  static constexpr std::uint32_t queue_bytes = tile_storage<Group::size>::bytes;
  static_assert(storage::slots > tile_bytes && storage::slots < extent::segment_limit);

 public:
  /// An empty queue, whose first byte will go to `output`. Ends with a barrier. `global`
  /// tells that the output is in global memory, and limits sources to it, which is faster.
  CUDEC_DETAIL_INLINE gather(Group group, std::uint8_t* output, bool global,
                             storage& memory) noexcept
      : group_{group},
        memory_{memory},
        global_{global},
        begin_{misalignment(output, sector_bytes)}, // so that no sector is written in parts
        end_{begin_},
        origin_{address_of(output) - begin_} {
    clear_starts(0);
  }

  /// Whether segments may come from the memory that holds `source`.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool reaches(const void* source) const noexcept {
    return !global_ || is_global(source);
  }

  /// How much may be `put`.
  [[nodiscard]] CUDEC_DETAIL_INLINE extent room() const noexcept {
    return extent::of(queue_bytes - 1 - end_, storage::slots - 1 - segments_);
  }

  /// Describes a segment, not empty, that begins `at` past the queue's end.
  CUDEC_DETAIL_INLINE void put(extent at, std::uint64_t distance) const noexcept {
    const std::uint32_t start = end_ + at.bytes();
    memory_.distances[segments_ + at.segments() + 1] = distance;
    set_bits(memory_.tiles.starts[start / 32], 1U << start % 32);
  }

  /// Moves the queue's end past segments that were `put` with no gap between them. If others were
  /// put beyond those, only draining `all` may follow.
  CUDEC_DETAIL_INLINE void advance(extent added) noexcept {
    end_ += added.bytes();
    segments_ += added.segments();
  }

  /// Writes the whole tiles if `segments` more might not fit. If `all`, writes everything instead,
  /// makes it visible to the group, and leaves the queue spent.
  CUDEC_DETAIL_INLINE void drain(std::uint32_t segments, bool all) noexcept {
    if (!all && segments_ + segments < storage::slots && end_ <= queue_bytes / 2) return;
    const std::uint32_t end = all ? end_ : end_ / tile_bytes * tile_bytes;
    if (end <= begin_) return;
    const std::uint32_t first_slot = global_ ? write_tiles<true>(end) : write_tiles<false>(end);
    if (!all) move_to_front(end, first_slot);
  }

 private:
  /// Drops the bytes before `written`, which leaves less than a tile.
  CUDEC_DETAIL_INLINE void move_to_front(std::uint32_t written, std::uint32_t first_slot) noexcept {
    origin_ += written;
    begin_ = 0;
    end_ -= written;
    segments_ -= first_slot;

    const std::uint32_t rank = group_.rank();
    const std::uint32_t starts =
        rank < tile_bytes / 32 ? memory_.tiles.starts[written / 32 + rank] : 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t slot = 0; slot <= segments_; slot += Group::size) {
      const std::uint64_t distance =
          memory_.distances[first_slot + detail::min(slot + rank, segments_)];
      group_.sync();
      memory_.distances[slot + rank] = distance;
    }
    clear_starts(starts);
  }

  /// Clears the bitmap, but for a first word per thread.
  CUDEC_DETAIL_INLINE void clear_starts(std::uint32_t first_word) noexcept {
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t word = 0; word < queue_bytes / 32; word += Group::size) {
      memory_.tiles.starts[word + group_.rank()] = word == 0 ? first_word : 0;
    }
    group_.sync();
  }

  /// Writes the queue's bytes before `end`, and returns the number of starts in their tiles.
  template <bool Global>
  CUDEC_DETAIL_INLINE std::uint32_t write_tiles(std::uint32_t end) noexcept {
    group_.sync();
    tile_writer writer{group_, memory_.tiles, origin_};
    writer.write(addressed_sources<Global>{memory_.distances}, begin_, end);
    return writer.segments();
  }

  Group group_;
  storage& memory_;
  bool global_;
  std::uint32_t begin_; // the bytes before this are not the queue's
  std::uint32_t end_;
  std::uintptr_t origin_; // where the queue's byte 0 belongs
  std::uint32_t segments_ = 0;
};

/// Stands in for the gather when only the size is wanted.
struct no_gather {
  CUDEC_DETAIL_INLINE static bool reaches(const void* /*source*/) noexcept { return true; }
  CUDEC_DETAIL_INLINE static extent room() noexcept {
    return extent::of(extent::byte_limit / 2, extent::segment_limit / 2);
  }
  CUDEC_DETAIL_INLINE static void put(extent /*at*/, std::uint64_t /*distance*/) noexcept {}
  CUDEC_DETAIL_INLINE static void advance(extent /*added*/) noexcept {}
  CUDEC_DETAIL_INLINE static void drain(std::uint32_t /*segments*/, bool /*all*/) noexcept {}
};

} // namespace cudec::detail::lz
