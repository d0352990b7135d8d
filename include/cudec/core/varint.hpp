// Reads one variable-length integer.
#pragma once

#include <cudec/core/byte_reader.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

inline constexpr std::uint32_t max_leb128_bytes = 10;

} // namespace detail

/// Reads one value of at most `max_bytes`, which is 10 or less. Bits above 64 are dropped, as
/// protobuf does. Returns `cause::none`, `truncated` or `invalid_varint`.
[[nodiscard]] CUDEC_HOST_DEVICE constexpr cause read_leb128(
    byte_reader& reader, std::uint64_t& value,
    std::uint32_t max_bytes = detail::max_leb128_bytes) noexcept {
  value = 0;
  CUDEC_DETAIL_NO_UNROLL
  for (std::uint32_t i = 0; i < max_bytes; ++i) {
    std::uint8_t byte = 0;
    if (!reader.read(byte)) return cause::truncated;
    value |= std::uint64_t{byte & 0x7fU} << 7 * i;
    if (byte < 0x80) return cause::none;
  }
  return cause::invalid_varint;
}

} // namespace cudec::inline CUDEC_DETAIL_ABI
