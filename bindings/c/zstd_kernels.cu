#include "byte_formats.hpp"

CUDEC_STAGE_KERNELS(, decode, zstd);
CUDEC_STAGE_KERNELS(, size, zstd);

template class cudec::batch_decoder<cudec::zstd>;
template class cudec::stream_decoder<cudec::zstd>;
