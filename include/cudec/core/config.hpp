// What lets one source compile as CUDA, as HIP, as plain C++ and under NVRTC.
#pragma once

#include <cudec/detail/arch/backend.hpp>
#include <cudec/detail/arch/cccl.hpp>

/// The inline namespace of all names. It changes with a release whose types differ in layout, so
/// that one program can link code that was built against each. Every file spells it out: where a
/// namespace is reopened without it, Clang leaves it out of the linker's names and GCC does not.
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

#ifdef __CUDACC_RTC__
namespace cudec::inline CUDEC_DETAIL_ABI {
namespace std = cuda::std;
} // namespace cudec::inline CUDEC_DETAIL_ABI
#endif

#ifdef CUDEC_DETAIL_GPU_COMPILER
/// Marks a function that runs on the host and on the GPU. Expands to nothing in plain C++.
#define CUDEC_HOST_DEVICE __host__ __device__
#define CUDEC_DETAIL_DEVICE __device__
// Clang would compile a constexpr function for the GPU too.
#define CUDEC_DETAIL_HOST __host__
// An engine's state stays in registers only while all of its members are inlined.
#define CUDEC_DETAIL_INLINE __host__ __device__ __forceinline__
#else
#define CUDEC_HOST_DEVICE
#define CUDEC_DETAIL_DEVICE
#define CUDEC_DETAIL_HOST
#define CUDEC_DETAIL_INLINE inline
#endif

#ifdef CUDEC_DETAIL_ON_GPU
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
