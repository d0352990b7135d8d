// Two codecs in a row that cannot fuse. The data between them lies in scratch, or in the output if
// the first decodes in place.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/base/search.hpp>
#include <cudec/detail/chains/stage.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// A chain's result, if a stage has failed in `room` bytes of the `needed`.
CUDEC_DETAIL_INLINE result failure_in_room(std::size_t room, std::size_t needed,
                                           result stage) noexcept {
  const bool is_cramped = stage.cause == cause::output_full && room < needed;
  return is_cramped ? failure(cause::scratch_too_small) : stage;
}

/// `First` comes first in encoding.
template <class First, class Second>
struct buffered {
  static constexpr bool preserves_size =
      detail::preserves_size<First> && detail::preserves_size<Second>;
  static constexpr bool declares_size =
      detail::preserves_size<First> && detail::declares_size<Second>;
  static constexpr bool reads_empty_input = true;
  static constexpr bool decodes = decoder<First> && decoder<Second>;
  static constexpr bool needs_scratch =
      !works_in_place<First> || decodes_in_scratch<First> || decodes_in_scratch<Second>;
  static constexpr bool sizes_directly = detail::preserves_size<First> && !sizes_in_scratch<Second>;

  template <class Group>
  using storage = pair_storage<First, Second, Group>;

  template <class Group>
  using encode_storage = encode_pair_storage<First, Second, Group>;

  First first;
  Second second;

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) const noexcept
    requires has_bound<Second>
  {
    return cudec::max_encoded_bytes(second, between(bytes));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t scratch_bytes(
      std::size_t capacity) const noexcept
    requires needs_scratch
  {
    const std::size_t own = works_in_place<First> ? 0 : padded(between(capacity));
    return saturating_add(
        own, max(decode_scratch(first, capacity), decode_scratch(second, between(capacity))));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept {
    return saturating_add(padded(between(bytes)), max(encode_scratch(first, bytes),
                                                      encode_scratch(second, between(bytes))));
  }

  template <thread_group Group>
    requires decodes
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch = {}) const noexcept {
    const auto finish = [&](const_byte_span middle, byte_span rest) {
      return decode_stage(first, group, middle, output, memory.first, rest);
    };
    if constexpr (works_in_place<First>) {
      const result middle = decode_stage(second, group, input, output, memory.second, scratch);
      return middle.status == status::ok ? finish(output.first(middle.bytes), scratch) : middle;
    } else {
      return through_scratch(group, input, output.size(), memory, scratch, finish);
    }
  }

  template <thread_group Group>
    requires decodes && sizes_directly
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory) const noexcept {
    return size_stage(second, group, input, memory.second, {});
  }

  template <thread_group Group>
    requires decodes && (!sizes_directly)
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory,
                                          byte_span scratch) const noexcept {
    if constexpr (detail::preserves_size<First>) {
      return size_stage(second, group, input, memory.second, scratch);
    } else {
      return through_scratch(group, input, max_values, memory, scratch,
                             [&](const_byte_span middle, byte_span rest) {
                               return size_stage(first, group, middle, memory.first, rest);
                             });
    }
  }

  template <thread_group Group>
    requires encoder<First> && encoder<Second>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch) const noexcept {
    if (scratch.size() < encode_scratch_bytes(input.size())) {
      return failure(cause::scratch_too_small);
    }
    const std::size_t room = between(input.size());
    const byte_span rest = scratch.subspan(padded(room));
    const result middle =
        encode_stage(first, group, input, scratch.first(room), memory.first, rest);
    if (middle.status != status::ok) return middle;
    return encode_stage(second, group, scratch.first(middle.bytes), output, memory.second, rest);
  }

  /// The most that lies between the two for `bytes` decoded bytes.
  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t between(
      std::size_t bytes) const noexcept {
    if constexpr (detail::preserves_size<First>) {
      return bytes;
    } else {
      return cudec::max_encoded_bytes(first, bytes);
    }
  }

  /// What the second may write, given so much scratch. Less scratch than the capacity calls for is
  /// no error until the data needs more.
  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t room_to_decode(
      std::size_t capacity, std::size_t scratch) const noexcept {
    return between(largest_where(
        capacity, [&](std::size_t bytes) { return scratch_bytes(bytes) <= scratch; }));
  }

 private:
  /// So that what follows is as well aligned as the scratch.
  CUDEC_DETAIL_INLINE static constexpr std::size_t padded(std::size_t bytes) noexcept {
    return round_up(bytes, vector_bytes);
  }

  /// Decodes the second into scratch, and returns `finish(its output, the rest of the scratch)`.
  template <class Group, class Finish>
  CUDEC_DETAIL_INLINE result through_scratch(Group group, const_byte_span input,
                                             std::size_t capacity, storage<Group>& memory,
                                             byte_span scratch, Finish finish) const noexcept {
    if (scratch.size() < scratch_bytes(0)) return failure(cause::scratch_too_small);
    const std::size_t room = room_to_decode(capacity, scratch.size());
    const byte_span rest = scratch.subspan(padded(room));
    const result middle =
        decode_stage(second, group, input, scratch.first(room), memory.second, rest);
    return middle.status == status::ok ? finish(scratch.first(middle.bytes), rest)
                                       : failure_in_room(room, between(capacity), middle);
  }
};

template <class First, class Second>
inline constexpr bool is_opaque<buffered<First, Second>> = is_opaque<First> || is_opaque<Second>;

/// Where neither stage has a scheduler of its own, one group does best, because it finds what lies
/// between them in the cache. A size query is staged only if it is the second's alone, or must be.
template <class First, class Second, operation Op>
  requires(Op == operation::size
               ? buffered<First, Second>::sizes_directly || is_opaque<buffered<First, Second>>
               : declares_scheduler<First, Op> || declares_scheduler<Second, Op>)
struct scheduler_of<buffered<First, Second>, Op> : scheduled_by<staged> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
