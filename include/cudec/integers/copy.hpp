// The codec that changes nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/core/encoder.hpp>
#include <cudec/core/result.hpp>
#include <cudec/group/copy.hpp>

namespace cudec {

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
    constexpr std::size_t step = std::size_t{1} << 30;
    for (std::size_t at = 0; at < input.size(); at += step) {
      const auto count = static_cast<std::uint32_t>(detail::min(step, input.size() - at));
      detail::copy_bytes(group, output.data() + at, input.data() + at, count);
    }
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

} // namespace cudec
