// The back end's operations of a thread and of a warp, in `detail::backend`. The other files here
// state their contracts. Empty in plain C++.
#pragma once

#include <cudec/detail/arch/cuda/intrinsics.hpp>
#include <cudec/detail/arch/cuda/lanes.hpp>
#include <cudec/detail/arch/hip/intrinsics.hpp>
#include <cudec/detail/arch/hip/lanes.hpp>
