// Finds the tokens of a Deflate block with every thread of a warp or a block.
//
// The input is cut into spans of 128 bits. A walk through a span, from the start of some token,
// counts the tokens that start in it and finds where the next span's first one does. Each thread
// walks several spans in a row, from a guess. A wrong guess soon falls into step with the true
// tokens, so a thread that learns its true entry walks again only until it meets its own trail.
//
// Each round confirms at least one more thread, so at worst the spans are walked one after another.
// Once all are confirmed, each thread lists the tokens of one span at a time.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/short_literals.hpp>
#include <cudec/detail/formats/deflate/span_walk.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// What a walk through a span found.
struct alignas(2) span_record {
  /// As an exit: the walk met the end of a block, or a reserved symbol.
  static constexpr std::uint8_t stopped = 0xff;

  std::uint8_t exit; ///< The bit of the next span at which a token starts.
  std::uint8_t tokens;

  /// A stop that is not yet confirmed proves nothing, so the next span gets a guess.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t next_entry() const noexcept {
    return exit == stopped ? 0 : exit;
  }
};

template <std::uint32_t Threads>
struct span_storage {
  /// With more, less of the work is spent on falling into step, and more past a block's end. A
  /// large group would seldom find a block long enough, and a multiprocessor would hold fewer than
  /// 28 warps.
  static constexpr std::uint32_t per_thread = Threads > 128 ? 8 : min(10 + Threads / 16, 18U);

  span_record records[1 + per_thread * Threads]; ///< The first only holds the window's entry.
  std::uint32_t listed;                          ///< The tokens of the last row.
  std::uint32_t reached;                         ///< The bit after them.
  short_literals literals;
};

/// One thread has only the careful path.
template <>
struct span_storage<1> {};

template <class Group>
class span_finder {
  using storage = span_storage<Group::size>;

 public:
  CUDEC_DETAIL_INLINE span_finder(Group group, const_byte_span input, const code_tables& tables,
                                  storage& memory, span_columns<Group::size>& columns,
                                  scan_storage<Group>& sums) noexcept
      : group_{group},
        input_{input},
        tables_{tables},
        memory_{memory},
        columns_{columns},
        sums_{sums} {}

  /// Whether spans wait for `list`.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool has_spans() const noexcept { return next_ != spans_; }

  /// Finds tokens that start within `bits` of the one at `position`, up to a window's worth. They
  /// must end inside the input.
  CUDEC_DETAIL_INLINE void search(std::uint64_t position, std::uint64_t bits) noexcept {
    const std::uint32_t skew = misalignment(input_.data() + position / 8, vector_bytes);
    const std::uint32_t first_bit = 8 * skew + static_cast<std::uint32_t>(position % 8);
    origin_ = static_cast<std::int64_t>(position / 8) - skew;
    limit_ = static_cast<std::uint32_t>(
        min<std::uint64_t>(first_bit + bits, storage::per_thread * Group::size * span_bits));
    next_ = 0;
    spans_ = (limit_ - 1) / span_bits + 1;

    const std::uint32_t each = (spans_ - 1) / Group::size + 1;
    const std::uint32_t first = group_.rank() * each;
    const std::uint32_t last = min(first + each, spans_);
    prefetch_range(group_, input_, position / 8 + limit_ / 8, limit_ / 8);
    std::uint32_t entry = first == 0 ? first_bit : 0;
    if (first == 0) memory_.records[0] = {static_cast<std::uint8_t>(first_bit), 0};

    const auto walker = own_walker();
    std::uint32_t stops = 0; // a bit for each of this thread's spans
    for (bool is_guess = true, moved = first < last;; is_guess = false) {
      if (moved) walk_spans(walker, first, last, entry, is_guess, stops);
      group_.sync();
      const std::uint32_t told = first < last ? memory_.records[first].next_entry() : entry;
      moved = told != entry;
      entry = told;
      const std::uint32_t last_needed = count_leading(group_, stops == 0, sums_);
      if (!group_.sync_any(moved && group_.rank() <= last_needed)) return;
    }
  }

