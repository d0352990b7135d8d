// Between them, these use each of the back end's operations.
#include <cudec/cudec.hpp>

#if __has_include(<cuda/std/utility>) && !__has_include(<hip/std/utility>)
#error "cudec::cudec has put NVIDIA's headers on the path, and they break the Thrust of ROCm 6.4"
#endif

template class cudec::batch_decoder<cudec::lz4_block>;
template class cudec::batch_encoder<cudec::lz4_block>;
