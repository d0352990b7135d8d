// `bit::popcount` and the rest of <bit>, for the host and the GPU.
#pragma once

#include <cudec/core/config.hpp>

// HIP's Clang lets the GPU call any constexpr function, as the standard library's are and CCCL's
// are not.
#ifdef CUDEC_DETAIL_AMD
#include <bit>
namespace cudec::inline CUDEC_DETAIL_ABI::detail {
namespace bit = std;
} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
#else
#include <cuda/std/bit>
namespace cudec::inline CUDEC_DETAIL_ABI::detail::bit {

using cuda::std::bit_ceil;
using cuda::std::bit_width;
using cuda::std::countl_zero;
using cuda::std::has_single_bit;
using cuda::std::popcount;

#if defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ < 13
/// On the GPU, CUDA 12.4's gives 32 for every 32-bit word.
template <class Word>
CUDEC_DETAIL_INLINE constexpr int countr_zero(Word word) noexcept {
  return popcount(static_cast<Word>(~word & (word - 1)));
}
#else
using cuda::std::countr_zero;
#endif

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::bit
#endif
