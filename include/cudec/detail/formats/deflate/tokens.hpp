// Reads the codes and the tokens of Deflate's blocks, with any group.
//
// The careful path reads one token at a time, and alone names errors. Warps and blocks also have a
// `span_finder`, which stops before anything that is no token. So the result does not depend on the
// group.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/bit_stream.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/short_literals.hpp>
#include <cudec/detail/formats/deflate/spans.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/io/bit_reader.hpp>
#include <cudec/detail/lz/tile.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate {

/// Where a block's symbols begin, unless its header is `broken`.
struct header_end {
  std::uint64_t position;
  cause broken;
};

template <class Group>
struct stream_storage {
  union {
    header_storage header;
    lz::token_list<Group::size> tokens;
  };
  union {
    span_columns<Group::size> columns;
    lz::tile_storage<Group::size> marks;
  };
  code_tables tables;
  span_storage<Group::size> spans;
  scan_storage<Group> sums;
  header_end found;
};

/// `take(listing)` gets the first tokens of the storage's list, and has a barrier after reading
/// them, unless it fails. A sink that has `limit()` gets only the tokens that begin before that
/// bit.
template <class Sink>
concept token_sink = requires(Sink& sink, lz::listing listed) {
  { sink.take(listed) } -> std::same_as<cause>;
};

/// The careful path lists up to so many tokens at once.
inline constexpr std::uint32_t careful_tokens = 64;

struct symbols_end {
  cause broken;
  bool ends_block;
};

template <class Group>
class token_reader {
 public:
  CUDEC_DETAIL_INLINE token_reader(Group group, const_byte_span input,
                                   stream_storage<Group>& memory) noexcept
      : stream{team_of(group), input, 0}, group_{group}, memory_{memory} {}

  /// The bytes after those that have been read from.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span rest() const noexcept {
    return stream.input.subspan((stream.position + 7) / 8);
  }

  /// Builds the tables of a block that is `fixed` or `dynamic`, after its first three bits.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause read_codes(block_type type) noexcept {
    const header_end header = from_first_team(group_, memory_.found, [&]<class Team>(Team team) {
      code_builder<dialect::deflate, Team> builder{team, memory_.header, memory_.tables};
      const cause broken = builder.read(stream, type, tables_type_);
      if constexpr (Group::size > 1) {
        const bool is_new = type != block_type::fixed || tables_type_ != type;
        if (broken == cause::none && is_new)
          memory_.spans.literals.build(team, memory_.tables.literals);
      }
      return header_end{stream.position, broken};
    });
    stream.position = header.position;
    tables_type_ = type;
    return header.broken;
  }

  /// Reads on to the end of the block, a fault, or the sink's limit.
  template <token_sink Sink>
  CUDEC_DETAIL_INLINE symbols_end read_symbols(Sink& sink) noexcept {
    [[maybe_unused]] span_finder finder{group_,        stream.input,    memory_.tables,
                                        memory_.spans, memory_.columns, memory_.sums};
    const std::uint64_t begin = stream.position;
    for (bool at_stop = false; !is_at_limit(sink);) {
      careful_run listed{};
      if constexpr (Group::size > 1) {
        if (!finder.has_spans() && !at_stop) {
          std::uint64_t bits = bits_to_search(stream.position - begin);
          if constexpr (has_limit<Sink>) bits = min(bits, sink.limit() - stream.position);
          if (bits >= fewest_search_bits) finder.search(stream.position, bits);
        }
        if (finder.has_spans()) {
          listed.tokens = finder.list(memory_.tokens, stream.position, at_stop);
        } else {
          listed = read_carefully(sink);
        }
      } else {
        listed = read_carefully(sink);
      }
      if (const cause broken = sink.take(listed.tokens); broken != cause::none)
        return {broken, false};
      if (listed.is_last) {
        last_block_bits_ = stream.position - begin;
        return {listed.broken, true};
      }
    }
    return {cause::none, false};
  }

  /// Has the next search go as far as it can, as for a stream's first block.
  CUDEC_DETAIL_INLINE void expect_long_block() noexcept { last_block_bits_ = any_block_bits; }

  bit_stream<team_t<Group>> stream;

 private:
  /// A shorter stretch is read sooner than its spans are walked.
  static constexpr std::uint32_t fewest_search_bits = 2 * span_bits;

  static constexpr std::uint64_t any_block_bits = 1ULL << 32;

  template <class Sink>
  static constexpr bool has_limit = requires(const Sink& sink) { sink.limit(); };

  template <class Sink>
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_at_limit(
      [[maybe_unused]] const Sink& sink) const noexcept {
    if constexpr (has_limit<Sink>) {
      return stream.position >= sink.limit();
    } else {
      return false;
    }
  }

  /// Searching past a block's end is wasted, so this expects it to be much like the last.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t bits_to_search(
      std::uint64_t so_far) const noexcept {
    const std::uint64_t left = 8 * stream.input.size() - stream.position;
    return min(2 * max(so_far, last_block_bits_),
               left - min<std::uint64_t>(left, coded_token::max_bits));
  }

  struct careful_run {
    lz::listing tokens;
    bool is_last; ///< Of the block, which then ends or is `broken`.
    cause broken;
  };

  /// Lists a few tokens. Ends with a barrier.
  template <class Sink>
  CUDEC_DETAIL_INLINE careful_run read_carefully(const Sink& sink) noexcept {
    const symbol_reader codes{memory_.tables};
    careful_run listed{};
    CUDEC_DETAIL_NO_UNROLL
    for (; listed.tokens.count < careful_tokens && !is_at_limit(sink); ++listed.tokens.count) {
      const std::uint64_t ahead = peek_bits(stream.input, stream.position);
      const coded_token next{codes, static_cast<std::uint32_t>(ahead),
                             static_cast<std::uint32_t>(ahead >> 32)};
      const bool stops = next.bits >= symbol::stop;
      stream.position += next.bits - (stops ? symbol::stop : 0);
      listed.is_last = stops || stream.overran();
      if (listed.is_last) {
        if (next.first.is_reserved() || !next.first.stops()) listed.broken = cause::reserved_symbol;
        if (stream.overran()) listed.broken = cause::truncated;
        break;
      }
      if (group_.rank() == 0) memory_.tokens.data()[listed.tokens.count] = next.packed;
    }
    group_.sync();
    return listed;
  }

  Group group_;
  stream_storage<Group>& memory_;
  block_type tables_type_ = block_type::stored;
  std::uint64_t last_block_bits_ = any_block_bits;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::deflate
