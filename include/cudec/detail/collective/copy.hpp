// Copies by a whole group, up to 16 bytes per thread, at any alignment. None touches a byte outside
// its ranges, and none begins or ends with a barrier unless it says so.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/detail/arch/memory.hpp>
#include <cudec/detail/arch/word.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

inline constexpr std::uint32_t vector_bytes = 16;

/// The 16 bytes that begin `skew` bytes into `low`, and go on into `high`. `skew` is below 16.
CUDEC_DETAIL_INLINE words<4> shift_vectors(words<4> low, words<4> high,
                                           std::uint32_t skew) noexcept {
  std::uint32_t w[8] = {low.at[0],  low.at[1],  low.at[2],  low.at[3],
                        high.at[0], high.at[1], high.at[2], high.at[3]};
  // Selects, because indexing by `skew` would move `w` out of registers.
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < 6; ++i) w[i] = (skew & 8) != 0 ? w[i + 2] : w[i];
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < 5; ++i) w[i] = (skew & 4) != 0 ? w[i + 1] : w[i];
  words<4> bytes{};
  CUDEC_DETAIL_UNROLL
  for (std::uint32_t i = 0; i < 4; ++i) bytes.at[i] = funnel_shift(w[i], w[i + 1], skew % 4 * 8);
  return bytes;
}

/// The 16 bytes at `from`. Reads the two aligned vectors around them: [from - 15, from + 32).
CUDEC_DETAIL_INLINE words<4> load_unaligned(const std::uint8_t* from) noexcept {
  const std::uint32_t skew = misalignment(from, vector_bytes);
  return shift_vectors(load_words<4>(from - skew), load_words<4>(from - skew + vector_bytes), skew);
}

/// The words that begin `offset` bytes into `input`, with zeros for any bytes outside it. It is
/// fast if they are aligned and inside.
template <std::size_t Count>
CUDEC_DETAIL_INLINE words<Count> load_padded(const_byte_span input, std::int64_t offset) noexcept {
  const auto first = static_cast<std::size_t>(offset);
  const bool inside = offset >= 0 && first + 4 * Count <= input.size();
  if (inside && (address_of(input.data()) + first) % (4 * Count) == 0) {
    return load_words<Count>(input.data() + first);
  }
  words<Count> loaded{};
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t byte = 0; byte < 4; ++byte) {
    CUDEC_DETAIL_UNROLL
    for (std::size_t word = 0; word < Count; ++word) {
      const std::size_t at = first + 4 * word + byte;
      if (at < input.size()) loaded.at[word] |= std::uint32_t{input[at]} << 8 * byte;
    }
  }
  return loaded;
}

/// A range of no more bytes than this goes faster without vectors.
inline constexpr std::uint32_t few_bytes = 128;

/// Asks for the `count` bytes at `from`, at most `Most`. Returns a function that stores them at a
/// pointer, so that other loads can go out before the wait for them.
template <std::uint32_t Most, class Group>
CUDEC_DETAIL_INLINE auto load_few(Group group, const std::uint8_t* from,
                                  std::uint32_t count) noexcept {
  if constexpr (Group::size == 1) { // it has too few registers to hold them
    return [=](std::uint8_t* to) {
      for (std::uint32_t i = 0; i < count; ++i) to[i] = from[i];
    };
  } else {
    constexpr std::uint32_t rows = (Most - 1) / Group::size + 1;
    const std::uint32_t rank = group.rank();
    std::uint32_t bytes[rows] = {};
    CUDEC_DETAIL_UNROLL
    for (std::uint32_t row = 0, at = 0; row < rows; ++row, at += Group::size) {
      if (rank + at < count) bytes[row] = (from + rank)[at];
    }
    return [=](std::uint8_t* to) {
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t row = 0, at = 0; row < rows; ++row, at += Group::size) {
        if (rank + at < count) (to + rank)[at] = static_cast<std::uint8_t>(bytes[row]);
      }
    };
  }
}

/// The part of a range that is stored as whole, aligned vectors.
struct vector_range {
  std::uint32_t begin;
  std::uint32_t end;

  /// For a range of over `few_bytes`. Leaves `head` bytes before it and `tail` after it, 64 at most
  /// in all, and up to 15 more on each side.
  CUDEC_DETAIL_INLINE static vector_range within(const std::uint8_t* to, std::uint32_t count,
                                                 std::uint32_t head, std::uint32_t tail) noexcept {
    const std::uint32_t begin = head + (0 - misalignment(to, vector_bytes) - head) % vector_bytes;
    return {begin, begin + (count - begin - tail) / vector_bytes * vector_bytes};
  }
};

/// Copies `count` bytes, fewer than 2^31, between ranges that do not overlap.
template <class Group>
CUDEC_DETAIL_INLINE void copy_bytes(Group group, std::uint8_t* to, const std::uint8_t* from,
                                    std::uint32_t count) noexcept {
#ifndef CUDEC_DETAIL_ON_GPU
  if constexpr (Group::size == 1) {
    if (count != 0) __builtin_memcpy(to, from, count); // an empty span may be null
    return;
  }
#endif
  if (count <= Group::size) return load_few<Group::size>(group, from, count)(to);
  if (count <= few_bytes) return load_few<few_bytes>(group, from, count)(to);

  // The margins keep `load_unaligned` inside the source.
  const auto body = vector_range::within(to, count, vector_bytes - 1, vector_bytes);
  const auto store_head = load_few<2 * vector_bytes>(group, from, body.begin);
  const auto store_tail = load_few<2 * vector_bytes>(group, from + body.end, count - body.end);
  constexpr std::uint32_t stride = Group::size * vector_bytes;
  std::uint32_t i = body.begin + group.rank() * vector_bytes;
  CUDEC_DETAIL_NO_UNROLL
  for (; i + stride < body.end; i += 2 * stride) { // two loads in flight saturate the memory
    const words<4> first = load_unaligned(from + i);
    const words<4> second = load_unaligned(from + i + stride);
    store_words(to + i, first);
    store_words(to + i + stride, second);
  }
  if (i < body.end) store_words(to + i, load_unaligned(from + i));
  store_head(to);
  store_tail(to + body.end);
}

