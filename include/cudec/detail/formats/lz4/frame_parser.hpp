// Parses a slice of a long frame with linked blocks, once the block that it begins in is known.
//
// A place's mode is the position of its block's header. Between blocks, that is the place itself.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/formats/lz4/block_grammar.hpp>
#include <cudec/detail/formats/lz4/frame_grammar.hpp>
#include <cudec/detail/framing/grammar.hpp>
#include <cudec/detail/slicing/guessing.hpp>
#include <cudec/detail/slicing/slices.hpp>
#include <cudec/detail/slicing/token_parser.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The blocks of a standard frame. Positions count in `input`.
struct lz4_block_chain {
  struct block {
    std::uint64_t header_at;
    std::uint64_t end; ///< `framing::none` for the end mark, and for a fault.
    const_byte_span data;
    bool is_stored;
    bool is_end_mark;

    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t data_at() const noexcept {
      return header_at + sizeof(std::uint32_t);
    }

    /// The position in `data` that is nearest to one in the input.
    [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t inside(std::uint64_t position) const noexcept {
      return min<std::uint64_t>(position - min(position, data_at()), data.size());
    }

    [[nodiscard]] CUDEC_DETAIL_INLINE slicing::place place_at(std::uint64_t offset) const noexcept {
      return offset == data.size() ? slicing::place{end, end}
                                   : slicing::place{data_at() + offset, header_at};
    }
  };

  const_byte_span input;
  std::uint16_t flags;

  /// Says that it is in a standard frame so that the compiler knows, and drops the other kinds.
  [[nodiscard]] CUDEC_DETAIL_INLINE framing::mode mode() const noexcept {
    return framing::mode{flags} | lz4_frame_grammar::version_1;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t block_limit() const noexcept {
    return lz4_frame_grammar::block_limit(flags);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE block block_at(std::uint64_t header_at) const noexcept {
    framing::cursor place{header_at, 0, mode()};
    framing::unit next{};
    const bool is_valid = header_at < input.size() &&
                          framing::advance(lz4_frame_grammar{}, input, place, next) == cause::none;
    return {header_at, is_valid && !next.closes ? place.at : framing::none, next.data,
            next.holds == framing::content::stored, is_valid && next.closes};
  }

  /// The block that holds `position`, from a header that is no later. An end mark or a fault holds
  /// all that follows it.
  [[nodiscard]] CUDEC_DETAIL_INLINE block block_over(std::uint64_t position,
                                                     std::uint64_t header_at) const noexcept {
    CUDEC_DETAIL_NO_UNROLL
    for (;;) {
      const block found = block_at(header_at);
      if (found.end > position) return found;
      header_at = found.end;
    }
  }
};

/// What a slice decodes to before its first block ends, and after the last one that does.
struct lz4_block_ends {
  static constexpr std::uint32_t none = UINT32_MAX; ///< As `back`, if no block ends.

  std::uint32_t front = 0;
  std::uint32_t back = none;

  [[nodiscard]] CUDEC_DETAIL_INLINE bool ends_block() const noexcept { return back != none; }

  /// Returns how much the slice has of the present block.
  CUDEC_DETAIL_INLINE std::uint32_t add(std::uint32_t bytes, bool is_last) noexcept {
    if (ends_block()) {
      back += bytes;
    } else {
      front += bytes;
    }
    const std::uint32_t held = ends_block() ? back : front;
    if (is_last) back = 0;
    return held;
  }
};

class lz4_frame_parser : public slicing::token_parser<lz4_grammar> {
  using block = lz4_block_chain::block;

 public:
  /// A guess has the header of its first block as its anchor.
  template <class Group>
  CUDEC_DETAIL_INLINE static slicing::parsed parse(Group group, const slicing::stretch& part,
                                                   lz4_block_chain blocks, lz4_block_ends& ends,
                                                   storage<Group>& memory) noexcept {
    slicing::parsed all;
    all.entry = all.exit = part.guesses ? slicing::place{part.begin, part.anchor} : part.from;
    all.literals = part.input.data() + part.begin;
    all.end = slicing::ending::whole;
    slicing::place& at = all.exit;
    CUDEC_DETAIL_NO_UNROLL
    for (bool guesses = part.guesses && part.anchor != part.begin;
         at.position < part.limit && all.end == slicing::ending::whole; guesses = false) {
      const block own = blocks.block_at(at.mode);
      if (own.end == framing::none) {
        at.mode = slicing::place::ended;
        if (!own.is_end_mark) all.end = slicing::ending::broken;
        break;
      }
      const slicing::stretch inner = stretch_in(own, part, all, guesses);
      const slicing::parsed found = own.is_stored || inner.begin == inner.limit
                                        ? take_stored(group, inner)
                                        : token_parser::parse(group, inner, memory);
      if (guesses) all.entry = own.place_at(found.entry.position);
      at = own.place_at(found.exit.position);
      all.count += found.count;
      all.bytes += found.bytes;
      all.reach = max(all.reach, found.reach);
      all.end = ends.add(found.bytes, at.position == own.end) <= blocks.block_limit()
                    ? found.end
                    : slicing::ending::broken;
      group.sync();
    }
    return all;
  }

 private:
  /// What the slice has of a block, after `so_far`.
  CUDEC_DETAIL_INLINE static slicing::stretch stretch_in(const block& own,
                                                         const slicing::stretch& part,
                                                         const slicing::parsed& so_far,
                                                         bool guesses) noexcept {
    const std::uint64_t begin = own.inside(part.begin);
    const std::uint32_t taken = min(so_far.count, part.room);
    return {.input = own.data,
            .origin = own.inside(part.origin),
            .begin = begin,
            .limit = own.inside(part.limit),
            .from = {own.inside(so_far.exit.position), 0},
            .anchor = 0,
            .own_anchor = 0,
            .guesses = guesses,
            .segments = part.segments + taken,
            .room = part.room - taken,
            .input_before = static_cast<std::uint32_t>(own.data_at() + begin - part.begin),
            .bytes_before = so_far.bytes};
  }

  /// Any byte of a stored block is a place.
  template <class Group>
  CUDEC_DETAIL_INLINE static slicing::parsed take_stored(Group group,
                                                         const slicing::stretch& part) noexcept {
    using slicing::segment;
    const auto size = static_cast<std::uint32_t>(part.limit - min(part.from.position, part.limit));
    if (size != 0 && part.room != 0 && group.rank() == 0) {
      const auto skipped = static_cast<std::uint32_t>(part.from.position - part.begin);
      *part.segments = {part.bytes_before + size,
                        segment::run(part.input_before + skipped, part.bytes_before)};
    }
    return {part.from, {part.from.position + size, 0}, nullptr, size != 0 ? 1U : 0U, size,
            0,         slicing::ending::whole};
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
