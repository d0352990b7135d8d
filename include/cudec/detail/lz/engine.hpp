// Decodes any `grammar` with any group, by the fast path that suits the group.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/collective/multi_block_group.hpp>
#include <cudec/detail/lz/fill.hpp>
#include <cudec/detail/lz/gather.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/output.hpp>
#include <cudec/detail/lz/pair.hpp>
#include <cudec/detail/lz/partitions.hpp>
#include <cudec/detail/lz/sources.hpp>
#include <cudec/detail/lz/walk.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

template <std::uint32_t Threads>
struct sized_storage {
  segment_storage<Threads> segments;
  finder_storage<Threads> finder;
};

template <>
struct sized_storage<1> {};

template <>
struct sized_storage<pair_threads> {
  union {
    pair_storage pair;
    finder_storage<pair_threads> finder; ///< For when only the size is wanted.
  };
};

template <class Group>
using storage = std::conditional_t<is_multi_block<Group>, partition_storage<Group::size>,
                                   sized_storage<Group::size>>;

template <class Grammar, bool Write, class Group>
CUDEC_DETAIL_INLINE void take_many(Group group, const std::uint8_t* input, const_byte_span& rest,
                                   output& out, storage<Group>& memory) noexcept {
  if (!input_stretch<Grammar, Group::size>::fits(input, rest)) return;
  [[maybe_unused]] const auto map =
      source_map::after(out, rest.data(), is_global(input) && is_global(out.data));
  output limited = out.limited_to(source_map::reach);
  if constexpr (!Write) {
    fill<Grammar>(group, rest, limited, no_gather{}, memory.finder);
  } else if constexpr (Group::size == pair_threads) {
    fill_in_turns<Grammar>(group, rest, limited, map, memory.pair);
  } else {
    fill<Grammar>(group, rest, limited, gather{group, out.data + out.size, map, memory.segments},
                  memory.finder);
  }
  out.size = limited.size;
}

/// Walks all of `input`, and writes the output if `Write`.
template <class Grammar, bool Write, class Group>
CUDEC_DETAIL_INLINE result walk_all(Group group, const_byte_span input, output out,
                                    [[maybe_unused]] storage<Group>& memory) noexcept {
  const_byte_span rest = input;
  const auto is_done = [&](bool /*amid_long_tokens*/) { return rest.empty(); };
  const cause broken = walk<Grammar, Write>(group, rest, out, is_done, [&] {
    if constexpr (Group::size > 1) {
      take_many<Grammar, Write>(group, input.data(), rest, out, memory);
    }
  });
  return broken == cause::none ? success(out.size) : failure(broken);
}

template <grammar Grammar, class Group>
CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, const_byte_span dictionary,
                                  byte_span bytes, storage<Group>& memory) noexcept {
  const output out = output::into(bytes, dictionary);
  if constexpr (is_multi_block<Group>) {
    return partition_runner<Grammar, Group>{group, input, out, memory}.run();
  } else {
    return walk_all<Grammar, true>(group, input, out, memory);
  }
}

template <grammar Grammar, class Group>
CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                        const_byte_span dictionary,
                                        storage<Group>& memory) noexcept {
  return walk_all<Grammar, false>(group, input, output::nowhere(dictionary), memory);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
