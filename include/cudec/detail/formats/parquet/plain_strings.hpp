// Parquet's PLAIN strings, each of which follows its 32-bit length.
//
// A string can only be found from the one before it. So each thread guesses where one begins in its
// own segment, and walks from there. It then walks again from where its neighbours really end,
// until no thread's start changes. Each round sets at least one more thread right.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/collective/scan.hpp>
#include <cudec/detail/values/pack.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet {

/// The strings whose lengths begin in one part of an input of under 2^31 bytes.
struct string_segment {
  static constexpr std::uint32_t bytes = 128;
  static constexpr std::uint32_t nowhere = UINT32_MAX;

  struct walked {
    std::uint32_t count = 0;
    std::uint32_t exit = 0; ///< The end of the last string, or 0.
    bool is_cut = false;    ///< The input does not hold the string after those.
  };

  const_byte_span input;
  std::uint32_t begin;

  /// The end of the string at `at`, or `nowhere` if the input does not hold it.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t after(std::uint32_t at) const noexcept {
    const std::uint64_t end = std::uint64_t{at} + 4 + load_window<1>(input, at).words[0];
    return end <= input.size() ? static_cast<std::uint32_t>(end) : nowhere;
  }

  /// The last place that looks like the start of a short string, or `nowhere`.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint32_t guess() const noexcept {
    const auto size = static_cast<std::uint32_t>(input.size());
    std::uint32_t at = min(begin + bytes, size);
    std::uint32_t length = load_window<1>(input, at).words[0];
    CUDEC_DETAIL_NO_UNROLL
    while (at > begin) {
      length = length << 8 | input[--at];
      if (length >= 1 << 12) continue;
      const std::uint32_t next = after(at);
      if (next == size || (next != nowhere && after(next) != nowhere)) return at;
    }
    return nowhere;
  }

  /// Calls `visit(number, first byte, length)` for each string from the one at `at` on.
  template <class Visit>
  [[nodiscard]] CUDEC_DETAIL_INLINE walked walk(std::uint32_t at, Visit visit) const noexcept {
    walked done;
    CUDEC_DETAIL_NO_UNROLL
    for (; at < begin + bytes; at = done.exit) {
      const std::uint32_t next = after(at);
      if (next == nowhere) return {done.count, done.exit, true};
      visit(done.count++, at + 4, next - at - 4);
      done.exit = next;
    }
    return done;
  }
};

/// Some thread calls `use(index, first byte, length)` for each of the first `count` strings. After
/// a fault it may have had wrong ones, but all lie in the input.
template <class Group, class Use>
CUDEC_DETAIL_INLINE cause walk_strings(Group group, const_byte_span input, std::uint32_t count,
                                       scan_storage<Group>& memory, Use use) noexcept {
  constexpr std::uint32_t tile_bytes = Group::size * string_segment::bytes;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t done = 0, tile = 0; done < count;) {
    prefetch_range(group, input, std::size_t{tile} + tile_bytes, tile_bytes);
    const string_segment own{input, tile + group.rank() * string_segment::bytes};
    const std::uint32_t guessed = group.rank() == 0 ? tile : own.guess();
    std::uint32_t entry = guessed;
    string_segment::walked found;
    CUDEC_DETAIL_NO_UNROLL
    for (bool has_moved = true; any_of(group, has_moved);) {
      if (has_moved) found = own.walk(entry, [](auto... /*string*/) {});
      const auto exits = scan_highest(group, found.exit, memory);
      const std::uint32_t next = exits.before >= own.begin ? exits.before : guessed;
      has_moved = next != entry;
      entry = next;
      tile = exits.total;
    }
    const auto counts = scan(group, found.count, memory);
    const std::uint32_t first = done + counts.before;
    found = own.walk(entry, [&](std::uint32_t number, std::uint32_t at, std::uint32_t length) {
      if (first + number < count) use(first + number, at, length);
    });
    if (any_of(group, found.is_cut && first + found.count < count)) return cause::truncated;
    done += counts.total;
  }
  return cause::none;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::parquet
