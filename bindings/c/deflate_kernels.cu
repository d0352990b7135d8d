#include "kernels.hpp"

CUDEC_TEAM_KERNEL(, deflate::slicer);
CUDEC_DECODING_KERNELS(, deflate);
CUDEC_DECODING_KERNELS(, gzip);
CUDEC_DECODING_KERNELS(, zlib);

template class cudec::batch_decoder<cudec::deflate>;
template class cudec::batch_decoder<cudec::zlib>;
template class cudec::batch_decoder<cudec::gzip>;
template class cudec::batch_decoder<cudec::gdeflate>;
template class cudec::batch_decoder<cudec::gdeflate_tiles>;
template class cudec::stepwise_decoder<cudec::deflate>;
template class cudec::stepwise_decoder<cudec::zlib>;
template class cudec::stepwise_decoder<cudec::gzip>;
