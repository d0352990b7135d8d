// What the library takes of `cuda::std`, but for <bit>: from CCCL, or from AMD's port, libhipcxx.
#pragma once

#include <cudec/detail/arch/backend.hpp> // libhipcxx needs HIP's runtime first

// Without that port, the standard library serves: HIP's Clang lets the GPU call any constexpr
// function. NVIDIA's headers would not, since AMD's Thrust takes them for the port and breaks.
#if defined(CUDEC_DETAIL_AMD) && !__has_include(<hip/std/span>)
#include <span>
#include <utility>

namespace cuda::std {
using ::std::dynamic_extent;
using ::std::span;
using ::std::swap;

template <class T>
constexpr T&& declval() noexcept; // the standard's is not constexpr
} // namespace cuda::std

// Before Clang 22 a kernel cannot use the library's deduction guides, as `span{array}` does. These
// two say the same, and are the more specialised.
#if defined(__HIP__) && defined(__GLIBCXX__)
#pragma clang force_cuda_host_device begin
// NOLINTBEGIN(bugprone-std-namespace-modification): only there can they be declared
namespace std {
template <class T, size_t Count>
  requires(Count > 0)
span(T (&)[Count]) -> span<T, Count>;
template <class T, class End>
  requires is_scalar_v<End>
span(T*, End) -> span<T>;
} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
#pragma clang force_cuda_host_device end
#endif
#else
#include <cuda/std/span>
#include <cuda/std/utility>
#endif
