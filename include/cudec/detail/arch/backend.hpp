// Tells the back ends apart: CUDA, HIP, or neither in plain C++. Only `arch/` asks which it is.
#pragma once

// To nvcc, HIP is only other names for CUDA, so a program gets the CUDA back end there. The tests
// ask for the other, to run it on a GPU.
#if defined(__HIP__) || (defined(__CUDACC__) && defined(CUDEC_DETAIL_HIP_ON_NVIDIA))
#define CUDEC_DETAIL_HIP
#include <hip/hip_runtime.h>
#include <hip/hip_version.h>
#if HIP_VERSION < 50'700'000
#error "cudec needs HIP 5.7 or later"
#endif
#elif defined(__CUDACC__)
#define CUDEC_DETAIL_CUDA
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "cudec needs sm_75 or newer: pass -arch to nvcc, or set CMAKE_CUDA_ARCHITECTURES"
#endif

/// The file may hold kernels.
#if defined(CUDEC_DETAIL_CUDA) || defined(CUDEC_DETAIL_HIP)
#define CUDEC_DETAIL_GPU_COMPILER
#endif

/// This pass of the compiler makes the GPU's code.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define CUDEC_DETAIL_ON_GPU
#endif

/// `__CUDA_ARCH__` where the CUDA back end makes the GPU's code, and otherwise 0.
#if defined(CUDEC_DETAIL_CUDA) && defined(__CUDA_ARCH__)
#define CUDEC_DETAIL_SM __CUDA_ARCH__
#else
#define CUDEC_DETAIL_SM 0
#endif

/// The program is for AMD's GPUs. This holds in its plain C++ files too.
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#define CUDEC_DETAIL_AMD
#endif

/// What a stream's handle points to. Naming it needs no header of the runtime's.
#ifdef CUDEC_DETAIL_AMD
#define CUDEC_DETAIL_STREAM ihipStream_t
#else
#define CUDEC_DETAIL_STREAM CUstream_st
#endif
struct CUDEC_DETAIL_STREAM;
