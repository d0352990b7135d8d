// Decodes one Deflate stream, block by block, with any group.
//
// The careful path reads one token at a time, and alone names errors. Warps and blocks also have a
// `span_finder`, which stops before anything that is no token. So the result does not depend on the
// group.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/deflate/bit_stream.hpp>
#include <cudec/detail/formats/deflate/header.hpp>
#include <cudec/detail/formats/deflate/spans.hpp>
#include <cudec/detail/formats/deflate/stored.hpp>
#include <cudec/detail/formats/deflate/symbols.hpp>
#include <cudec/detail/io/bit_reader.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/tile.hpp>
#include <cudec/detail/lz/token_list.hpp>

namespace cudec::detail::deflate {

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

/// Appends to an `lz::output`, or, unless `Write`, only to its size.
template <class Group, bool Write>
class stream_decoder {
 public:
  CUDEC_DETAIL_INLINE stream_decoder(Group group, const_byte_span input, lz::output& out,
                                     stream_storage<Group>& memory) noexcept
      : group_{group}, stream_{team_of(group), input, 0}, out_{out}, memory_{memory} {}

  /// Decodes up to the end of the final block. The output is not yet visible to the whole group.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause run() noexcept {
    for (bool is_final = false; !is_final;) {
      const std::uint32_t header = stream_.read(3);
      if (stream_.overran()) return cause::truncated;
      is_final = header % 2 != 0;
      const auto type = static_cast<block_type>(header / 2);
      if (type == block_type::reserved) return cause::reserved_field;
      const cause broken = type == block_type::stored ? read_stored() : decode_block(type);
      if (broken != cause::none) return broken;
    }
    return cause::none;
  }

  /// The bytes after those that `run` read from.
  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span rest() const noexcept {
    return stream_.input.subspan((stream_.position + 7) / 8);
  }

 private:
  /// A shorter stretch is read sooner than its spans are walked.
  static constexpr std::uint32_t fewest_search_bits = 2 * span_bits;

  static constexpr std::uint32_t careful_tokens = 64;

  CUDEC_DETAIL_INLINE cause read_stored() noexcept {
    byte_reader reader{rest()};
    const cause broken = read_stored_block(reader, out_, append_to<Write>(group_, out_));
    stream_.position = 8 * (stream_.input.size() - reader.remaining());
    return broken;
  }

  CUDEC_DETAIL_INLINE cause decode_block(block_type type) noexcept {
    const header_end header = from_first_team(group_, memory_.found, [&]<class Team>(Team team) {
      code_builder<dialect::deflate, Team> builder{team, memory_.header, memory_.tables};
      const cause broken = builder.read(stream_, type, tables_type_);
      return header_end{stream_.position, broken};
    });
    if (header.broken != cause::none) return header.broken;
    stream_.position = header.position;
    tables_type_ = type;
    return decode_symbols();
  }

  CUDEC_DETAIL_INLINE cause decode_symbols() noexcept {
    [[maybe_unused]] span_finder finder{group_,        stream_.input,   memory_.tables,
                                        memory_.spans, memory_.columns, memory_.sums};
    lz::token_writer<Group, Write> writer{group_, out_, memory_.tokens, memory_.marks,
                                          memory_.sums};
    const std::uint64_t begin = stream_.position;
    for (bool at_stop = false;;) {
      careful_run listed{};
      if constexpr (Group::size > 1) {
        if (!finder.has_spans() && !at_stop) {
          const std::uint64_t bits = bits_to_search(stream_.position - begin);
          if (bits >= fewest_search_bits) finder.search(stream_.position, bits);
        }
        if (finder.has_spans()) {
          listed.tokens = finder.list(memory_.tokens, stream_.position, at_stop);
        } else {
          listed = read_carefully();
        }
      } else {
        listed = read_carefully();
      }
      if (const cause broken = writer.write(listed.tokens); broken != cause::none) return broken;
      if (listed.is_last) {
        last_block_bits_ = stream_.position - begin;
        return listed.broken;
      }
    }
  }

  /// Searching past a block's end is wasted, so this expects it to be much like the last.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t bits_to_search(
      std::uint64_t so_far) const noexcept {
    const std::uint64_t left = 8 * stream_.input.size() - stream_.position;
    return min(2 * max(so_far, last_block_bits_),
               left - min<std::uint64_t>(left, coded_token::max_bits));
  }

  struct careful_run {
    std::uint32_t tokens;
    bool is_last; ///< Of the block, which then ends or is `broken`.
    cause broken;
  };

  /// Lists a few tokens. Ends with a barrier.
  CUDEC_DETAIL_INLINE careful_run read_carefully() noexcept {
    const symbol_reader codes{memory_.tables};
    careful_run listed{};
    CUDEC_DETAIL_NO_UNROLL
    for (; listed.tokens < careful_tokens; ++listed.tokens) {
      const std::uint64_t ahead = peek_bits(stream_.input, stream_.position);
      const coded_token next{codes, static_cast<std::uint32_t>(ahead),
                             static_cast<std::uint32_t>(ahead >> 32)};
      const bool stops = next.bits >= symbol::stop;
      stream_.position += next.bits - (stops ? symbol::stop : 0);
      listed.is_last = stops || stream_.overran();
      if (listed.is_last) {
        if (next.first.is_reserved() || !next.first.stops()) listed.broken = cause::reserved_symbol;
        if (stream_.overran()) listed.broken = cause::truncated;
        break;
      }
      if (group_.rank() == 0) memory_.tokens.data()[listed.tokens] = next.packed;
    }
    group_.sync();
    return listed;
  }

  Group group_;
  bit_stream<team_t<Group>> stream_;
  lz::output& out_;
  stream_storage<Group>& memory_;
  block_type tables_type_ = block_type::stored;
  std::uint64_t last_block_bits_ = 1ULL << 32; // the first block may be of any size
};

/// Decodes the stream that `input` begins with, and moves `input` past it.
template <bool Write, class Group>
[[nodiscard]] CUDEC_DETAIL_INLINE cause inflate(Group group, const_byte_span& input,
                                                lz::output& out,
                                                stream_storage<Group>& memory) noexcept {
  stream_decoder<Group, Write> decoder{group, input, out, memory};
  const cause broken = decoder.run();
  if (broken == cause::none) input = decoder.rest();
  return broken;
}

} // namespace cudec::detail::deflate
