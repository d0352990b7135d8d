// Variable-length integers, as protobuf, Parquet and WebAssembly store them.
#pragma once

#include <cstdint>
#include <cudec/core/byte_reader.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>
#include <cudec/values/engine.hpp>
#include <cudec/values/varints.hpp>

namespace cudec {
namespace detail {

struct leb128_layout {
  static constexpr std::uint32_t last_flag = 0;
  static constexpr std::uint32_t unit = 1;
};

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

/// Unsigned LEB128: seven bits per byte, lowest first, and the top bit set on all but a value's
/// last byte. A signed `T` is stored by its bits, so put `zigzag` before it.
template <detail::integer T>
struct leb128 {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_for(detail::varints<T, detail::leb128_layout>{});
  }
};

} // namespace cudec
