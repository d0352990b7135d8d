// Decodes any `grammar` with any group.
//
// The careful path reads one token at a time, and alone names errors. Warps and blocks also have a
// fast path, which takes as many tokens as it can and stops before any that is long or invalid. So
// the result does not depend on the group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/lz/block_finder.hpp>
#include <cudec/lz/gather.hpp>
#include <cudec/lz/grammar.hpp>
#include <cudec/lz/hops.hpp>
#include <cudec/lz/output.hpp>
#include <cudec/lz/round.hpp>
#include <cudec/lz/tile.hpp>
#include <cudec/lz/warp_finder.hpp>
#include <type_traits>

namespace cudec::detail::lz {

template <std::uint32_t Threads>
struct sized_storage {
  segment_storage<Threads> segments;
  std::conditional_t<Threads == 32, warp_finder_storage, block_finder_storage<Threads / 32>> finder;
};

template <>
struct sized_storage<1> {};

template <class Group>
using storage = sized_storage<Group::size>;

/// Fills `queue`, and writes it all. Moves `rest` to the end of the input, or to a token that needs
/// the careful path.
template <class Grammar, class Group, class Queue>
CUDEC_DETAIL_INLINE void fill(Group group, const std::uint8_t* input, const_byte_span& rest,
                              output& out, Queue queue, storage<Group>& memory) noexcept {
  using finder = std::conditional_t<Group::size == 32, warp_finder<Grammar, Group>,
                                    block_finder<Grammar, Group>>;
  using stretch = input_stretch<Grammar, Group::size>;
  for (bool more = true;;) {
    more = more && stretch::fits(input, rest);
    const stretch next = stretch::at(rest);
    const words<2> word = more ? next.load(group.rank()) : words<2>{};
    queue.drain(stretch::max_segments, !more); // while that load is in flight
    if (!more) return;

    progress end{next.first, {}};
    more = finder::place(group, next, word, out, queue, memory.finder, end);
    queue.advance(end.placed);
    out.size += end.placed.bytes();
    rest = rest.subspan(end.position - next.first);
  }
}

/// The fast path.
template <class Grammar, bool Write, class Group>
CUDEC_DETAIL_INLINE void take_many(Group group, const std::uint8_t* input, const_byte_span& rest,
                                   output& out, storage<Group>& memory) noexcept {
  if constexpr (Write) {
    const bool global = is_global(input) && is_global(out.data);
    fill<Grammar>(group, input, rest, out,
                  gather{group, out.data + out.size, global, memory.segments}, memory);
  } else {
    fill<Grammar>(group, input, rest, out, no_gather{}, memory);
  }
}

/// The careful path. Moves `rest` past one token, or names the rule that the token breaks.
template <class Grammar, bool Write, class Group>
CUDEC_DETAIL_INLINE cause take_one(Group group, const_byte_span& rest, output& out) noexcept {
  // Tokens come one after another, so each would otherwise wait for the GPU's slowest memory.
  const std::uint32_t ahead = (group.rank() + 1) * sector_bytes;
  if (Group::size > 1 && group.rank() < 32 && ahead < rest.size()) prefetch(rest.data() + ahead);

  byte_reader reader{rest};
  sequence next;
  cause broken = Grammar::read(reader, max_decoded_bytes, next);
  if (broken == cause::none) broken = out.check(next);
  if (broken != cause::none) return broken;
  if constexpr (Write) out.write(group, next);
  out.size += static_cast<std::uint32_t>(next.literals.size()) + next.match;
  rest = reader.rest();
  return cause::none;
}

/// Walks all of `input`, and writes the output if `Write`.
template <class Grammar, bool Write, class Group>
CUDEC_DETAIL_INLINE result walk(Group group, const_byte_span input, output out,
                                [[maybe_unused]] storage<Group>& memory) noexcept {
  // Tokens that average this many bytes go faster on the careful path, with its wide copies.
  constexpr std::uint32_t break_even = 64 + 2 * Group::size;
  std::uint32_t credit = 0; // by how many bytes recent tokens have beaten that

  for (const_byte_span rest = input; !rest.empty();) {
    std::uint32_t before = out.size;
    bool fast_path_paid = false;
    if constexpr (Group::size > 1) {
      if (credit == 0) {
        take_many<Grammar, Write>(group, input.data(), rest, out, memory);
        if (rest.empty()) break;
        fast_path_paid = out.size - before >= 2 * break_even;
        before = out.size;
      }
    }
    const cause broken = take_one<Grammar, Write>(group, rest, out);
    if (broken != cause::none) return failure(broken);
    if (!fast_path_paid) {
      credit = detail::min(credit + (out.size - before), 5 * break_even);
      credit -= detail::min(credit, break_even);
    }
  }
  return success(out.size);
}

template <grammar Grammar, class Group>
CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, const_byte_span dictionary,
                                  byte_span bytes, storage<Group>& memory) noexcept {
  return walk<Grammar, true>(group, input, output::into(bytes, dictionary), memory);
}

template <grammar Grammar, class Group>
CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                        const_byte_span dictionary,
                                        storage<Group>& memory) noexcept {
  return walk<Grammar, false>(group, input, output::nowhere(dictionary), memory);
}

} // namespace cudec::detail::lz
