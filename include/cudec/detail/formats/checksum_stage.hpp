// Any bytes, and then their checksum, which is 32-bit and little-endian.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>
#include <cudec/detail/io/byte_writer.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// `of` sums fewer than 2^31 bytes with any group, and `matches` holds a stated checksum to that.
template <class Sum>
concept checksum = requires(const_byte_span bytes, typename Sum::template storage<thread>& memory,
                            std::uint32_t word) {
  { Sum::of(thread{}, bytes, memory) } -> std::same_as<std::uint32_t>;
  { Sum::matches(word, word) } -> std::same_as<bool>;
};

inline constexpr std::uint32_t checksum_bytes = 4;

/// The stage without its copy. Decoding only verifies, and encoding appends to bytes that are
/// already in the output.
template <checksum Sum>
struct checksum_in_place {
  static constexpr bool declares_size = true;

  template <class Group>
  using storage = typename Sum::template storage<Group>;

  bool verifies;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return saturating_add(bytes, checksum_bytes);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span /*output*/,
                                    storage<Group>& memory) const noexcept {
    const result size = decoded_size(group, input, memory);
    if (size.status != status::ok || !verifies) return size;
    std::uint32_t stated = 0;
    static_cast<void>(byte_reader{input.last(checksum_bytes)}.read(stated));
    return Sum::matches(stated, Sum::of(group, input.first(size.bytes), memory))
               ? size
               : failure(cause::checksum_mismatch);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    if (input.size() < checksum_bytes) return failure(cause::truncated);
    const std::size_t size = input.size() - checksum_bytes;
    return size > max_decoded_bytes ? failure(cause::size_limit) : success(size);
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    if (input.size() > max_decoded_bytes) return failure(cause::size_limit);
    byte_writer out{output, input.size()};
    out.put(group, Sum::of(group, input, memory), checksum_bytes);
    return out.outcome();
  }
};

template <checksum Sum>
struct checksum_engine : checksum_in_place<Sum> {
  using sum = Sum;
  using in_place = checksum_in_place<Sum>;

  template <class Group>
  using storage = typename Sum::template storage<Group>;

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    const result size = in_place::decode(group, input, output, memory);
    if (size.bytes > output.size()) return failure(cause::output_full);
    copy_span(group, output.data(), input.first(size.bytes));
    return size;
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    const result size = in_place::encode(group, input, output, memory);
    if (size.status == status::ok) copy_span(group, output.data(), input);
    return size;
  }
};

template <class Sum, operation Op>
struct scheduler_of<checksum_in_place<Sum>, Op> : scheduled_by<single_group<bottleneck::memory>> {};

template <class Sum, operation Op>
struct scheduler_of<checksum_engine<Sum>, Op> : scheduled_by<single_group<bottleneck::memory>> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