/// Sets `count` bytes, fewer than 2^31, to `value`.
template <class Group>
CUDEC_DETAIL_INLINE void fill_bytes(Group group, std::uint8_t* to, std::uint8_t value,
                                    std::uint32_t count) noexcept {
  const auto body = count > few_bytes ? vector_range::within(to, count, 0, 0) : vector_range{0, 0};
  const std::uint32_t word = value * 0x0101'0101U;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank(); i < count - (body.end - body.begin); i += Group::size) {
    to[i < body.begin ? i : i + (body.end - body.begin)] = value;
  }
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = body.begin + group.rank() * vector_bytes; i < body.end;
       i += Group::size * vector_bytes) {
    store_words(to + i, words<4>{word, word, word, word});
  }
}

/// Starts to copy `count` bytes, a multiple of 16, to a group's storage, where `to` is aligned to
/// 16. They have arrived after `finish_copies`.
template <class Group>
CUDEC_DETAIL_INLINE void start_copy(Group group, std::uint8_t* to, const std::uint8_t* from,
                                    std::uint32_t count) noexcept {
  if (misalignment(from, vector_bytes) != 0) return copy_bytes(group, to, from, count);
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = group.rank() * vector_bytes; i < count; i += Group::size * vector_bytes) {
    start_vector_copy(to + i, from + i);
  }
}

/// Ends with the group's barrier.
template <class Group>
CUDEC_DETAIL_INLINE void finish_copies(Group group) noexcept {
  await_copies();
  group.sync();
}

/// Asks for the bytes of `input` from `begin` up to `begin + count`, as far as it has them, a cache
/// line per thread.
template <class Group>
CUDEC_DETAIL_INLINE void prefetch_range(Group group, const_byte_span input, std::size_t begin,
                                        std::uint32_t count) noexcept {
  if constexpr (Group::size > 1) {
    const std::uint32_t at = group.rank() * line_bytes;
    if (at < count && begin + at < input.size()) prefetch(input.data() + begin + at);
  }
}

/// Fills `count` bytes, fewer than 2^31, by repeating the `period` bytes before `to`.
template <class Group>
CUDEC_DETAIL_INLINE void repeat_bytes(Group group, std::uint8_t* to, std::uint32_t period,
                                      std::uint32_t count) noexcept {
  const std::uint8_t* const pattern = to - period;
  // If the period is a power of two that divides the group, all of a thread's bytes are equal.
  constexpr std::uint32_t largest_divisor = Group::size & (0 - Group::size);
  constexpr std::uint32_t most_rows = 32; // beyond which vectors are faster
  if (period <= largest_divisor && (period & (period - 1)) == 0 &&
      count <= most_rows * Group::size) {
    const std::uint8_t byte = pattern[group.rank() & (period - 1)];
    for (std::uint32_t i = group.rank(); i < count; i += Group::size) to[i] = byte;
    return;
  }

  const auto fill = [&](std::uint32_t begin, std::uint32_t end) {
    CUDEC_DETAIL_NO_UNROLL
    for (std::uint32_t i = begin + group.rank(); i < end; i += Group::size) {
      to[i] = pattern[i % period];
    }
  };
  if (count <= few_bytes) return fill(0, count);

  // Vectors are all loaded from the one period that starts at `pattern + 16`, which stays in
  // cache. `load_unaligned` reaches at most 48 bytes past `to` from there, so those come first.
  const auto body = vector_range::within(to, count, 3 * vector_bytes, 0);
  fill(0, body.begin);
  fill(body.end, count);
  group.sync();

  constexpr std::uint32_t stride = Group::size * vector_bytes;
  const std::uint32_t step = stride % period;
  std::uint32_t i = body.begin + group.rank() * vector_bytes;
  std::uint32_t phase = (i - vector_bytes) % period;
  words<4> bytes = load_unaligned(pattern + vector_bytes + phase);
  CUDEC_DETAIL_NO_UNROLL
  for (; i < body.end; i += stride) {
    store_words(to + i, bytes);
    if (step == 0) continue; // runs of 1, 2, 4 or 8 bytes need no further load
    phase += step;
    if (phase >= period) phase -= period;
    bytes = load_unaligned(pattern + vector_bytes + phase);
  }
}

/// `copy_bytes` of any size.
template <class Group>
CUDEC_DETAIL_INLINE void copy_span(Group group, std::uint8_t* to, const_byte_span from) noexcept {
  constexpr std::size_t step = std::size_t{1} << 30;
  for (std::size_t at = 0; at < from.size(); at += step) {
    copy_bytes(group, to + at, from.data() + at,
               static_cast<std::uint32_t>(min(step, from.size() - at)));
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
