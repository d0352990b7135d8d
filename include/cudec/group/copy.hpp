// Copies by a whole group, 16 bytes per thread, at any alignment. None touches a byte outside its
// ranges, and none begins or ends with a barrier.
#pragma once

#include <cstdint>
#include <cstring>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/group/memory.hpp>
#include <cudec/group/word.hpp>

namespace cudec::detail {

inline constexpr std::uint32_t vector_bytes = 16;

/// The 16 bytes at `from`. Reads the two aligned vectors around them: [from - 15, from + 32).
CUDEC_DETAIL_INLINE words<4> load_unaligned(const std::uint8_t* from) noexcept {
  const std::uint32_t skew = misalignment(from, vector_bytes);
  const words<4> low = load_words<4>(from - skew);
  const words<4> high = load_words<4>(from - skew + vector_bytes);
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

/// The part of a range that is stored as whole, aligned vectors.
struct vector_range {
  /// No more bytes than this are left outside. A range so short goes faster without vectors.
  static constexpr std::uint32_t few_bytes = 128;

  std::uint32_t begin;
  std::uint32_t end;

  /// Leaves at least `head` bytes before it and `tail` bytes after it, 64 at most in all.
  CUDEC_DETAIL_INLINE static vector_range within(const std::uint8_t* to, std::uint32_t count,
                                                 std::uint32_t head, std::uint32_t tail) noexcept {
    if (count <= few_bytes) return {count, count};
    const std::uint32_t begin = head + (0 - misalignment(to, vector_bytes) - head) % vector_bytes;
    return {begin, begin + (count - begin - tail) / vector_bytes * vector_bytes};
  }

  /// Sets `to[i] = load(i)` for each i below `count` that is outside the range.
  template <class Group, class Load>
  // NOLINTNEXTLINE(readability-non-const-parameter): it is written through
  CUDEC_DETAIL_INLINE void fill_outside(Group group, std::uint8_t* to, std::uint32_t count,
                                        Load load) const noexcept {
    // All of a thread's loads go out before it waits for the first.
    constexpr std::uint32_t each = Group::size == 1 ? 1 : (few_bytes - 1) / Group::size + 1;
    const std::uint32_t inside = end - begin;
    const auto place = [&](std::uint32_t i) { return i < begin ? i : i + inside; };
    std::uint32_t first = group.rank();
    do {
      std::uint8_t bytes[each] = {};
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t n = 0, i = first; n < each; ++n, i += Group::size) {
        if (place(i) < count) bytes[n] = load(place(i));
      }
      CUDEC_DETAIL_UNROLL
      for (std::uint32_t n = 0, i = first; n < each; ++n, i += Group::size) {
        if (place(i) < count) to[place(i)] = bytes[n];
      }
    } while (Group::size == 1 && place(++first) < count);
  }
};

/// Copies `count` bytes, fewer than 2^31, between ranges that do not overlap.
template <class Group>
CUDEC_DETAIL_INLINE void copy_bytes(Group group, std::uint8_t* to, const std::uint8_t* from,
                                    std::uint32_t count) noexcept {
#ifndef __CUDA_ARCH__
  if constexpr (Group::size == 1) {
    if (count != 0) std::memcpy(to, from, count); // an empty span may be null
    return;
  }
#endif
  // The margins keep `load_unaligned` inside the source.
  const auto body = vector_range::within(to, count, vector_bytes - 1, vector_bytes);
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
  body.fill_outside(group, to, count, [&](std::uint32_t at) { return from[at]; });
}

/// Fills `count` bytes, fewer than 2^31, by repeating the `period` bytes before `to`.
template <class Group>
CUDEC_DETAIL_INLINE void repeat_bytes(Group group, std::uint8_t* to, std::uint32_t period,
                                      std::uint32_t count) noexcept {
  const std::uint8_t* const pattern = to - period;
  // Vectors are all loaded from the one period that starts at `pattern + 16`, which stays in
  // cache. `load_unaligned` reaches at most 48 bytes past `to` from there, so those come first.
  const auto body = vector_range::within(to, count, 3 * vector_bytes, 0);
  body.fill_outside(group, to, count, [&](std::uint32_t at) { return pattern[at % period]; });
  if (body.begin == body.end) return;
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

} // namespace cudec::detail
