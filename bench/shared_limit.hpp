// Has the GPU act as one with less shared memory, for cudec's kernels alone.
#pragma once

#include <cstdint>

namespace bench {

/// For a multiprocessor: 164 on an A100, and 100 on an L4. With 0, the GPU keeps its own.
void impose_shared_kib(std::uint32_t kib);

} // namespace bench
