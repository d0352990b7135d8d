#include "kernels.hpp"

CUDEC_TEAM_KERNEL(, snappy_wrapper::slicer);
CUDEC_DECODING_KERNELS(, snappy);

template class cudec::batch_decoder<cudec::snappy>;
template class cudec::batch_decoder<cudec::snappy_framed>;
template class cudec::batch_decoder<cudec::snappy_xerial>;
template class cudec::batch_decoder<cudec::hadoop<cudec::snappy>>;
