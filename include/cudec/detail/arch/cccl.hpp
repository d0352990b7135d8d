// What the library takes of `cuda::std`, but for <bit>: from CCCL, or from AMD's port, libhipcxx.
#pragma once

#include <cudec/detail/arch/backend.hpp> // libhipcxx needs HIP's runtime first

// Without that port, the standard library serves: HIP's Clang lets the GPU call any constexpr
// function. NVIDIA's headers would not, since AMD's Thrust takes them for the port and breaks.
#if defined(CUDEC_DETAIL_AMD) && !__has_include(<hip/std/span>)
#include <span>
#include <utility>

namespace cuda::std {
using ::std::declval;
using ::std::dynamic_extent;
using ::std::span;
using ::std::swap;
} // namespace cuda::std
#else
#include <cuda/std/span>
#include <cuda/std/utility>
#endif
