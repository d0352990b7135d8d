#include "kernels.hpp"

CUDEC_TEAM_KERNEL(, zstd::slicer);
CUDEC_DECODING_KERNELS(, zstd);

template class cudec::batch_decoder<cudec::zstd>;
template class cudec::stepwise_decoder<cudec::zstd>;
