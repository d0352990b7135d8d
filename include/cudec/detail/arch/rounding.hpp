// Floating-point operations whose results are part of a format.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

/// The product, rounded to nearest. The GPU's compiler never fuses it with a later addition.
template <std::floating_point Float>
CUDEC_DETAIL_INLINE Float rounded_product(Float a, Float b) noexcept {
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<Float, float>) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
#ifdef __HIP__
#pragma clang fp contract(off) // HIP's own `__fmul_rn` is a plain product
#endif
  return a * b;
#endif
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
