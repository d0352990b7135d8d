// Writes sequences that an entropy decoder has found, and whose literals lie apart, in one run.
//
// Each thread lists a few at a time. As in `engine.hpp`, a fast path hands rows of them to the
// gather, and leaves any that is long or invalid to a careful path, which alone names errors.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/lz/extent.hpp>
#include <cudec/detail/lz/gather.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/sources.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

inline constexpr std::uint32_t listed_per_thread = 4;

/// One thread's consecutive sequences. No match is empty, and all lengths are below 2^18.
struct listed_sequences {
  words<listed_per_thread> literals;
  words<listed_per_thread> matches;
  words<listed_per_thread> offsets;
};

struct no_segments {};

template <class Group>
struct list_storage {
  static constexpr std::uint32_t capacity = listed_per_thread * Group::size;

  // The sums over the sequences before each, with wrap-around.
  alignas(16) std::uint32_t bytes[capacity + 1];
  alignas(16) extent literals[capacity + 1];
  alignas(16) std::uint32_t offsets[capacity];
  scan_storage<Group> sums;
  std::conditional_t<Group::size == 1, no_segments, segment_storage<Group::size>> segments;
};

/// `Global` promises that the output and the literals are in global memory.
template <class Group, bool Global>
class list_writer {
 public:
  /// There are at most 2^17 `literals`, and no sequence asks for 2^17 of them.
  CUDEC_DETAIL_INLINE list_writer(Group group, const_byte_span literals, output& out,
                                  list_storage<Group>& memory) noexcept
      : group_{group},
        literals_{literals.data()},
        literals_left_{static_cast<std::uint32_t>(literals.size())},
        out_{out},
        memory_{memory} {}

  /// Writes all that `source(sequences)` lists. It returns how many it gave the group, in order of
  /// rank, and 0 at the end.
  template <class Source>
  [[nodiscard]] CUDEC_DETAIL_INLINE cause write(Source source) noexcept {
    for (;;) {
      if constexpr (Group::size == 1) {
        if (next_ == count_) refill(source);
      } else {
        if (next_ == count_ || memory_.bytes[next_ + 1] - memory_.bytes[next_] < long_bytes) {
          take_many(source);
        }
      }
      if (next_ == count_) return cause::none;
      if (const cause broken = take_one(); broken != cause::none) return broken;
    }
  }

