// Variable-length integers, as protobuf, Parquet and WebAssembly store them.
#pragma once

#include <cstdint>
#include <cudec/core/config.hpp>
#include <cudec/values/engine.hpp>
#include <cudec/values/varints.hpp>

namespace cudec {
namespace detail {

struct leb128_layout {
  static constexpr std::uint32_t last_flag = 0;
  static constexpr std::uint32_t unit = 1;
};

} // namespace detail

/// Unsigned LEB128: seven bits per byte, lowest first, and the top bit set on all but a value's
/// last byte. A signed `T` is stored by its bits, so put `zigzag` before it.
template <detail::integer T>
struct leb128 {
  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_for(detail::varints<T, detail::leb128_layout>{});
  }
};

} // namespace cudec
