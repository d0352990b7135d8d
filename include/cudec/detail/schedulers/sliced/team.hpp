// The blocks that decode one long stream, and the phases that they go through together.
//
// Finding a round's slices has steps that only one block or a few can take. So it has its own
// queue, and begins as soon as the last round's segments are expanded. Whichever of the two queues
// ends later takes the new slices.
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
#include <cudec/detail/schedulers/sliced/phases.hpp>
#include <cudec/detail/slicing/cells.hpp>
#include <cudec/detail/slicing/expand.hpp>
#include <cudec/detail/slicing/resolve.hpp>
#include <cudec/detail/slicing/slices.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing {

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
  std::uint64_t round_end = 0;   ///< In the output.
  std::uint32_t first_slice = 0; ///< Of those that are being expanded, or are to be next.
  std::uint32_t slices = 0;
  bool goes_on = true;
  unsigned long long shares = 0; ///< Of the span's checksum.

  phase_queue finding{1};
  phase_queue writing{0};
  std::uint32_t ended_queues = 1; ///< It is odd while one waits for the other.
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
      phase_queue& queue = ticket >= writing_ticket ? all_.writing : all_.finding;
      const phase now = queue.now();
      if (now == phase::done) return;
      run_item(now, ticket % writing_ticket);
      group_.sync();
      if (agreed(group_.rank() == 0 && queue.finish_item())) open_next(now);
    }
  }

 private:
  /// Less than this gains too little from another block.
  static constexpr std::uint32_t least_part_bytes = 8192;

  /// Beside finding, heads go in short items, so that blocks soon come free for that.
  static constexpr std::uint32_t head_item_bytes = 28 << 10;

  static constexpr bool has_heads = Slicer::usual_window < segment::farthest;

  /// One thread looks so often, while the others sleep at a barrier.
  static constexpr std::uint32_t polls = 64;

  static constexpr std::uint32_t writing_ticket = phase_queue::most_items + 1;

  static constexpr std::uint32_t hash_unit = 4096;
  static constexpr std::uint32_t all_written = UINT32_MAX;

  /// A barrier that tells whether any thread votes.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool agreed(bool vote) const noexcept {
    return group_.this_warp().ballot(group_.sync_any(vote)) != 0;
  }

  /// Waits for an item of either queue. Finding comes first, but for the tails, which are faster
  /// side by side.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t draw() const noexcept {
    await(group_, [&] {
      CUDEC_DETAIL_NO_UNROLL
      for (std::uint32_t i = 0; i < polls; ++i, back_off()) {
        const phase_queue::glance finding = all_.finding.look();
        const phase_queue::glance writing = all_.writing.look();
        const bool writes = writing.has_items() && (writing.is_urgent() || !finding.has_items());
        if (!writes && !finding.has_items()) continue;
        const std::uint32_t item = (writes ? all_.writing : all_.finding).draw();
        memory_.ticket = item + (writes ? writing_ticket : 0);
        return item != phase_queue::no_item;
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

  CUDEC_DETAIL_INLINE void open_next(phase ended) const noexcept {
    const bool is_first = group_.rank() == 0;
    if (ended > phase::find && !agreed(is_first && go_on_writing(ended))) return;
    CUDEC_DETAIL_NO_UNROLL
    for (;;) {
      typename Slicer::round now = all_.round;
      const next_step step = Slicer::advance(group_, bench(), now, memory_.slicer);
      group_.sync();
      if (is_first) all_.round = now;
      if (step.items != 0) {
        if (is_first) all_.finding.open(phase::find, step.items);
        return;
      }
      const std::uint32_t taken = place_slices(step);
      if (is_first) {
        all_.first_slice = step.first;
        all_.slices = taken;
      }
      if (!agreed(is_first && end_queue())) return;
    }
  }

  /// Returns how many of those that are ready fit the output, and reach no further than its start.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t place_slices(next_step ready) const noexcept {
    auto* const slices = as_global(all_.memory.slices) + ready.first;
    const std::uint64_t begin = all_.round_end;
    const std::uint64_t capacity = all_.job.capacity;
    const std::uint64_t history = all_.job.history;
    prefix_sum<4>(
        group_, ready.count, memory_.sums, [&](std::size_t i) { return slices[i].bytes; },
        [&](std::size_t i, std::uint64_t before) { slices[i].output_at = begin + before; });
    group_.sync();
    return count_while<4>(group_, ready.count, memory_.sums, [&](std::uint32_t i) {
      const slice own = slices[i];
      return own.output_at + own.bytes <= capacity && own.reach <= history + own.output_at;
    });
  }

  // These are for the first thread. The first two return whether its block is to begin finding the
  // next round.

  [[nodiscard]] CUDEC_DETAIL_INLINE bool end_queue() const noexcept {
    if (add_in_turn(all_.ended_queues, 1) % 2 == 0) return false;
    if (all_.slices != 0) {
      const slice& last = all_.memory.slices[all_.first_slice + all_.slices - 1];
      all_.round_end = last.output_at + last.bytes;
    }
    all_.goes_on = Slicer::commit(bench(), all_.slices);
    if (all_.job.output == nullptr) all_.job.produced = all_.round_end;
    if (all_.job.produced != all_.round_end) {
      open_span();
      return false;
    }
    ++all_.ended_queues; // there is nothing to write
    if (!all_.goes_on) finish();
    return all_.goes_on;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool go_on_writing(phase ended) const noexcept {
    const span_cells span = all_.span;
    const bool ends_round = span.output_at + span.bytes == all_.round_end;
    const bool goes_on = all_.goes_on;
    if (ended == phase::expand) {
      all_.writing.open(phase::tails, span.parts(), true);
      return ends_round && goes_on;
    }
    if (ended == phase::tails && span.head_shares != 0) {
      all_.writing.open(phase::heads, span.parts() * span.head_shares);
    } else if (ended != phase::sum && sums()) {
      all_.writing.open(phase::sum, span.parts());
    } else {
      end_span();
      if (ends_round && goes_on) return end_queue();
      if (ends_round) finish();
      if (!ends_round) open_span();
    }
    return false;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE bool sums() const noexcept {
    return Slicer::sums == checksum_family::combined &&
           all_.job.checksum.kind != checksum_kind::none;
  }

  /// The spans of a round are about equal.
  CUDEC_DETAIL_INLINE void open_span() const noexcept {
    const std::uint64_t left = all_.round_end - all_.job.produced;
    const team_memory<Slicer> held = all_.memory;
    const std::uint32_t most = held.part_bytes * all_.blocks;
    const auto some = static_cast<std::uint32_t>(min<std::uint64_t>(left, UINT32_MAX));
    const std::uint32_t bytes = (some - 1) / ((some - 1) / most + 1) + 1;
    const std::uint32_t even =
        ((bytes - 1) / all_.blocks / tile_bytes<Group> + 1) * tile_bytes<Group>;
    const std::uint32_t part = min(max(even, least_part_bytes), held.part_bytes);
    // A short head is not worth a phase.
    const std::uint32_t tail =
        part - part / 4 <= Slicer::usual_window ? part : Slicer::usual_window;
    const std::uint32_t shared_by =
        bytes == left && all_.goes_on ? (part - tail) / head_item_bytes : 0;
    all_.span = {
        held.cells, all_.job.produced, bytes, part, tail, tail == part ? 0 : max(shared_by, 1U)};
    all_.shares = 0;
    all_.writing.open(phase::expand, all_.span.parts());
  }

  CUDEC_DETAIL_INLINE void end_span() const noexcept {
    running_checksum& checksum = all_.job.checksum;
    if (sums()) {
      checksum.value = checksum.kind == checksum_kind::crc ? static_cast<std::uint32_t>(all_.shares)
                                                           : adler32_of_shares(all_.shares);
    }
    all_.job.produced += all_.span.bytes;
    if constexpr (Slicer::sums == checksum_family::serial)
      release(all_.written_units, static_cast<std::uint32_t>(all_.job.produced / hash_unit));
  }

  CUDEC_DETAIL_INLINE void finish() const noexcept {
    release(all_.written_units, all_written);
    all_.writing.open(phase::done, all_.blocks);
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

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::slicing
