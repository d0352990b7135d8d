// Decodes one chunk with a `multi_block_group`.
//
// The input is cut into partitions of one stretch each, which the blocks draw in order. A partition
// has the tokens that start in it, and waits twice for the one before:
//
// 1. It maps its windows, and waits to learn where its first token and first byte are. It then
//    measures its tokens, and tells the next partition the same.
// 2. It traces its bytes (`deferred_tiles.hpp`), and waits until the earlier output is there. It
// then
//    writes.
//
// A partition writes nothing and names no error before that turn, so the result is the careful
// path's.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/atomics.hpp>
#include <cudec/detail/collective/multi_block_group.hpp>
#include <cudec/detail/lz/block_finder.hpp>
#include <cudec/detail/lz/deferred_tiles.hpp>
#include <cudec/detail/lz/hops.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/queue.hpp>
#include <cudec/detail/lz/round.hpp>
#include <cudec/detail/lz/sources.hpp>
#include <cudec/detail/lz/tile.hpp>
#include <cudec/detail/lz/walk.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

template <std::uint32_t Threads>
struct partition_storage {
  /// It is empty before each stretch, and slot 0 is not used.
  struct queue {
    static constexpr std::uint32_t slots = most_segments(Threads * lane_bytes) + 1;

    std::uint32_t distances[slots];
    start_bitmap<Threads> tiles;
  } segments;

  union {
    block_finder_storage<Threads / 32> finder;
    deferred_storage<Threads> traces;
  };

  multi_block_state seen; ///< As one thread found it, for the others.
};

/// In the shared state, `finished` is the position in the input before which all is written.
/// `reached` has the position of the next partition's first token above the size of the output
/// before it.
template <class Grammar, class Group>
class partition_runner {
  using storage = partition_storage<Group::size>;
  using stretch = input_stretch<Grammar, Group::size>;

 public:
  /// All of the buffers are in global memory.
  CUDEC_DETAIL_INLINE partition_runner(Group block, const_byte_span input, output out,
                                       storage& memory) noexcept
      : block_{block},
        input_{input},
        head_{(lane_bytes - misalignment(input.data(), lane_bytes)) % lane_bytes},
        out_{out},
        memory_{memory},
        rest_{input} {
    // The last partition also takes a tail that is too short for a stretch.
    if (input.size() > head_ + stretch::margin && input.size() < the_end) {
      last_ =
          static_cast<std::uint32_t>(input.size() - head_ - stretch::margin - 1) / stretch::bytes;
    }
  }

  /// Returns once the group has finished the chunk.
  CUDEC_DETAIL_INLINE result run() noexcept {
    while (draw() <= last_) run_partition();
    const std::uint32_t finished = await_finished(the_end);
    if (finished != the_end) return failure(static_cast<cause>(finished - the_end));
    return success(static_cast<std::uint32_t>(await_reached(the_end)));
  }