  /// Those that no sequence has taken.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span literals() const noexcept {
    return {literals_, literals_left_};
  }

 private:
  /// From here on, wide copies make up for emptying the queue.
  static constexpr std::uint32_t long_bytes = 24 * Group::size;

  template <class Source>
  CUDEC_DETAIL_INLINE void refill(Source& source) noexcept {
    listed_sequences own{};
    next_ = 0;
    count_ = source(own);
    if (count_ == 0) return;

    words<listed_per_thread> bytes{};
    words<listed_per_thread> literals{};
    std::uint32_t own_bytes = 0;
    std::uint32_t own_literals = 0;
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < listed_per_thread; ++i) {
      bytes.at[i] = own_bytes;
      literals.at[i] = own_literals;
      own_bytes += own.literals.at[i] + own.matches.at[i];
      own_literals += extent::segment(own.literals.at[i]).packed;
    }
    const auto all_bytes = scan(group_, own_bytes, memory_.sums);
    const auto all_literals = scan(group_, own_literals, memory_.sums);
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < listed_per_thread; ++i) {
      bytes.at[i] += all_bytes.before;
      literals.at[i] += all_literals.before;
    }
    const std::uint32_t line = group_.rank() * line_bytes;
    if (Group::size > 1 && line < min(literals_left_, 2 * extent{all_literals.total}.bytes())) {
      prefetch(literals_ + line);
    }

    group_.sync();
    const std::uint32_t first = listed_per_thread * group_.rank();
    store_words(memory_.bytes + first, bytes);
    store_words(memory_.literals + first, literals);
    store_words(memory_.offsets + first, own.offsets);
    if (first == 0) {
      memory_.bytes[list_storage<Group>::capacity] = all_bytes.total;
      memory_.literals[list_storage<Group>::capacity] = {all_literals.total};
    }
    group_.sync();
  }

  /// Moves past `count` sequences, and returns their extent.
  CUDEC_DETAIL_INLINE extent advance(std::uint32_t count) noexcept {
    const std::uint32_t bytes = memory_.bytes[next_ + count] - memory_.bytes[next_];
    const extent literals = memory_.literals[next_ + count] - memory_.literals[next_];
    next_ += count;
    out_.size += bytes;
    literals_ += literals.bytes();
    literals_left_ -= literals.bytes();
    return extent::of(bytes, count + literals.segments());
  }

  CUDEC_DETAIL_INLINE cause take_one() noexcept {
    const std::uint32_t literals = (memory_.literals[next_ + 1] - memory_.literals[next_]).bytes();
    if (literals > literals_left_) return cause::too_few_literals;
    const sequence one{{literals_, literals},
                       memory_.offsets[next_],
                       memory_.bytes[next_ + 1] - memory_.bytes[next_] - literals};
    if (const cause broken = out_.check(one); broken != cause::none) return broken;
    out_.write(group_, one);
    advance(1);
    return cause::none;
  }

  /// Stops at the end, or before a sequence that needs the careful path.
  template <class Source>
  CUDEC_DETAIL_INLINE void take_many(Source& source) noexcept {
    gather queue{group_, out_.data + out_.size, source_map::after(out_, literals_, Global),
                 memory_.segments};
    const std::uint32_t capacity = out_.limited_to(source_map::reach).capacity;
    for (bool more = true;; more = place_row(queue, capacity)) {
      if (more && next_ == count_) {
        refill(source);
        more = count_ != 0;
      }
      queue.drain(2 * Group::size, !more);
      if (!more) return;
    }
  }

  /// Puts up to a sequence per thread in `queue`. Returns false if it could put none.
  CUDEC_DETAIL_INLINE bool place_row(gather<Group>& queue, std::uint32_t capacity) noexcept {
    const std::uint32_t last = min(count_ - next_, Group::size) - 1;
    const std::uint32_t rank = min(group_.rank(), last);
    const std::uint32_t own = next_ + rank;
    const std::uint32_t begin = memory_.bytes[own] - memory_.bytes[next_];
    const std::uint32_t end = memory_.bytes[own + 1] - memory_.bytes[next_];
    const extent before = memory_.literals[own] - memory_.literals[next_];
    const extent through = memory_.literals[own + 1] - memory_.literals[next_];
    const std::uint32_t match_at = begin + (through - before).bytes();
    const std::uint32_t offset = memory_.offsets[own];

    const auto source = source_map::locate(out_, out_.size + match_at, offset, end - match_at);
    const extent room = queue.limit() - queue.end();
    const bool bytes_fit = end <= min(room.bytes(), capacity - out_.size);
    const bool segments_fit = rank + through.segments() < room.segments();
    const bool is_short = end - begin < long_bytes && offset < source_map::offset_limit;
    const bool has_literals = through.bytes() <= literals_left_;
    const bool can_go = source.exists && has_literals && is_short && bytes_fit && segments_fit;
    const std::uint32_t count = min(count_leading(group_, can_go, memory_.sums), last + 1);

    if (group_.rank() < count) {
      if (match_at != begin) {
        queue.put(queue.end() + extent::of(begin, rank + before.segments()),
                  queue.map().literal_distance(address_of(out_.data) + out_.size + begin,
                                               address_of(literals_) + before.bytes()));
      }
      queue.put(queue.end() + extent::of(match_at, rank + through.segments()), source.distance);
    }
    queue.advance_to(queue.end() + advance(count));
    return count != 0;
  }

  Group group_;
  const std::uint8_t* literals_;
  std::uint32_t literals_left_;
  output& out_;
  list_storage<Group>& memory_;
  std::uint32_t next_ = 0; // of the `count_` in the list
  std::uint32_t count_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
