#include "byte_formats.hpp"

CUDEC_STAGE_KERNELS(, decode, lz4_block);
CUDEC_STAGE_KERNELS(, size, lz4_block);
CUDEC_STAGE_KERNELS(, decode, lz4_frame);
CUDEC_STAGE_KERNELS(, size, lz4_frame);

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_decoder<cudec::lz4_frame>;
template class cudec::batch_decoder<cudec::hadoop<cudec::lz4_block>>;
template class cudec::stream_decoder<cudec::lz4_block>;
template class cudec::stream_decoder<cudec::lz4_frame>;
template class cudec::stream_decoder<cudec::hadoop<cudec::lz4_block>>;
