// Huffman-coded literals: their tree (RFC 8878, 4.2.1) and their streams.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/bit.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/entropy/fse.hpp>
#include <cudec/detail/entropy/huffman.hpp>
#include <cudec/detail/entropy/huffman_parts.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/io/backward_reader.hpp>
#include <cudec/group/thread.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

inline constexpr std::uint32_t max_weight = entropy::byte_code::max_bits;

/// The FSE table that a tree's weights are coded with.
struct weight_table {
  static constexpr std::uint32_t max_log = 6;
  entropy::fse_state states[1 << max_log];
  std::int16_t counts[max_weight + 1];
};

struct weight_list {
  entropy::bit_ring<256> ring; ///< It holds any stream of weights whole.
  std::uint8_t weights[256];
  std::uint32_t count;
  std::uint32_t longest; ///< The length of a code of weight 1.
};

/// In each union, reading the tree is done with the first member before the second is needed.
struct literals_storage {
  union {
    weight_table table;
    entropy::byte_code code;
  };
  union {
    weight_list list;
    entropy::bit_ring<128> rings[literal_streams];
  };
};

/// Decodes weights with two states in turn, and returns their number, or 0 if they are invalid.
template <bool Global>
CUDEC_DETAIL_INLINE std::uint32_t decode_weights(byte_reader input,
                                                 literals_storage& memory) noexcept {
  const std::uint8_t* const earliest = input.rest().data();
  entropy::fse_state* const states = memory.table.states;
  entropy::distribution shares{memory.table.counts, max_weight + 1, 0};
  if (read_distribution(input, weight_table::max_log, shares) != cause::none ||
      !entropy::has_start_mark(input.rest())) {
    return 0;
  }
  // The weight past the specification's last is taken where libzstd takes it: in the smaller table.
  if (shares.log == weight_table::max_log && shares.symbols > max_code_bits + 1) return 0;
  build_table(thread{}, shares, states, [](std::uint32_t /*weight*/) { return 0U; });

  entropy::backward_reader<sizeof(memory.list.ring.words), Global> stream{input.rest(), earliest,
                                                                          memory.list.ring};
  entropy::fse_state even = states[stream.read(shares.log)];
  entropy::fse_state odd = states[stream.read(shares.log)];
  if (stream.bits_left() < 0) return 0;
  // The stream ends when a state finds too few bits. The other state's weight is the last.
  std::uint8_t* const weights = memory.list.weights;
  std::uint32_t count = 0;
  bool even_ended = false;
  CUDEC_DETAIL_NO_UNROLL
  for (; count < 254 && stream.bits_left() >= 0; count += 2) {
    weights[count] = static_cast<std::uint8_t>(even.symbol());
    weights[count + 1] = static_cast<std::uint8_t>(odd.symbol());
    even_ended = stream.bits_left() < static_cast<std::int32_t>(even.state_bits());
    auto bits = static_cast<std::uint32_t>(stream.ahead() >> 32);
    stream.skip((even + odd).state_bits());
    even = states[even.next(bits)];
    odd = states[odd.next(bits)];
  }
  if (stream.bits_left() >= 0) return 0;
  weights[count] = static_cast<std::uint8_t>(even.symbol());
  return even_ended ? count : count + 1;
}

