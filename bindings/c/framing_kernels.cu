#include "kernels.hpp"

template class cudec::batch_decoder<cudec::blosc>;
template class cudec::batch_decoder<cudec::bit_shuffle_lz4<>>;
template class cudec::batch_decoder<cudec::lz4_java>;
template class cudec::batch_decoder<cudec::lz4_parquet>;
template class cudec::batch_decoder<cudec::lz4_sized>;
template class cudec::batch_decoder<cudec::orc<cudec::deflate>>;
template class cudec::batch_decoder<cudec::orc<cudec::lz4_block>>;
template class cudec::batch_decoder<cudec::orc<cudec::snappy>>;
template class cudec::batch_decoder<cudec::orc<cudec::zstd>>;
