#include <cudec/cudec.hpp>

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_decoder<cudec::lz4_frame>;
template class cudec::batch_decoder<cudec::hadoop<cudec::lz4_block>>;
template class cudec::stream_decoder<cudec::lz4_block>;
template class cudec::stream_decoder<cudec::lz4_frame>;
template class cudec::stream_decoder<cudec::hadoop<cudec::lz4_block>>;
