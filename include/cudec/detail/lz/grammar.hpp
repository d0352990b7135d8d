// What a byte-aligned LZ77 format tells the engine.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Some literal bytes of the input, then `match` bytes copied from `offset` back. Either part may
/// be empty.
struct lz_sequence {
  const_byte_span literals;
  std::uint32_t offset;
  std::uint32_t match;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

using sequence = lz_sequence;

/// A sequence as `read_short` finds it. Positions count from the token's first byte.
struct short_token {
  bool regular;       ///< False if only `read` can read it; the other fields then mean nothing.
  std::uint32_t size; ///< Encoded bytes, literals included; never 0.
  std::uint32_t literals_at;
  std::uint32_t literals;
  std::uint32_t offset;
  std::uint32_t match;
};

/// A token of this many encoded bytes or more is not short, whatever `read_short` says.
inline constexpr std::uint32_t short_token_bytes = 128;

/// `read_short` finds fewer decoded bytes than this in a short token.
inline constexpr std::uint32_t short_token_output = 512;

/// `read_short` looks less than this far ahead, whatever the token turns out to be.
inline constexpr std::uint32_t short_token_reach = 288;

/// A 1 in each byte of a word.
inline constexpr std::uint32_t ones = 0x0101'0101;

/// For `guess_sizes`: adds four lengths to four sizes of at most 128. Sums below 128 are exact, and
/// the others stay at 128 or above.
CUDEC_DETAIL_INLINE std::uint32_t add_sizes(std::uint32_t sizes, std::uint32_t lengths) noexcept {
  return (sizes + (lengths & 127 * ones)) | (lengths & 128 * ones);
}

/// The rules of one format. Offsets and capacity are the engine's to check.
///
/// - `read` defines the format. It reads one token from input that is not empty, or names the rule
///   that the token breaks. It gives `size_limit` as soon as a length passes `max_length`, which is
///   at least `short_token_output`.
/// - `read_short` reads a token with no bounds checks. It agrees with `read` on each short token
///   that is followed by more than `tail_bytes` bytes.
/// - `guess_sizes` takes four bytes, and the four that each follow one of them. For each it gives
///   the size of a token that starts so, or `short_token_bytes` or more if that token is not short.
/// - `run_on_byte`, which is optional, excuses a guess that is too small, if the last byte that it
///   covers has this value.
template <class Grammar>
concept grammar = requires(byte_reader& input, std::uint32_t max_length, sequence& next,
                           const std::uint8_t* token, std::uint32_t bytes) {
  { Grammar::read(input, max_length, next) } -> std::same_as<cause>;
  { Grammar::read_short(token) } -> std::same_as<short_token>;
  { Grammar::guess_sizes(bytes, bytes) } -> std::same_as<std::uint32_t>;
  { Grammar::tail_bytes } -> std::convertible_to<std::uint32_t>;
};

/// Every token has either literals or a match, which spares the fast path some work.
template <class Grammar>
concept has_one_part = requires { requires Grammar::has_one_part; };

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
