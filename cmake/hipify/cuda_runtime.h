/* CUDA's header, for cudec's own programs on AMD's GPUs. */
#pragma once

#include <hip/hip_runtime.h>

#include "cuda_runtime_api.h"