/// Fills `memory.list` from what `take_tree` took, with one thread. Returns whether it is valid.
template <bool Global>
CUDEC_DETAIL_INLINE bool read_tree(section tree, literals_storage& memory) noexcept {
  std::uint8_t* const weights = memory.list.weights;
  const const_byte_span body = tree.span().subspan(1);
  std::uint32_t count = 0;
  if (tree.data[0] < plain_weights) {
    count = decode_weights<Global>(byte_reader{body}, memory);
  } else {
    count = tree.data[0] - plain_weights + 1;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < count; ++i) {
      weights[i] = static_cast<std::uint8_t>(i % 2 == 0 ? body[i / 2] >> 4 : body[i / 2] & 15);
    }
  }

  // A weight w takes 2^(w - 1) of the code space. The last is implied: it fills the rest.
  std::uint32_t taken = 0;
  std::uint32_t seen = 0;
  CUDEC_DETAIL_UNROLL_4
  for (std::uint32_t i = 0; i < count; ++i) {
    taken += (1U << weights[i]) / 2;
    seen |= (1U << weights[i]) / 2;
  }
  const auto longest = static_cast<std::uint32_t>(bit::bit_width(taken));
  const std::uint32_t rest = (1U << longest) - taken;
  if (longest > max_weight || seen % 2 == 0 || !bit::has_single_bit(rest)) return false;
  weights[count] = static_cast<std::uint8_t>(bit::bit_width(rest));
  memory.list.count = count + 1;
  memory.list.longest = longest;
  return true;
}

/// Builds `memory.code` from `memory.list`, with a thread or a warp.
template <class Team>
CUDEC_DETAIL_INLINE void build_code(Team team, literals_storage& memory) noexcept {
  const weight_list& list = memory.list;
  memory.code.build(team, list.count, [&](std::uint32_t symbol) {
    return list.weights[symbol] == 0 ? 0 : list.longest + 1 - list.weights[symbol];
  });
}

/// Finds one of four streams by the table of sizes before them, and its part of the literals.
CUDEC_DETAIL_INLINE bool pick_stream(std::uint32_t index, const_byte_span& stream,
                                     byte_span& literals) noexcept {
  constexpr std::uint32_t fewest_literals = 6;
  byte_reader streams{stream};
  const_byte_span table;
  if (literals.size() < fewest_literals || !streams.take(6, table)) return false;
  byte_reader sizes{table};
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = 0; i <= index; ++i) {
    std::uint16_t size = 0;
    if (!streams.take(sizes.read(size) ? size : streams.remaining(), stream)) return false;
  }
  const std::size_t share = parts_of(literals.size(), literal_streams);
  literals = literals.subspan(index * share);
  literals = literals.first(min(share, literals.size()));
  return true;
}

/// Finds a block's stream `index`, and its part of the `literals`. Returns false if it has none
/// that is valid.
CUDEC_DETAIL_INLINE bool find_stream(const block_parts& block, std::uint32_t index,
                                     const_byte_span& stream, byte_span& literals) noexcept {
  stream = block.literals.span();
  return (block.stream_count() == 1 || pick_stream(index, stream, literals)) &&
         entropy::has_start_mark(stream);
}

/// Decodes stream `index` of a block to its part of `literals`, with one thread. Returns whether it
/// is valid.
template <bool Global>
CUDEC_DETAIL_INLINE bool decode_literals(const block_parts& block, std::uint32_t index,
                                         const std::uint8_t* earliest, byte_span literals,
                                         literals_storage& memory) noexcept {
  const_byte_span bytes;
  if (!find_stream(block, index, bytes, literals)) return false;
  entropy::backward_reader<sizeof(memory.rings[0].words), Global> stream{bytes, earliest,
                                                                         memory.rings[index]};
  return entropy::huffman_decoder{memory.code}.decode(stream, literals);
}

/// Decodes all of a block's `literals` with a warp. Its `code` is usual.
template <bool Global, class Warp>
CUDEC_DETAIL_INLINE bool decode_all_literals(Warp lanes, const block_parts& block,
                                             byte_span literals, const entropy::byte_code& code,
                                             entropy::parts_storage& memory) noexcept {
  const std::uint32_t parts = block.stream_count() == 1 ? Warp::size : Warp::size / literal_streams;
  const_byte_span bytes;
  const bool is_valid =
      find_stream(block, lanes.rank() / (Warp::size / literal_streams), bytes, literals);
  if (lanes.ballot(!is_valid) != 0) return false;
  if constexpr (Global) {
    bytes = {as_global(bytes.data()), bytes.size()};
    literals = {as_global(literals.data()), literals.size()};
  }
  memory.build(lanes, code);
  return entropy::decode_parts(lanes, parts, bytes, literals, memory);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