 private:
  /// In place of the input's size, which may not fit. In `finished`, a cause is added to it.
  static constexpr std::uint32_t the_end = 0xffff'ff00;

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t begin_of(std::uint32_t partition) const noexcept {
    return partition == 0 ? 0 : head_ + partition * stretch::bytes;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::size_t position() const noexcept {
    return input_.size() - rest_.size();
  }

  CUDEC_DETAIL_INLINE std::uint32_t draw() noexcept {
    // The first thread may still be handing on.
    if (block_.rank() == Group::size - 1) {
      memory_.seen.draws = fetch_add<Group>(block_.state->draws, 1);
    }
    block_.sync();
    return partition_ = memory_.seen.draws % multi_block_state::draw_limit;
  }

  CUDEC_DETAIL_INLINE std::uint64_t await_reached(std::uint32_t at_least) noexcept {
    auto& seen = memory_.seen.reached;
    await(block_, [&] { return (seen = peek(block_.state->reached)) >> 32 >= at_least; });
    return seen;
  }

  CUDEC_DETAIL_INLINE std::uint32_t await_finished(std::uint32_t at_least) noexcept {
    auto& seen = memory_.seen.finished;
    await(block_, [&] { return (seen = acquire(block_.state->finished)) >= at_least; });
    return seen;
  }

  /// Tells the later partitions where they go on, and spares the group those that a long token has
  /// passed.
  CUDEC_DETAIL_INLINE void announce(std::uint32_t next_token, std::uint32_t size) noexcept {
    owes_position_ = false;
    if (block_.rank() != 0) return;
    post(block_.state->reached, std::uint64_t{next_token} << 32 | size);
    const std::uint32_t next = detail::min((next_token - head_) / stretch::bytes, last_);
    if (next > partition_ + 1) raise_to<Group>(block_.state->draws, next);
  }

  CUDEC_DETAIL_INLINE void run_partition() noexcept {
    const std::size_t leave = partition_ == last_ ? 0 : input_.size() - begin_of(partition_ + 1);
    rest_ = input_.subspan(begin_of(partition_));
    out_.size = 0;
    has_turn_ = owes_position_ = partition_ == 0;
    // Handing on costs more than copying a long token, so a partition keeps a run of them if it
    // can.
    const auto is_done = [&](bool amid_long_tokens) {
      return rest_.size() <= (amid_long_tokens && owes_position_ ? 0 : leave);
    };
    const cause broken =
        walk<Grammar, true>(block_, rest_, out_, is_done, [&] { take_many(leave); });

    const bool goes_on = has_turn_ && broken == cause::none && partition_ != last_;
    const std::uint32_t next_token = goes_on ? static_cast<std::uint32_t>(position()) : the_end;
    if (owes_position_) announce(next_token, out_.size);
    block_.sync();
    if (has_turn_ && block_.rank() == 0) {
      release(block_.state->finished, next_token + static_cast<std::uint32_t>(broken));
    }
  }

  /// Moves to the partition's first token. Returns false if it has none, or an earlier partition
  /// has failed.
  CUDEC_DETAIL_INLINE bool enter(std::size_t leave) noexcept {
    const std::uint64_t reached = await_reached(begin_of(partition_));
    const auto token = static_cast<std::uint32_t>(reached >> 32);
    // The last partition reports the end, even if it has no token.
    owes_position_ = token != the_end && (partition_ == last_ || input_.size() - token > leave);
    rest_ = input_.subspan(owes_position_ ? token : input_.size());
    out_.size = static_cast<std::uint32_t>(reached);
    return owes_position_;
  }

  /// The fast path, on the rest of the stretch that holds the next token. The first call also waits
  /// for the partition's turn, and gives up all of `rest_` if none comes.
  CUDEC_DETAIL_INLINE void take_many(std::size_t leave) noexcept {
    if (position() < head_) return;
    const std::size_t origin = position() - (position() - head_) % stretch::bytes;
    if (input_.size() - origin <= stretch::margin) return;
    const stretch next = stretch::at(input_.subspan(origin));
    block_finder<Grammar, Group> finder{block_, next, memory_.finder};
    finder.map(next.load(block_.rank()));
    if (has_turn_) {
      block_.sync();
    } else if (!enter(leave)) {
      return;
    }

    const std::size_t first_token = position();
    finder.measure(static_cast<std::uint32_t>(first_token - origin));
    if (owes_position_ && partition_ != last_ && finder.reads_all()) {
      // If the size passes the capacity, this partition fails, and no other gets a turn.
      announce(static_cast<std::uint32_t>(origin) + finder.exit(),
               detail::min(out_.size + finder.bytes(), out_.capacity));
    }
    const auto map = source_map::after(out_, next.origin, true);
    segment_queue queue{block_, out_.data + out_.size, map, memory_.segments};
    queue.start();
    progress end{};
    finder.place(out_, queue, end);
    out_.size += (end.placed - queue.end()).bytes();
    queue.advance_to(end.placed);
    rest_ = input_.subspan(origin + end.position);

    block_.sync(); // tracing takes the finder's memory
    if (!write(queue.held(), map, static_cast<std::uint32_t>(first_token))) rest_ = input_.last(0);
  }

  /// Returns false if an earlier partition has failed.
  CUDEC_DETAIL_INLINE bool write(portion bytes, const source_map& map,
                                 std::uint32_t first_token) noexcept {
    deferred_tiles tiles{block_, out_.data, bytes, map, memory_.segments, memory_.traces};
    do {
      tiles.trace();
      has_turn_ = has_turn_ || await_finished(first_token) < the_end;
      if (!has_turn_) return false;
      tiles.write();
    } while (!tiles.is_done());
    return true;
  }

  Group block_;
  const_byte_span input_;
  std::uint32_t head_; // the bytes before the first stretch, which is aligned
  output out_;
  storage& memory_;
  std::uint32_t last_ = 0;

  // The partition at hand.
  std::uint32_t partition_ = 0;
  const_byte_span rest_;
  bool owes_position_ = false; // the next partition waits for this one's `announce`
  bool has_turn_ = false;      // all earlier output is there
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
