#include <cudec/cudec.hpp>

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_decoder<cudec::copy>;
