#include "kernels.hpp"

CUDEC_DECODING_KERNELS(, copy);
CUDEC_STAGE_KERNELS(, decode, byte_shuffle<>);
CUDEC_STAGE_KERNELS(, encode, byte_shuffle<>);
CUDEC_STAGE_KERNELS(, decode, bit_shuffle<>);
CUDEC_STAGE_KERNELS(, encode, bit_shuffle<>);

CUDEC_BATCH_KERNELS(, cudec::copy);
CUDEC_BATCH_KERNELS(, cudec::byte_shuffle<>);
CUDEC_BATCH_KERNELS(, cudec::bit_shuffle<>);
CUDEC_BATCH_KERNELS(, cudec::crc32c);
CUDEC_BATCH_KERNELS(, cudec::fletcher32);
CUDEC_BATCH_KERNELS(, cudec::bp32);
CUDEC_BATCH_KERNELS(, cudec::vbyte);
CUDEC_INTEGER_KERNELS(, delta);
CUDEC_INTEGER_KERNELS(, leb128);
CUDEC_INTEGER_KERNELS(, zigzag);