  /// Lists the tokens of as many spans as fit, and moves `position` past them. `stopped` tells that
  /// the next is no token. Ends with a barrier.
  CUDEC_DETAIL_INLINE lz::listing list(lz::token_list<Group::size>& tokens, std::uint64_t& position,
                                       bool& stopped) noexcept {
    const std::uint32_t span = min(next_ + group_.rank(), spans_ - 1);
    const auto walker = own_walker();
    walker.fill(load(span), load(span + 1));
    const std::uint32_t entry = memory_.records[span].exit;
    const std::uint32_t count = memory_.records[span + 1].tokens;
    const std::uint32_t before = scan(group_, count, sums_).before;
    const bool exists = span == next_ + group_.rank() && entry != span_record::stopped;
    // Bytewise tokens then fill whole tiles, wherever they begin, and a stop has a slot.
    const bool fits = before + count + sector_bytes <= tokens.capacity;
    const std::uint32_t threads = count_leading(group_, exists && fits, sums_);

    std::uint32_t reach = 0;
    if (group_.rank() < threads) {
      std::uint32_t* const to = tokens.data() + before;
      const walked found = walker.walk(
          entry, end_of(span), [to](std::uint32_t nth, std::uint32_t token) { to[nth] = token; });
      reach = found.reach - min(found.reach, before);
      if (group_.rank() == threads - 1) {
        memory_.listed = before + count;
        memory_.reached = span * span_bits + (found.has_stopped() ? found.stop : found.bit);
      }
    }
    group_.sync();
    next_ += threads;
    stopped = memory_.records[next_].exit == span_record::stopped;
    if (stopped) spans_ = next_;
    position = static_cast<std::uint64_t>(8 * origin_ + memory_.reached);
    return {memory_.listed, reach};
  }

 private:
  [[nodiscard]] CUDEC_DETAIL_INLINE words<4> load(std::uint32_t span) const noexcept {
    return load_padded<4>(input_, origin_ + span * vector_bytes);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE span_walker<Group::size> own_walker() const noexcept {
    return {group_.rank(), tables_, memory_.literals, columns_};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t end_of(std::uint32_t span) const noexcept {
    return min(span_bits, limit_ - span * span_bits);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE span_record record_of(const span_walker<Group::size>& walker,
                                                          std::uint32_t span,
                                                          std::uint32_t entry) const noexcept {
    const std::uint32_t end = end_of(span);
    const walked found = walker.walk(entry, end, [](auto /*nth*/, auto /*token*/) {});
    const bool stopped = found.has_stopped();
    return {static_cast<std::uint8_t>(stopped ? span_record::stopped : found.bit - end),
            static_cast<std::uint8_t>(found.tokens - (stopped ? 1 : 0))};
  }

  CUDEC_DETAIL_INLINE void walk_spans(const span_walker<Group::size>& walker, std::uint32_t first,
                                      std::uint32_t last, std::uint32_t entry, bool is_guess,
                                      std::uint32_t& stops) const noexcept {
    words<4> own = load(first);
    words<4> next = load(first + 1);
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t span = first, flag = 1; span < last; ++span, flag *= 2) {
      walker.fill(own, next);
      own = next;
      next = load(span + 2); // in flight during the walk
      const span_record found = record_of(walker, span, entry);
      const bool meets_trail = !is_guess && found.exit == memory_.records[span + 1].exit;
      memory_.records[span + 1] = found;
      stops = found.exit == span_record::stopped ? stops | flag : stops & ~flag;
      entry = found.next_entry();
      if (meets_trail) break;
    }
  }

  Group group_;
  const_byte_span input_;
  const code_tables& tables_;
  storage& memory_;
  span_columns<Group::size>& columns_;
  scan_storage<Group>& sums_;
  std::int64_t origin_ = 0; // of span 0, in bytes; it is aligned, so it may lie before the input
  std::uint32_t limit_ = 0; // the tokens start before this bit
  std::uint32_t next_ = 0;  // of the `spans_` in the window
  std::uint32_t spans_ = 0;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
