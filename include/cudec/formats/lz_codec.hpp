// A byte-aligned LZ77 format of the user's own, on the engine of LZ4 and Snappy.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/lz/engine.hpp>
#include <cudec/detail/lz/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// The rules of a format whose stream is a run of tokens, each of which is one `lz_sequence`.
///
/// - `read` takes one token of at least a byte, from input that is not empty, into a sequence that
///   begins empty, or names the rule that the token breaks. It goes by that token's bytes alone,
///   and is also tried on bytes that are no token.
/// - `short_size` gives the encoded size of any token that begins with these two bytes, or else 0.
///   It must be 0 if a whole such token may fail `read`, decode to 512 bytes or more, or have an
///   offset of 2^29 or more. Tokens with no short size, or one above 127, decode more slowly.
template <class Grammar>
concept lz_grammar = requires(byte_reader& input, lz_sequence& next, std::uint8_t byte) {
  { Grammar::read(input, next) } -> std::same_as<cause>;
  { Grammar::short_size(byte, byte) } -> std::same_as<std::uint32_t>;
};

namespace detail {

/// An `lz_grammar` as the engine's `grammar`.
template <class Grammar>
struct completed_grammar {
  static constexpr std::uint32_t tail_bytes = 0;

  CUDEC_DETAIL_INLINE static cause read(byte_reader& input, std::uint32_t max_length,
                                        lz_sequence& next) noexcept {
    next = {};
    const cause broken = Grammar::read(input, next);
    const bool is_long = next.literals.size() > max_length || next.match > max_length;
    return broken == cause::none && is_long ? cause::size_limit : broken;
  }

  CUDEC_DETAIL_INLINE static lz::short_token read_short(const std::uint8_t* token) noexcept {
    const std::uint32_t size = guess_size(token[0], token[1]);
    byte_reader input{{token, size}};
    lz_sequence next{};
    const bool regular = size < lz::short_token_bytes && Grammar::read(input, next) == cause::none;
    return {regular,
            size,
            static_cast<std::uint32_t>(address_of(next.literals.data()) - address_of(token)),
            static_cast<std::uint32_t>(next.literals.size()),
            next.offset,
            next.match};
  }

  CUDEC_DETAIL_INLINE static std::uint32_t guess_sizes(std::uint32_t firsts,
                                                       std::uint32_t seconds) noexcept {
    std::uint32_t sizes[4];
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
      sizes[i] = guess_size(byte_of(firsts, i), byte_of(seconds, i));
    }
    return pack_bytes(sizes);
  }

 private:
  CUDEC_DETAIL_INLINE static std::uint32_t guess_size(std::uint32_t first,
                                                      std::uint32_t second) noexcept {
    const std::uint32_t size =
        Grammar::short_size(static_cast<std::uint8_t>(first), static_cast<std::uint8_t>(second));
    return size == 0 ? lz::short_token_bytes : min(size, lz::short_token_bytes);
  }
};

} // namespace detail

/// The decoder of a grammar's streams. It checks offsets and the capacity itself.
template <lz_grammar Grammar>
struct lz_codec {
  /// The bytes that matches may take to precede the output, which they must not overlap.
  const_byte_span dictionary = {};

  template <class Group>
  using storage = detail::lz::storage<Group>;

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return detail::lz::decode<grammar>(group, input, dictionary, output, memory);
  }

  /// Walks all tokens, and checks them as `decode` does.
  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return detail::lz::decoded_size<grammar>(group, input, dictionary, memory);
  }

 private:
  using grammar = detail::completed_grammar<Grammar>;
};

namespace detail {

template <class Grammar>
struct scheduler_of<lz_codec<Grammar>, operation::decode> : scheduled_by<multi_block> {};

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
