// Variable-length integers, as protobuf, Parquet and WebAssembly store them.
#pragma once

#include <cudec/core/config.hpp>
#include <cudec/detail/values/engine.hpp>
#include <cudec/detail/values/pack.hpp>
#include <cudec/detail/values/varints.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI {
namespace detail {

struct leb128_layout {
  static constexpr std::uint32_t last_flag = 0;
  static constexpr std::uint32_t unit = 1;
};

} // namespace detail

/// Unsigned LEB128: seven bits per byte, lowest first, and the top bit set on all but a value's
/// last byte. A signed `T` is stored by its bits, so put `zigzag` before it.
template <class T>
struct leb128 {
  using integer_type = typename detail::checked_integer<T>::type;

  [[nodiscard]] CUDEC_HOST_DEVICE static constexpr auto engine() noexcept {
    return detail::engine_for(detail::varints<integer_type, detail::leb128_layout>{});
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI
