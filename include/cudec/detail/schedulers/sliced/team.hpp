// The blocks that decode one long stream, and the phases that they go through together.
//
// A phase is a number of items. Blocks draw tickets, each of which stands for an item, and wait
// until its phase has come. The block that finishes a phase's last item opens the next. So a block
// waits only for work that a running one has drawn, and they need not all be resident.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/checksum/adler32.hpp>
#include <cudec/detail/checksum/crc32.hpp>
#include <cudec/detail/checksum/running.hpp>
#include <cudec/detail/collective/multi_block_group.hpp>
#include <cudec/detail/collective/prefix_sum.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/slicing/cells.hpp>
#include <cudec/detail/slicing/expand.hpp>
#include <cudec/detail/slicing/resolve.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::detail::slicing {

enum class phase : std::uint8_t { start, find, expand, tails, heads, sum, done };

/// The scratch of some blocks, in proportion to their number.
template <class Slicer>
struct team_memory {
  typename Slicer::slice* slices;
  std::uint8_t* pool;
  std::uint32_t* cells;
  std::uint32_t pool_bytes; ///< For each block, as is the next.
  std::uint32_t part_bytes;

  [[nodiscard]] CUDEC_HOST_DEVICE team_memory from_block(std::size_t first) const noexcept {
    return {slices + first * Slicer::slices_per_block, pool + first * pool_bytes,
            cells + first * part_bytes, pool_bytes, part_bytes};
  }
};

template <slicer Slicer>
struct team {
  task<Slicer> job;
  team_memory<Slicer> memory;
  std::uint32_t first_block;
  std::uint32_t blocks;

  typename Slicer::round round = {};
  span_cells span = {};
  std::uint64_t round_end = 0; ///< In the output.
  std::uint32_t first_slice = 0;
  std::uint32_t slices = 0;
  bool goes_on = true;
  unsigned long long shares = 0; ///< Of the span's checksum.

  // What blocks wait on has a cache line apart from what they add to.
  alignas(line_bytes) std::uint32_t end_ticket = 1;
  std::uint32_t first_ticket = 0;
  phase now = phase::start;
  alignas(line_bytes) std::uint32_t drawn = 0;
  alignas(line_bytes) std::uint32_t finished = 0;
  std::uint32_t arrived = 0;
  alignas(line_bytes) std::uint32_t written_units = 0; ///< For the block that hashes.
};

template <class Slicer, class Group>
struct member_storage {
  union {
    typename Slicer::template storage<Group> slicer;
    expand_storage<Group> expansion;
    crc32::storage<Group> checksum;
  };
  scan_storage<Group> sums;
  std::uint32_t ticket;
};

/// One block's part in a team.
template <slicer Slicer, class Group>
class team_member {
 public:
  CUDEC_DETAIL_INLINE team_member(Group group, team<Slicer>& all,
                                  member_storage<Slicer, Group>& memory) noexcept
      : group_{group}, all_{all}, memory_{memory} {}

  CUDEC_DETAIL_INLINE void run() const noexcept {
    if constexpr (Slicer::sums == checksum_family::serial) {
      // The first to arrive must decode, since no other is sure to run.
      const bool hashes = all_.job.checksum.kind == checksum_kind::xxhash && group_.rank() == 0 &&
                          fetch_add<Group>(all_.arrived, 1) == 1;
      if (agreed(hashes)) return hash_behind();
    }
    CUDEC_DETAIL_NO_UNROLL
    for (;;) {
      const std::uint32_t ticket = draw();
      const phase now = all_.now;
      if (now == phase::done) return;
      const std::uint32_t end = all_.end_ticket;
      run_item(now, ticket - all_.first_ticket);
      group_.sync();
      if (agreed(group_.rank() == 0 && add_in_turn(all_.finished, 1) + 1 == end)) open_next(now);
    }
  }

 private:
  /// Less than this gains too little from another block.
  static constexpr std::uint32_t least_part_bytes = 8192;

  static constexpr bool has_heads = Slicer::usual_window < segment::farthest;

  /// One thread looks so often, while the others sleep at a barrier.
  static constexpr std::uint32_t polls = 64;

