// The parallel part of a block's sequences: from records to lengths and offsets.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/formats/zstd/codes.hpp>
#include <cudec/detail/formats/zstd/headers.hpp>
#include <cudec/detail/formats/zstd/repeats.hpp>
#include <cudec/detail/formats/zstd/sequences.hpp>
#include <cudec/detail/io/bit_reader.hpp>
#include <cudec/detail/lz/list.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd {

/// The sequences of a valid stream that are yet to be expanded.
struct noted_sequences {
  const std::uint8_t* records;
  std::uintptr_t words; ///< The stream's address, rounded down. A header precedes it.
  std::uint32_t count;
  std::uint32_t top;         ///< The next sequence's bits lie below this one of the words.
  std::uint32_t whole_words; ///< Those that the stream fills to their end.
  std::uint32_t last_word;   ///< The rest of the stream.

  CUDEC_DETAIL_INLINE static noted_sequences of(const std::uint8_t* records, std::uint32_t count,
                                                section stream, std::uint32_t bits_left) noexcept {
    const std::uint32_t skew = misalignment(stream.data, 4);
    const std::uint32_t end = skew + stream.size;
    const std::uintptr_t words = address_of(stream.data) - skew;
    std::uint32_t last_word = 0;
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t at = end; at % 4 != 0; --at) {
      last_word = last_word << 8 | *byte_at<false>(words + at - 1);
    }
    return {records, words, count, 8 * skew + bits_left, end / 4, last_word};
  }

  /// The 64 bits from `at` up. Those outside the stream are junk.
  template <bool Global>
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t bits_at(std::uint32_t at) const noexcept {
    const auto whole = static_cast<std::int32_t>(whole_words - at / 32);
    const std::uint8_t* const from = byte_at<Global>(words + std::uintptr_t{at / 32} * 4);
    std::uint32_t word[3];
    CUDEC_DETAIL_UNROLL
    for (std::int32_t i = 0; i < 3; ++i) {
      word[i] = i < whole ? load_words<1>(from + std::ptrdiff_t{4} * i).at[0] : last_word;
    }
    return std::uint64_t{funnel_shift(word[1], word[2], at)} << 32 |
           funnel_shift(word[0], word[1], at);
  }
};

template <class Group>
struct expand_storage {
  scan_storage<Group> sums;
  repeats_storage<Group> offsets;
};

/// Expands the next few sequences for each thread, and returns how many the group got. The caller
/// has a barrier after each call that returns any. `stored` and `carried` are shared by the group.
template <bool Global, class Group>
CUDEC_DETAIL_INLINE std::uint32_t expand(Group group, noted_sequences& stored, repeats& carried,
                                         const code_table& codes, lz::listed_sequences& own,
                                         expand_storage<Group>& memory) noexcept {
  constexpr std::uint32_t each = lz::listed_per_thread;
  constexpr std::uint32_t most = each * Group::size;
  static_assert(record::per_step % each == 0 && most < repeats::spacing);
  const noted_sequences noted = stored;
  if (noted.count == 0) return 0;

  const std::uint32_t first = each * group.rank();
  const std::uint8_t* const from =
      byte_at<Global>(address_of(noted.records) + first * sizeof(record));
  words<each> records{record::padding, record::padding, record::padding, record::padding};
  if (first < noted.count) records = load_words<each>(from);
  if (Group::size > 1 && first + most < noted.count) prefetch(from + most * sizeof(record));

  std::uint32_t own_bits = 0;
  CUDEC_DETAIL_UNROLL
  for (const std::uint32_t packed : records.at) own_bits += record{packed}.bits();
  const auto bits = scan(group, own_bits, memory.sums);
  std::uint32_t top = noted.top - bits.before;
  if (Group::size > 1 && first + most < noted.count && top > bits.total + 32) {
    prefetch(byte_at<Global>(noted.words + (top - bits.total) / 8));
  }

  // From the top, a sequence has the offset's extra bits, the match's, then the literals'.
  code_meaning literals[each];
  code_meaning matches[each];
  std::uint64_t extras[each];
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < each; ++i) {
    const record one{records.at[i]};
    literals[i] = codes.of(literal_length, one.code(literal_length));
    matches[i] = codes.of(match_length, one.code(match_length));
    extras[i] = noted.bits_at<Global>(top - one.code(offset_code) - matches[i].extra_bits() -
                                      literals[i].extra_bits());
    top -= one.bits();
  }

  repeats offsets = repeats::placeholders();
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < each; ++i) {
    const auto take = [&](std::uint32_t count) {
      const std::uint32_t value = static_cast<std::uint32_t>(extras[i]) & low_bits(count);
      extras[i] >>= count;
      return value;
    };
    const std::uint32_t offset_bits = record{records.at[i]}.code(offset_code);
    own.literals.at[i] = literals[i].baseline() + take(literals[i].extra_bits());
    own.matches.at[i] = matches[i].baseline() + take(matches[i].extra_bits());
    own.offsets.at[i] =
        offsets.apply(1U << offset_bits | take(offset_bits), own.literals.at[i] != 0);
  }

  repeats after = carried;
  const repeats before = scan_repeats(group, offsets, after, memory.offsets);
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t& offset : own.offsets.at) offset = before.fill_in(offset);

  const std::uint32_t count = min(noted.count, most);
  group.sync();
  if (group.rank() == 0) {
    carried = after;
    stored.records += count * sizeof(record);
    stored.count -= count;
    stored.top -= bits.total;
  }
  return count;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::zstd
