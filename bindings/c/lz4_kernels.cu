#include "kernels.hpp"

CUDEC_TEAM_KERNEL(, slicing::token_wrapper<cudec::detail::lz4_grammar>::slicer);
CUDEC_TEAM_KERNEL(, lz4_frame_slicer);
CUDEC_DECODING_KERNELS(, lz4_block);
CUDEC_DECODING_KERNELS(, lz4_frame);
CUDEC_DECODING_KERNELS(, hadoop<cudec::lz4_block>);

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_decoder<cudec::lz4_frame>;
template class cudec::batch_decoder<cudec::hadoop<cudec::lz4_block>>;
