#include "kernels.hpp"

template class cudec::batch_encoder<cudec::blosc>;
template class cudec::batch_encoder<cudec::gdeflate_tiles>;
template class cudec::batch_encoder<cudec::hadoop<cudec::lz4_block>>;
template class cudec::batch_encoder<cudec::hadoop<cudec::snappy>>;
template class cudec::batch_encoder<cudec::lz4_java>;
template class cudec::batch_encoder<cudec::orc<cudec::deflate>>;
template class cudec::batch_encoder<cudec::orc<cudec::lz4_block>>;
template class cudec::batch_encoder<cudec::orc<cudec::snappy>>;
template class cudec::batch_encoder<cudec::orc<cudec::zstd>>;
template class cudec::batch_encoder<cudec::snappy_framed>;
template class cudec::batch_encoder<cudec::snappy_xerial>;
