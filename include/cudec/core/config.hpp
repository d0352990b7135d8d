// What lets one source compile as CUDA, as plain C++ and under NVRTC.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "cudec needs sm_75 or newer: pass -arch to nvcc, or set CMAKE_CUDA_ARCHITECTURES"
#endif

/// The inline namespace of all names. It changes with a release whose types differ in layout, so
/// that one program can link code that was built against each.
#define CUDEC_DETAIL_ABI v0_1

// What any header may use of the standard library. NVRTC has none, so there CCCL's stands in.
#ifdef __CUDACC_RTC__
#include <cuda/std/concepts>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#else
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#endif

namespace cudec::inline CUDEC_DETAIL_ABI {

#ifdef __CUDACC_RTC__
namespace std = cuda::std;
#endif

// After this, `namespace cudec::detail` and the like reopen these.
namespace detail {}
namespace fastlanes {}
namespace protobuf {}

} // namespace cudec::inline CUDEC_DETAIL_ABI

#ifdef __CUDACC__
/// Marks a function that runs on the host and on the GPU. Expands to nothing in plain C++.
#define CUDEC_HOST_DEVICE __host__ __device__
#define CUDEC_DETAIL_DEVICE __device__
// An engine's state stays in registers only while all of its members are inlined.
#define CUDEC_DETAIL_INLINE __host__ __device__ __forceinline__
#else
#define CUDEC_HOST_DEVICE
#define CUDEC_DETAIL_DEVICE
#define CUDEC_DETAIL_INLINE inline
#endif

#ifdef __CUDA_ARCH__
#define CUDEC_DETAIL_UNROLL _Pragma("unroll")
#define CUDEC_DETAIL_UNROLL_4 _Pragma("unroll 4")
#define CUDEC_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define CUDEC_DETAIL_UNROLL
#define CUDEC_DETAIL_UNROLL_4
#define CUDEC_DETAIL_NO_UNROLL
#endif

// NVRTC does not know the attribute. Like nvcc's device compiler, it assumes nothing from types.
#ifdef __CUDACC_RTC__
#define CUDEC_DETAIL_MAY_ALIAS
#else
#define CUDEC_DETAIL_MAY_ALIAS [[gnu::may_alias]]
#endif

// Precedes a template that calls into a user's type, which may be host-only where it is only used
// on the host.
#ifdef __NVCC__
#define CUDEC_DETAIL_CALLS_USER_CODE _Pragma("nv_exec_check_disable")
#else
#define CUDEC_DETAIL_CALLS_USER_CODE
#endif
