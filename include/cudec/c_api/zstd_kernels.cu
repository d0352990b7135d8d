#include <cudec/cudec.hpp>

template class cudec::batch_decoder<cudec::zstd>;
template class cudec::stream_decoder<cudec::zstd>;
