// The fast path of a block of two warps: one finds tokens, while the other writes those before.
//
// Each does what a lone warp would, so the pair is nearly twice as fast for the same instructions.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/fill.hpp>
#include <cudec/detail/lz/gather.hpp>
#include <cudec/detail/lz/hops.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/queue.hpp>
#include <cudec/detail/lz/sources.hpp>
#include <cudec/detail/lz/tile_rows.hpp>
#include <cudec/detail/lz/warp_finder.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

inline constexpr std::uint32_t pair_threads = 64;

/// What the finder hands to the writer.
struct handover {
  portion bytes;
  std::uint32_t left; ///< Of the input, as a stretch counts it.
  std::uint32_t size; ///< Of the output, with all that has been queued.
  bool is_last;
};

/// The warps swap queues at each barrier.
struct pair_storage {
  using queue = segment_storage<32, 12>;

  queue queues[2];
  handover handovers[2];
  warp_finder_storage finder;
};

/// The finder's side.
template <class Grammar, class Warp>
class pair_finder {
  using stretch = input_stretch<Grammar, Warp::size>;
  static constexpr std::uint32_t tile_bytes = tile_storage<Warp::size>::tile_bytes;

 public:
  CUDEC_DETAIL_INLINE pair_finder(Warp warp, const_byte_span input, const output& out,
                                  source_map map, pair_storage& memory) noexcept
      : warp_{warp},
        next_{stretch::at(input)},
        out_{out},
        memory_{memory},
        queue_{warp, out.data + out.size, map, memory.queues[0]} {}

  /// Fills the queue of this `turn`, after what is left of the other, which is `written` so far.
  CUDEC_DETAIL_INLINE void fill(std::uint32_t turn, std::uint32_t written) noexcept {
    if (written == 0) {
      queue_.start();
    } else {
      queue_.drop(written, starts_before(written, memory_.queues[turn ^ 1]), memory_.queues[turn]);
    }
    bool more = true;
    do {
      const words<2> word = next_.load(warp_.rank());
      more = take_stretch<Grammar>(warp_, next_, word, out_, queue_, memory_.finder);
    } while (more && queue_.has_room_for(stretch::max_segments));
    portion ready = queue_.held();
    more = more && ready.end >= tile_bytes;
    if (more) ready.end -= ready.end % tile_bytes;
    if (warp_.rank() == 0) memory_.handovers[turn] = {ready, next_.left(), out_.size, !more};
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t starts_before(
      std::uint32_t end, const pair_storage::queue& queue) const noexcept {
    std::uint32_t count = 0;
    if (128 * warp_.rank() < end) {
      count = count_starts(load_words<4>(queue.tiles.starts + 4 * warp_.rank()));
    }
    return warp_.sum(count);
  }

  Warp warp_;
  stretch next_;
  output out_;
  pair_storage& memory_;
  segment_queue<Warp, pair_storage::queue> queue_;
};

/// As `fill`.
template <class Grammar, class Group>
CUDEC_DETAIL_INLINE void fill_in_turns(Group group, const_byte_span& rest, output& out,
                                       source_map map, pair_storage& memory) noexcept {
  const auto warp = group.this_warp();
  const bool finds = group.warp_index() == 0;
  pair_finder<Grammar, decltype(group.this_warp())> finder{warp, rest, out, map, memory};
  handover ready{};
  for (std::uint32_t turn = 0;; turn ^= 1) {
    if (!finds) {
      if (ready.bytes.begin < ready.bytes.end) {
        write_portion(warp, ready.bytes, map, memory.queues[turn ^ 1]);
      }
    } else if (!ready.is_last) {
      finder.fill(turn, ready.bytes.end);
    }
    group.sync();
    if (ready.is_last) break;
    ready = memory.handovers[turn];
  }
  rest = rest.subspan(input_stretch<Grammar, 32>::at(rest).left() - ready.left);
  out.size = ready.size;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
