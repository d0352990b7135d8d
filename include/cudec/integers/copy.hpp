// The codec that changes nothing.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/detail/base/scheduling.hpp>
#include <cudec/detail/collective/copy.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {

/// Stored chunks, of any length and alignment.
struct copy {
  static constexpr bool declares_size = true;
  static constexpr bool preserves_size = true;

  template <class Group>
  struct storage {};

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& /*memory*/) const noexcept {
    if (input.size() > output.size()) return failure(cause::output_full);
    detail::copy_span(group, output.data(), input);
    return success(input.size());
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result decoded_size(Group /*group*/, const_byte_span input,
                                          storage<Group>& /*memory*/) const noexcept {
    return success(input.size());
  }

  template <thread_group Group>
  CUDEC_DETAIL_INLINE result encode(Group group, const_byte_span input, byte_span output,
                                    storage<Group>& memory) const noexcept {
    return decode(group, input, output, memory);
  }

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr std::size_t max_encoded_bytes(
      std::size_t bytes) noexcept {
    return bytes;
  }
};

namespace detail {

template <operation Op>
struct scheduler_of<copy, Op> : scheduled_by<single_group<bottleneck::memory>> {};

} // namespace detail
} // namespace cudec::inline CUDEC_DETAIL_ABI