  static constexpr std::uint32_t hash_unit = 4096;
  static constexpr std::uint32_t all_written = UINT32_MAX;

  /// A barrier that tells whether any thread votes.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool agreed(bool vote) const noexcept {
    return group_.this_warp().ballot(group_.sync_any(vote)) != 0;
  }

  /// Returns a ticket once its phase has come. Tickets may wrap.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t draw() const noexcept {
    std::uint32_t ticket = 0;
    if (group_.rank() == 0) memory_.ticket = ticket = fetch_add<Group>(all_.drawn, 1);
    await(group_, [&] {
      // Acquiring would empty the cache of the blocks that work beside this one.
      const auto has_come = [&](std::uint32_t end) { return (ticket - end) >> 31 != 0; };
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < polls; ++i, back_off()) {
        if (has_come(peek(all_.end_ticket))) return has_come(acquire(all_.end_ticket));
      }
      return false;
    });
    return group_.this_warp().shuffle(memory_.ticket, 0);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE workbench<Slicer> bench() const noexcept {
    return {all_.job,
            all_.round,
            as_global(all_.memory.slices),
            {as_global(all_.memory.pool), std::size_t{all_.memory.pool_bytes} * all_.blocks},
            all_.blocks};
  }

  CUDEC_DETAIL_INLINE void run_item(phase now, std::uint32_t item) const noexcept {
    if (now == phase::start) return;
    if (now == phase::find) return Slicer::run(group_, bench(), item, memory_.slicer);
    const span_cells span = all_.span;
    std::uint8_t* const output = as_global(all_.job.output) + span.output_at;
    const std::uint32_t begin = item * span.part_bytes;
    if (now == phase::expand) {
      part_expander{group_, span, item, memory_.expansion}.run(
          as_global(all_.memory.slices) + all_.first_slice, all_.slices, span.output_at);
    } else if (now == phase::tails) {
      write_tails(group_, span, output, item);
    } else if (has_heads && now == phase::heads) {
      write_head(group_, span, output, item);
    } else {
      add_share({output + begin, span.end_of(item) - begin}, span.bytes - span.end_of(item), item);
    }
  }

  /// The first item also has the share of all that came before the span.
  CUDEC_DETAIL_INLINE void add_share([[maybe_unused]] const_byte_span bytes,
                                     [[maybe_unused]] std::uint32_t after,
                                     [[maybe_unused]] std::uint32_t item) const noexcept {
    if constexpr (Slicer::sums == checksum_family::combined) {
      const std::uint32_t earlier = all_.job.checksum.value;
      if (all_.job.checksum.kind == checksum_kind::crc) {
        const std::uint32_t own =
            crc32::of(group_, bytes, memory_.checksum, item == 0 ? earlier : 0);
        if (group_.warp_index() != 0) return;
        const std::uint32_t share = crc32::share(group_.this_warp(), own, after);
        if (group_.rank() == 0) flip_bits(all_.shares, share);
      } else {
        std::uint64_t share = adler32_share(adler32(group_, bytes, memory_.sums), after);
        if (item == 0) share += adler32_share(earlier, all_.span.bytes);
        if (group_.rank() == 0) add_to_counter(all_.shares, share);
      }
    }
  }

  /// With the first thread.
  CUDEC_DETAIL_INLINE void publish(phase next, std::uint32_t items) const noexcept {
    all_.now = next;
    all_.first_ticket = all_.end_ticket;
    release(all_.end_ticket, all_.first_ticket + items);
  }

  CUDEC_DETAIL_INLINE void open_next(phase ended) const noexcept {
    const bool is_first = group_.rank() == 0;
    if (ended > phase::find && agreed(is_first && goes_on_with_output(ended))) return;
    CUDEC_DETAIL_NO_UNROLL
    while (all_.goes_on) {
      const next_step step = Slicer::advance(group_, bench(), memory_.slicer);
      group_.sync();
      if (step.items != 0) {
        if (is_first) publish(phase::find, step.items);
        return;
      }
      const std::uint32_t taken = place_slices(step);
      if (agreed(is_first && take_slices(step.first, taken))) return;
    }
    if (is_first) release(all_.written_units, all_written);
    if (is_first) publish(phase::done, 1U << 30);
  }

  /// Returns how many of those that are ready fit the output, and reach no further than its start.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t place_slices(next_step ready) const noexcept {
    auto* const slices = as_global(all_.memory.slices) + ready.first;
    const stream& job = all_.job;
    prefix_sum<2>(
        group_, ready.count, memory_.sums, [&](std::size_t i) { return slices[i].bytes; },
        [&](std::size_t i, std::uint64_t before) { slices[i].output_at = job.produced + before; });
    group_.sync();
    return count_while(group_, ready.count, memory_.sums, [&](std::uint32_t i) {
      return slices[i].output_at + slices[i].bytes <= job.capacity &&
             slices[i].reach <= job.history + slices[i].output_at;
    });
  }

  // These are for the first thread. Each returns whether it has opened a phase.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool take_slices(std::uint32_t first,
                                                     std::uint32_t count) const noexcept {
    all_.first_slice = first;
    all_.slices = count;
    if (count != 0) {
      const slice& last = all_.memory.slices[first + count - 1];
      all_.round_end = last.output_at + last.bytes;
    }
    all_.goes_on = Slicer::commit(bench(), count);
    if (all_.job.output == nullptr) all_.job.produced = all_.round_end;
    return opens_span();
  }

  /// The spans of a round are about equal.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool opens_span() const noexcept {
    const std::uint64_t left = all_.round_end - all_.job.produced;
    if (left == 0) return false;
    const team_memory<Slicer> held = all_.memory;
    const std::uint32_t most = held.part_bytes * all_.blocks;
    const auto some = static_cast<std::uint32_t>(min<std::uint64_t>(left, UINT32_MAX));
    const std::uint32_t bytes = (some - 1) / ((some - 1) / most + 1) + 1;
    const std::uint32_t even =
        ((bytes - 1) / all_.blocks / tile_bytes<Group> + 1) * tile_bytes<Group>;
    const std::uint32_t part = min(max(even, least_part_bytes), held.part_bytes);
    // A short head is not worth a phase.
    const bool is_all_tail = part - part / 4 <= Slicer::usual_window;
    all_.span = {held.cells, all_.job.produced, bytes, part,
                 is_all_tail ? part : Slicer::usual_window};
    all_.shares = 0;
    publish(phase::expand, all_.span.parts());
    return true;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool goes_on_with_output(phase ended) const noexcept {
    running_checksum& checksum = all_.job.checksum;
    const bool sums =
        Slicer::sums == checksum_family::combined && checksum.kind != checksum_kind::none;
    auto next = static_cast<phase>(static_cast<int>(ended) + 1);
    if (next == phase::heads && all_.span.tail_bytes == all_.span.part_bytes) next = phase::sum;
    if (next < (sums ? phase::done : phase::sum)) {
      publish(next, all_.span.parts());
      return true;
    }
    if (sums) {
      checksum.value = checksum.kind == checksum_kind::crc ? static_cast<std::uint32_t>(all_.shares)
                                                           : adler32_of_shares(all_.shares);
    }
    all_.job.produced += all_.span.bytes;
    if constexpr (Slicer::sums == checksum_family::serial)
      release(all_.written_units, static_cast<std::uint32_t>(all_.job.produced / hash_unit));
    return opens_span();
  }

  /// Hashes what the others have written, until they are done. Some is always left.
  CUDEC_DETAIL_INLINE void hash_behind() const noexcept {
    xxhash64 hash = all_.job.checksum.hash;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t hashed = 0;;) {
      group_.sync();
      await(group_, [&] {
        back_off();
        return peek(all_.written_units) != hashed &&
               (memory_.ticket = acquire(all_.written_units)) != hashed;
      });
      const std::uint32_t written = memory_.ticket;
      if (written == all_written) break;
      if (group_.warp_index() == 0) {
        hash.add_stripes(group_.this_warp(), {as_global(all_.job.output) + hash.size(),
                                              std::size_t{written - hashed} * hash_unit});
      }
      hashed = written;
    }
    if (group_.rank() == 0) all_.job.checksum.hash = hash;
  }

  Group group_;
  team<Slicer>& all_;
  member_storage<Slicer, Group>& memory_;
};

} // namespace cudec::detail::slicing
