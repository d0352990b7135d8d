// Short errors for common mistakes, where a failed overload would fill a screen.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/config.hpp>
#include <cudec/core/result.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<cuda::std::span<T, Extent>> = true;

template <class T>
concept output_span = is_span<T> && !std::is_const_v<typename T::element_type>;

template <class Output, class Result>
CUDEC_HOST_DEVICE constexpr Result refuse_const_output() noexcept {
  static_assert(sizeof(Output) == 0, "an output must not be const");
  return {};
}

template <class Input, class Output = byte_span>
CUDEC_HOST_DEVICE constexpr result refuse_spans() noexcept {
  if constexpr (is_span<Input> && is_span<Output>) {
    return refuse_const_output<Output, result>();
  } else {
    static_assert(sizeof(Input) == 0, "inputs and outputs are spans: pass cuda::std::span{array}");
    return {};
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
