// The manual's kernel, on a warp and on a block.
#include <cudec/cudec.hpp>

// NOLINTBEGIN(misc-use-internal-linkage): or the compiler would drop it
template <class Codec, class Group>
__global__ void decode_one(cudec::const_byte_span input, cudec::byte_span scratch,
                           cudec::result* outcome) {
  __shared__ cudec::storage_t<Codec, Group> storage;
  __shared__ float values[1024];
  *outcome = cudec::decode(Codec{}, Group{}, cuda::std::span{input.data(), input.size()},
                           cuda::std::span{values}, storage, scratch);
}
// NOLINTEND(misc-use-internal-linkage)

namespace fl = cudec::fastlanes;
using decimals = cudec::serial<fl::alp<float>, fl::frame_of_reference<std::int32_t>,
                               fl::bitpacked<std::uint32_t>>;

using bytes = cudec::const_byte_span;
template __global__ void decode_one<cudec::zstd, cudec::warp>(bytes, cudec::byte_span,
                                                              cudec::result*);
template __global__ void decode_one<decimals, cudec::block<256>>(bytes, cudec::byte_span,
                                                                 cudec::result*);
