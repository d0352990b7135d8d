#include "kernels.hpp"

CUDEC_STAGE_KERNELS(, encode, lz4_block);

template class cudec::batch_encoder<cudec::deflate>;
template class cudec::batch_encoder<cudec::gdeflate>;
template class cudec::batch_encoder<cudec::gzip>;
template class cudec::batch_encoder<cudec::lz4_block>;
template class cudec::batch_encoder<cudec::lz4_frame>;
template class cudec::batch_encoder<cudec::lz4_sized>;
template class cudec::batch_encoder<cudec::snappy>;
template class cudec::batch_encoder<cudec::zlib>;
template class cudec::batch_encoder<cudec::zstd>;
