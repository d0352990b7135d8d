// What the library takes of `cuda::std`, but for <bit>: from CCCL, or from AMD's port, libhipcxx.
#pragma once

#include <cudec/detail/arch/backend.hpp> // libhipcxx needs HIP's runtime first

// CCCL takes HIP's compiler for the host's, and marks nothing for the GPU. So all of it is marked
// here, after the standard headers that it includes.
#if defined(__HIP__) && !__has_include(<hip/std/span>)
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <memory>
#include <utility>
#pragma clang force_cuda_host_device begin
#include <cuda/std/span>
#include <cuda/std/utility>
#pragma clang force_cuda_host_device end
#else
#include <cuda/std/span>
#include <cuda/std/utility>
#endif
