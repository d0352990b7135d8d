// The manual's kernel for every codec and group, as a user writes it: in no template, and with its
// sizes asked for in host code. nvcc checks more there than in a template.
#include <cudec/cudec.hpp>
#include <cudec/parquet.hpp>

namespace test {

#ifdef __CUDACC_RTC__
namespace std = cuda::std; // NVRTC has no other
#endif
namespace fl = cudec::fastlanes;

#define IN_GROUP(name, Group, place, call, storage_of, scratch_of)                 \
  namespace name {                                                                 \
  using group = Group;                                                             \
  __global__ void run(cudec::const_byte_span input, cudec::byte_span output,       \
                      cudec::byte_span scratch, cudec::result* results) {          \
    place cudec::storage_of<codec, group> storage;                                 \
    call;                                                                          \
  }                                                                                \
  static_assert(sizeof(cudec::storage_of<codec, group>) <= std::size_t{48} << 10); \
  std::size_t scratch_for(std::size_t bytes) {                                     \
    return cudec::scratch_of(codec{}, group{}, bytes);                             \
  }                                                                                \
  }

#define IN_EACH_GROUP(...)                                \
  IN_GROUP(by_thread, cudec::thread, , __VA_ARGS__)       \
  IN_GROUP(by_warp, cudec::warp, __shared__, __VA_ARGS__) \
  IN_GROUP(by_block, cudec::block<256>, __shared__, __VA_ARGS__)

#define DECODES(name, ...)                                                                     \
  namespace name {                                                                             \
  using codec = __VA_ARGS__;                                                                   \
  IN_EACH_GROUP(results[0] = cudec::decode(codec{}, group{}, input, output, storage, scratch); \
                results[1] = cudec::decoded_size(codec{}, group{}, input, storage, scratch),   \
                storage_t, scratch_bytes)                                                      \
  }

#define ENCODES_TOO(name, ...)                                                               \
  DECODES(name, __VA_ARGS__)                                                                 \
  namespace name::encoding {                                                                 \
  IN_EACH_GROUP(*results = cudec::encode(codec{}, group{}, input, output, storage, scratch), \
                encode_storage_t, encode_scratch_bytes)                                      \
  }

// NOLINTBEGIN(misc-use-internal-linkage): or nvcc would say that nothing calls them
ENCODES_TOO(lz4_block, cudec::lz4_block)
ENCODES_TOO(lz4_frame, cudec::lz4_frame)
ENCODES_TOO(snappy, cudec::snappy)
ENCODES_TOO(zstd, cudec::zstd)
DECODES(snappy_framed, cudec::snappy_framed)
DECODES(snappy_xerial, cudec::snappy_xerial)
DECODES(lz4_hadoop, cudec::hadoop<cudec::lz4_block>)
DECODES(snappy_hadoop, cudec::hadoop<cudec::snappy>)
ENCODES_TOO(deflate, cudec::deflate)
ENCODES_TOO(zlib, cudec::zlib)
ENCODES_TOO(gzip, cudec::gzip)
DECODES(gdeflate, cudec::gdeflate)
DECODES(gdeflate_tiles, cudec::gdeflate_tiles)
DECODES(blosc, cudec::blosc)
DECODES(parquet_hybrid, cudec::parquet::hybrid<std::uint8_t>)
DECODES(parquet_dictionary, cudec::parquet::dictionary<double>)
DECODES(parquet_deltas, cudec::parquet::delta_binary_packed<std::int64_t>)
DECODES(parquet_lengths, cudec::parquet::delta_length_byte_array)
DECODES(parquet_strings, cudec::parquet::delta_byte_array)
DECODES(lz4_java, cudec::lz4_java)
DECODES(lz4_parquet, cudec::lz4_parquet)
ENCODES_TOO(lz4_sized, cudec::lz4_sized)
DECODES(orc, cudec::orc<cudec::zstd>)
DECODES(bit_shuffle_lz4, cudec::bit_shuffle_lz4<4>)
ENCODES_TOO(fletcher32, cudec::fletcher32)
ENCODES_TOO(summed, cudec::serial<cudec::bit_shuffle<4>, cudec::snappy, cudec::crc32c>)

ENCODES_TOO(copy, cudec::copy)
ENCODES_TOO(delta, cudec::delta<std::uint32_t>)
ENCODES_TOO(zigzag, cudec::zigzag<std::int64_t>)
ENCODES_TOO(byte_shuffle, cudec::byte_shuffle<4>)
ENCODES_TOO(leb128, cudec::leb128<std::uint64_t>)
ENCODES_TOO(vbyte, cudec::vbyte)
ENCODES_TOO(bp32, cudec::bp32)
ENCODES_TOO(composite, cudec::composite<cudec::bp32, cudec::vbyte>)
ENCODES_TOO(choice, cudec::one_of<cudec::copy, cudec::snappy, cudec::zstd>)
ENCODES_TOO(chain, cudec::serial<cudec::byte_shuffle<4>, cudec::zstd>)

ENCODES_TOO(bitpacked, fl::bitpacked<std::uint32_t>)
DECODES(differences, cudec::serial<fl::delta<std::int32_t>, fl::frame_of_reference<std::int32_t>,
                                   fl::bitpacked<std::uint32_t>>)
DECODES(signs, cudec::serial<fl::zigzag<std::int16_t>, fl::bitpacked<std::uint16_t>>)
DECODES(runs, cudec::serial<fl::rle<std::uint16_t>, fl::bitpacked<std::uint16_t>>)
DECODES(dictionary,
        cudec::serial<fl::dictionary<std::uint32_t, std::uint8_t>, fl::bitpacked<std::uint8_t>>)
DECODES(decimals, cudec::serial<fl::alp<float>, fl::frame_of_reference<std::int32_t>,
                                fl::bitpacked<std::uint32_t>>)
// NOLINTEND(misc-use-internal-linkage)

} // namespace test
