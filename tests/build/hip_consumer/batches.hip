// Between them, these use each of the back end's operations.
#include <cudec/cudec.hpp>

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_encoder<cudec::lz4_block>;
