// The careful path, and the choice between it and a fast one.
//
// The careful path reads one token at a time, and alone names errors. A fast path takes as many
// tokens as it can and stops before any that is long or invalid. So the result does not depend on
// which there is.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/lz/grammar.hpp>
#include <cudec/detail/lz/output.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// Moves `rest` past one token, or names the rule that the token breaks.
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

/// Takes tokens from `rest` until `is_done(amid_long_tokens)`, which must hold at its end, and
/// writes them if `Write`. A group of several threads begins with `take_many()`, its fast path,
/// which moves `rest` and `out` too.
template <class Grammar, bool Write, class Group, class IsDone, class TakeMany>
CUDEC_DETAIL_INLINE cause walk(Group group, const_byte_span& rest, output& out, IsDone is_done,
                               [[maybe_unused]] TakeMany take_many) noexcept {
  // Tokens that average this many bytes go faster on the careful path, with its wide copies.
  constexpr std::uint32_t break_even = 64 + 2 * Group::size;
  std::uint32_t credit = 0; // by how many bytes recent tokens have beaten that

  while (!is_done(credit != 0)) {
    std::uint32_t before = out.size;
    bool fast_path_paid = false;
    if constexpr (Group::size > 1) {
      if (credit == 0) {
        take_many();
        if (is_done(false)) break;
        fast_path_paid = out.size - before >= 2 * break_even;
        before = out.size;
      }
    }
    const cause broken = take_one<Grammar, Write>(group, rest, out);
    if (broken != cause::none) return broken;
    if (!fast_path_paid) {
      credit = detail::min(credit + (out.size - before), 5 * break_even);
      credit -= detail::min(credit, break_even);
    }
  }
  return cause::none;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
