#include "any_stage.hpp"

CUDEC_CHAIN_KERNELS();
