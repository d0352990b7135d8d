// `bit::popcount` and the rest of <bit>, for the host and the GPU.
#pragma once

#include <cudec/core/config.hpp>

// HIP's Clang lets the GPU call any constexpr function, as the standard library's are and CCCL's
// are not.
#ifdef __HIP__
#include <bit>
namespace cudec::inline CUDEC_DETAIL_ABI::detail {
namespace bit = std;
} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
#else
#include <cuda/std/bit>
namespace cudec::inline CUDEC_DETAIL_ABI::detail {
namespace bit = cuda::std;
} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
#endif
