#include "byte_formats.hpp"

CUDEC_STAGE_KERNELS(, decode, zlib);
CUDEC_STAGE_KERNELS(, size, zlib);

template class cudec::batch_decoder<cudec::deflate>;
template class cudec::batch_decoder<cudec::zlib>;
template class cudec::batch_decoder<cudec::gzip>;
template class cudec::batch_decoder<cudec::gdeflate>;
template class cudec::batch_decoder<cudec::gdeflate_tiles>;
template class cudec::stream_decoder<cudec::deflate>;
template class cudec::stream_decoder<cudec::zlib>;
template class cudec::stream_decoder<cudec::gzip>;
template class cudec::stream_decoder<cudec::gdeflate>;
template class cudec::stream_decoder<cudec::gdeflate_tiles>;
