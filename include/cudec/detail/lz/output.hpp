// The output of an LZ77 stream: which sequences may extend it, and the plain way to write one.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/lz/grammar.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz {

/// Each thread of a group holds an equal copy.
struct output {
  std::uint8_t* data;
  std::uint32_t capacity;
  const_byte_span dictionary;
  std::uint32_t size = 0;

  CUDEC_DETAIL_INLINE static output into(byte_span bytes, const_byte_span history) noexcept {
    const auto room = detail::min<std::size_t>(bytes.size(), max_decoded_bytes);
    return {bytes.data(), static_cast<std::uint32_t>(room), history};
  }

  /// For when only the size is wanted.
  CUDEC_DETAIL_INLINE static output nowhere(const_byte_span history) noexcept {
    return {nullptr, max_decoded_bytes, history};
  }

  /// The rule that `next` would break, if any.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause check(const sequence& next) const noexcept {
    const std::uint64_t match_at = size + next.literals.size();
    if (next.match != 0) {
      if (next.offset == 0) return cause::zero_offset;
      if (next.offset > match_at + dictionary.size()) return cause::offset_before_start;
    }
    return check_room(next.literals.size() + next.match);
  }

  /// The rule that `count` more bytes would break, if any.
  [[nodiscard]] CUDEC_DETAIL_INLINE cause check_room(std::uint64_t count) const noexcept {
    if (size + count > max_decoded_bytes) return cause::size_limit;
    return size + count > capacity ? cause::output_full : cause::none;
  }

  /// The same output, with room for at most `count` more bytes.
  [[nodiscard]] CUDEC_DETAIL_INLINE output limited_to(std::uint32_t count) const noexcept {
    return {data, detail::min(capacity, size + count), dictionary, size};
  }

  /// Whether a match at `at` lies in the dictionary. One that runs on into the output does not.
  [[nodiscard]] CUDEC_DETAIL_INLINE bool is_in_dictionary(std::uint32_t at, std::uint32_t offset,
                                                          std::uint32_t match) const noexcept {
    return offset > at && offset - at <= dictionary.size() && offset - at >= match;
  }

  /// From an address before the output to the dictionary's byte that stands for it, modulo 2^64.
  [[nodiscard]] CUDEC_DETAIL_INLINE std::uintptr_t dictionary_shift() const noexcept {
    return address_of(dictionary.data()) + dictionary.size() - address_of(data);
  }

  /// Writes a sequence that passed `check`, with the whole group. What precedes it must be visible.
  template <class Group>
  CUDEC_DETAIL_INLINE void write(Group group, const sequence& next) const noexcept {
    auto at = static_cast<std::uint32_t>(size + next.literals.size());
    copy_bytes(group, data + size, next.literals.data(), at - size);

    std::uint32_t left = next.match;
    // The first test follows from `check`, but removes this code from formats with no dictionary.
    if (!dictionary.empty() && left != 0 && next.offset > at) {
      const std::uint32_t back = next.offset - at;
      const std::uint32_t count = detail::min(back, left);
      copy_bytes(group, data + at, dictionary.last(back).data(), count);
      at += count;
      left -= count;
    }
    if (left == 0) return;

    group.sync();
    if (next.offset >= left) {
      copy_bytes(group, data + at, data + at - next.offset, left);
    } else {
      repeat_bytes(group, data + at, next.offset, left);
    }
  }
};

/// An output of any size, for a format whose matches are near. What the engine sees of it moves on
/// as it fills.
struct long_output : output {
  /// Fewer bytes than this may be written between two calls of `slide`, and no match reaches as
  /// far.
  static constexpr std::uint32_t step = 1U << 29;

  std::uint8_t* origin = nullptr;
  std::uint32_t steps = 0;      ///< That lie before `data`.
  std::uint32_t steps_left = 0; ///< That lie past the `capacity`.

  CUDEC_DETAIL_INLINE static long_output into(byte_span bytes, const_byte_span history) noexcept {
    const auto hidden = static_cast<std::uint32_t>(
        min<std::size_t>(max<std::size_t>(bytes.size() / step, 3) - 3, UINT32_MAX));
    return {output::into(bytes.first(bytes.size() - std::size_t{hidden} * step), history),
            bytes.data(), 0, hidden};
  }

  CUDEC_DETAIL_INLINE static long_output nowhere(const_byte_span history) noexcept {
    return {output::nowhere(history)};
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE std::uint64_t total() const noexcept {
    return std::uint64_t{steps} * step + size;
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE const_byte_span written() const noexcept {
    return {origin, total()};
  }

  template <bool Write>
  CUDEC_DETAIL_INLINE void slide() noexcept {
    if (size >= 2 * step) {
      size -= step;
      ++steps;
      if (Write && steps_left == 0) capacity -= step;
      steps_left -= min(steps_left, 1U);
    }
    // The compiler would lose the address space of a pointer that moves in a loop.
    if constexpr (Write) data = origin + std::size_t{steps} * step;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::lz
