// What `.ci/toolchains` compiles for each GPU: LZ4's groups, and pieces that take blocks of one
// warp, of which GPUs hold different numbers.
#include <cstdint>
#include <cudec/cudec.hpp>

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_decoder<cudec::serial<cudec::fastlanes::delta<std::uint64_t>,
                                                  cudec::fastlanes::bitpacked<std::uint64_t>>>;
