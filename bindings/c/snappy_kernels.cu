#include "byte_formats.hpp"

CUDEC_STAGE_KERNELS(, decode, snappy);
CUDEC_STAGE_KERNELS(, size, snappy);

template class cudec::batch_decoder<cudec::snappy>;
template class cudec::batch_decoder<cudec::snappy_framed>;
template class cudec::batch_decoder<cudec::snappy_xerial>;
template class cudec::batch_decoder<cudec::hadoop<cudec::snappy>>;
template class cudec::stream_decoder<cudec::snappy>;
template class cudec::stream_decoder<cudec::snappy_framed>;
template class cudec::stream_decoder<cudec::snappy_xerial>;
template class cudec::stream_decoder<cudec::hadoop<cudec::snappy>>;
