// `.ci/toolchains` checks that each of these kernels reads its word. A compiler that takes a
// builtin for the host's makes a constant of it, and says nothing.
#include <cstdint>
#include <cudec/detail/arch/bit.hpp>

#define APPLY(function, Word)                                            \
  __global__ void function##_##Word(std::Word* word) {                   \
    *word = static_cast<std::Word>(cudec::detail::bit::function(*word)); \
  }
#define APPLY_TO_BOTH(function) APPLY(function, uint32_t) APPLY(function, uint64_t)

// NOLINTBEGIN(misc-use-internal-linkage): or nvcc would drop them
APPLY_TO_BOTH(bit_ceil)
APPLY_TO_BOTH(bit_width)
APPLY_TO_BOTH(countl_zero)
APPLY_TO_BOTH(countr_zero)
APPLY_TO_BOTH(has_single_bit)
APPLY_TO_BOTH(popcount)
// NOLINTEND(misc-use-internal-linkage)
