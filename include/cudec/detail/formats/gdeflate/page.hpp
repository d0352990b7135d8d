// Decodes one GDeflate page with any group.
//
// The group's first warp plays the format's 32 lanes, and lists the tokens of many rounds. Then the
// whole group writes them.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/formats/gdeflate/lanes.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/tile.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate {

/// What the lanes did in one go.
struct progress {
  std::uint32_t stored; ///< Bytes that they wrote themselves.
  std::uint32_t tokens;
  cause broken; ///< After those.
  bool is_last;
};

template <class Group>
struct page_storage {
  union {
    deflate::header_storage header;
    lz::token_list<Group::size> tokens;
  };
  lz::tile_storage<Group::size> marks;
  deflate::code_tables tables;
  scan_storage<Group> sums;
  progress made;
};

/// For the first team of `Group`.
template <class Group, bool Write>
class page_reader {
  using team = team_t<Group>;
  using block_type = deflate::block_type;
  static constexpr std::uint32_t turns = lanes<team>::turns;

 public:
  CUDEC_DETAIL_INLINE page_reader(team threads, const_byte_span input,
                                  page_storage<Group>& memory) noexcept
      : team_{threads}, lanes_{threads, input}, memory_{memory} {}

  /// Goes on to the end of a block, or until the list is full.
  CUDEC_DETAIL_INLINE progress advance(const lz::output& out) noexcept {
    progress made{};
    if (phase_ == phase::header) made.broken = open_block(out, made.stored);
    if (made.broken == cause::none) made.broken = read_rounds(made.tokens);
    made.is_last = made.broken != cause::none || (is_final_ && phase_ == phase::header);
    return made;
  }

 private:
  /// After the end of a block, one more round settles the distances that are owed.
  enum class phase : std::uint8_t { header, symbols, drain };

  /// Set in a lane's waiting value: whether it is one at all, and whether it is a length.
  static constexpr std::uint32_t is_waiting = 1U << 30;
  static constexpr std::uint32_t is_length = 1U << 31;

  /// The longest match takes this many tokens.
  static constexpr std::uint32_t most_parts = 3;

  /// Reads a block's header, and all of a stored block.
  CUDEC_DETAIL_INLINE cause open_block(const lz::output& out, std::uint32_t& stored) noexcept {
    const std::uint32_t header = lanes_.read(3);
    if (lanes_.overran()) return cause::truncated;
    is_final_ = header % 2 != 0;
    const auto type = static_cast<block_type>(header / 2);
    if (type == block_type::reserved) return cause::reserved_field;
    if (type == block_type::stored) return copy_block(out, stored);

    deflate::code_builder<deflate::dialect::gdeflate, team> builder{team_, memory_.header,
                                                                    memory_.tables};
    const cause broken = builder.read(lanes_, type, tables_type_);
    tables_type_ = type;
    phase_ = phase::symbols;
    return broken;
  }

  CUDEC_DETAIL_INLINE cause copy_block(const lz::output& out, std::uint32_t& stored) noexcept {
    stored = lanes_.read(16);
    if (lanes_.overran()) return cause::truncated;
    if (const cause broken = out.check_room(stored); broken != cause::none) return broken;
    lanes_.read_each(stored, 8, [&](std::uint32_t index, std::uint32_t byte) {
      if constexpr (Write) out.data[out.size + index] = static_cast<std::uint8_t>(byte);
    });
    return lanes_.overran() ? cause::truncated : cause::none;
  }

  /// A round with a fault adds nothing to the list, so that all teams list the same.
  CUDEC_DETAIL_INLINE cause read_rounds(std::uint32_t& listed) noexcept {
    if (phase_ == phase::header) return cause::none;
    const deflate::symbol_reader codes{memory_.tables};
    do {
      const bool drains = phase_ == phase::drain;
      std::uint32_t count = listed;
      bool reserved = false;
      for (std::uint32_t turn = 0; turn < turns; ++turn) step(codes, turn, count, reserved);
      if (lanes_.overran()) return cause::truncated;
      if (reserved) return cause::reserved_symbol;
      listed = count;
      if (drains) phase_ = phase::header;
    } while (phase_ != phase::header &&
             listed + most_parts * lane_count <= lz::token_list<Group::size>::capacity);
    return cause::none;
  }

  /// A match is whole only in the round after its length, so literals wait for that round too.
  CUDEC_DETAIL_INLINE void step(const deflate::symbol_reader& codes, std::uint32_t turn,
                                std::uint32_t& count, bool& reserved) noexcept {
    const std::uint32_t waiting = waiting_[turn];
    const bool owes = (waiting & is_length) != 0;
    const std::uint32_t input = lanes_.peek(turn);
    const deflate::symbol next = owes ? codes.distance(input) : codes.literal(input);
    const std::uint32_t value = next.value(input);

    bool reads = owes || phase_ == phase::symbols;
    bool waits = reads && !owes;
    if (ballot_team(team_, reads && next.stops()) != 0) {
      const auto ends = count_votes(team_, waits && next.stops());
      reads = owes || (reads && ends.before == 0);
      waits = reads && !owes && !next.stops();
      if (ballot_team(team_, reads && next.is_reserved()) != 0) reserved = true;
      if (ends.total != 0) phase_ = phase::drain;
    }
    lanes_.skip(turn, reads ? next.bits() : 0);
    waiting_[turn] = waits ? value | is_waiting | (next.is_linked() ? is_length : 0) : 0;
    list(waiting != 0, waiting % is_waiting, owes ? value : 0, count);
  }

  CUDEC_DETAIL_INLINE void list(bool has_token, std::uint32_t value, std::uint32_t offset,
                                std::uint32_t& count) noexcept {
    constexpr std::uint32_t longest = lz::token::max_length;
    std::uint32_t* const tokens = memory_.tokens.data() + count;
    auto parts = count_votes(team_, has_token);
    if (ballot_team(team_, value > longest) != 0) {
      parts = scan_team(team_, has_token ? (max(value, 1U) - 1) / longest + 1 : 0);
      CUDEC_DETAIL_NO_UNROLL
      for (; value > longest; value -= longest) {
        tokens[parts.before++] = lz::token::pack(longest, offset);
      }
    }
    if (has_token) tokens[parts.before] = lz::token::pack(value, offset);
    count += parts.total;
  }

  team team_;
  lanes<team> lanes_;
  page_storage<Group>& memory_;
  std::uint32_t waiting_[turns] = {}; // what each lane read in the last round
  phase phase_ = phase::header;
  block_type tables_type_ = block_type::stored;
  bool is_final_ = false;
};

/// Unless `Write`, this only finds the size. It ignores any input after the page.
template <bool Write, class Group>
CUDEC_DETAIL_INLINE result decode_page(Group group, const_byte_span input, lz::output out,
                                       page_storage<Group>& memory) noexcept {
  page_reader<Group, Write> reader{team_of(group), input, memory};
  lz::token_writer<Group, Write> writer{group, out, memory.tokens, memory.marks, memory.sums};
  for (;;) {
    const progress made =
        from_first_team(group, memory.made, [&](auto /*team*/) { return reader.advance(out); });
    out.size += made.stored;
    if (const cause broken = writer.write(made.tokens); broken != cause::none)
      return failure(broken);
    if (made.is_last) return made.broken == cause::none ? success(out.size) : failure(made.broken);
  }
}

/// The most that a page of `bytes` bytes takes. Each lane may hold two words that it never reads.
CUDEC_HOST_DEVICE constexpr std::size_t max_page_bytes(std::size_t bytes) noexcept {
  return saturating_add(deflate::max_stream_bytes(bytes), 8 * lane_count);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::gdeflate
