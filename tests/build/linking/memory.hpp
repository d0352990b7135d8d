// What main.cpp needs from the CUDA runtime, whose headers it does not see.
#pragma once

#include <cstddef>
#include <cudec/cudec.hpp>

namespace test {

/// Memory that both the host and the GPU reach, or null if there is no GPU. It is never freed.
void* allocate_mapped(std::size_t bytes);

/// Copies on the GPU, and waits for all work. Both .cu files thus hold the same kernels.
cudec::status copy_and_wait(const char* from, char* to, std::size_t bytes, cudec::result* outcome);

} // namespace test
