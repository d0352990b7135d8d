// A codec and then a checksum stage. The codec reads and writes its stream where that lies.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/codec.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/chains/stage.hpp>
#include <cudec/detail/formats/checksum_stage.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class First, class Sum>
struct sealed {
  static constexpr bool declares_size = detail::declares_size<First>;
  static constexpr bool reads_empty_input = true;

  template <class Group>
  using storage = pair_storage<First, checksum_in_place<Sum>, Group>;

  template <class Group>
  using encode_storage = encode_pair_storage<First, checksum_in_place<Sum>, Group>;

  First first;
  checksum_in_place<Sum> second;

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) const noexcept
    requires has_bound<First>
  {
    return second.max_encoded_bytes(cudec::max_encoded_bytes(first, bytes));
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t scratch_bytes(
      std::size_t capacity) const noexcept
    requires decodes_in_scratch<First>
  {
    return decode_scratch(first, capacity);
  }

  [[nodiscard]] CUDEC_DETAIL_INLINE constexpr std::size_t encode_scratch_bytes(
      std::size_t bytes) const noexcept
    requires encodes_in_scratch<First>
  {
    return encode_scratch(first, bytes);
  }

  template <thread_group Group>
    requires decoder<First>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory, byte_span scratch = {}) const noexcept {
    const result size = decode_stage(second, group, input, {}, memory.second, {});
    if (size.status != status::ok) return size;
    return decode_stage(first, group, input.first(size.bytes), output, memory.first, scratch);
  }

  template <thread_group Group, std::same_as<byte_span>... Scratch>
    requires decoder<First> && (sizeof...(Scratch) == (sizes_in_scratch<First> ? 1 : 0))
  CUDEC_DETAIL_INLINE result decoded_size(Group group, const_byte_span input,
                                          storage<Group>& memory,
                                          Scratch... scratch) const noexcept {
    const result size = size_stage(second, group, input, memory.second, {});
    if (size.status != status::ok) return size;
    return size_stage(first, group, input.first(size.bytes), memory.first, byte_span{scratch...});
  }

  template <thread_group Group>
    requires encoder<First>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    encode_storage<Group>& memory,
                                    byte_span scratch = {}) const noexcept {
    const result size = encode_stage(first, group, input, output, memory.first, scratch);
    if (size.status != status::ok) return size;
    return encode_stage(second, group, output.first(size.bytes), output, memory.second, {});
  }
};

template <class First, class Sum, operation Op>
  requires declares_scheduler<First, Op>
struct scheduler_of<sealed<First, Sum>, Op> : scheduled_by<checked> {};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
