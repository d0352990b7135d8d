// Writes queued segments, in whole tiles where it can.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/lz/extent.hpp>
#include <cudec/detail/lz/queue.hpp>
#include <cudec/detail/lz/sources.hpp>
#include <cudec/detail/lz/tile.hpp>
#include <cudec/detail/lz/tile_rows.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

template <std::uint32_t Threads, std::uint32_t SlotsPerThread = tile_rows + (Threads == 32 ? 2 : 1)>
struct segment_storage {
  static constexpr std::uint32_t slots = SlotsPerThread * Threads;
  static_assert(slots > tile_storage<Threads>::tile_bytes, "a full queue must hold a whole tile");

  std::uint32_t distances[slots];
  tile_storage<Threads> tiles;
};

/// Writes `bytes` of the queue in `memory`, and returns the number of starts in their tiles. Begins
/// and ends with a barrier.
template <class Group, class Storage>
CUDEC_DETAIL_INLINE std::uint32_t write_portion(Group group, portion bytes, const source_map& map,
                                                Storage& memory) noexcept {
  group.sync();
  tile_writer writer{group, memory.tiles, bytes.origin};
  if (map.is_plain) {
    writer.write(mapped_sources<true>{memory.distances, map}, bytes.begin, bytes.end);
  } else {
    writer.write(mapped_sources<false>{memory.distances, map}, bytes.begin, bytes.end);
  }
  return writer.segments();
}

/// A queue that the group which fills it also writes.
template <class Group>
class gather : public segment_queue<Group, segment_storage<Group::size>> {
  using storage = segment_storage<Group::size>;

 public:
  CUDEC_DETAIL_INLINE gather(Group group, std::uint8_t* output, source_map map,
                             storage& memory) noexcept
      : segment_queue<Group, storage>{group, output, map, memory} {
    this->start();
  }

  /// Writes the whole tiles if `segments` more might not fit. If `all`, writes everything instead,
  /// makes it visible to the group, and leaves the queue spent.
  CUDEC_DETAIL_INLINE void drain(std::uint32_t segments, bool all) noexcept {
    if (!all && this->has_room_for(segments)) return;
    portion ready = this->held();
    if (!all) ready.end -= ready.end % tile_storage<Group::size>::tile_bytes;
    if (ready.end <= ready.begin) return;
    const std::uint32_t starts = write_portion(this->group(), ready, this->map(), this->memory());
    if (!all) this->drop(ready.end, starts, this->memory());
  }
};

/// Stands in for the gather when only the size is wanted.
struct no_gather {
  CUDEC_DETAIL_INLINE static source_map map() noexcept { return {}; }
  CUDEC_DETAIL_INLINE static extent end() noexcept { return {}; }
  CUDEC_DETAIL_INLINE static extent limit() noexcept {
    return extent::of(extent::byte_limit / 2, extent::segment_limit / 2);
  }
  CUDEC_DETAIL_INLINE static void put(extent /*at*/, std::uint32_t /*distance*/) noexcept {}
  CUDEC_DETAIL_INLINE static void advance_to(extent /*end*/) noexcept {}
  CUDEC_DETAIL_INLINE static void drain(std::uint32_t /*segments*/, bool /*all*/) noexcept {}
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
