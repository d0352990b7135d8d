#include "kernels.hpp"

CUDEC_DECODING_KERNELS(, zstd);

template class cudec::batch_decoder<cudec::zstd>;
