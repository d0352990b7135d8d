// The kernels that the files `*_kernels.cu` compile once, for the C library, the tests and the
// benchmark. It is not installed.
#pragma once

#include <cstdint>
#include <cudec/cudec.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/// Both batch classes of a codec. `prefix` is `extern`, or nothing.
#define CUDEC_BATCH_KERNELS(prefix, ...)                   \
  prefix template class cudec::batch_decoder<__VA_ARGS__>; \
  prefix template class cudec::batch_encoder<__VA_ARGS__>

#define CUDEC_INTEGER_KERNELS(prefix, stage)                \
  CUDEC_BATCH_KERNELS(prefix, cudec::stage<std::uint8_t>);  \
  CUDEC_BATCH_KERNELS(prefix, cudec::stage<std::uint16_t>); \
  CUDEC_BATCH_KERNELS(prefix, cudec::stage<std::uint32_t>); \
  CUDEC_BATCH_KERNELS(prefix, cudec::stage<std::uint64_t>)

/// The same for a codec that another's scheduler hands work to.
#define CUDEC_JOB_KERNELS(prefix, ...)                                          \
  prefix template void cudec::detail::dispatch(cudec::detail::stream_executor&, \
                                               const __VA_ARGS__&,              \
                                               const cudec::detail::job_context&) noexcept

#define CUDEC_STAGE_KERNELS(prefix, op, codec)                                     \
  CUDEC_JOB_KERNELS(prefix, cudec::detail::batch_job<cudec::detail::operation::op, \
                                                     cudec::detail::engine_t<cudec::codec>>)

#define CUDEC_DECODING_KERNELS(prefix, codec) \
  CUDEC_STAGE_KERNELS(prefix, decode, codec); \
  CUDEC_STAGE_KERNELS(prefix, size, codec)

/// The kernel that takes a slicer's long streams.
#define CUDEC_TEAM_KERNEL(prefix, ...)                                                            \
  prefix template void cudec::detail::slicing::launch_teams(                                      \
      cudec::detail::stream_executor&, cudec::detail::slicing::team<cudec::detail::__VA_ARGS__>*, \
      const std::uint32_t*, std::uint32_t) noexcept
// NOLINTEND(bugprone-macro-parentheses)

extern template class cudec::batch_decoder<cudec::bit_shuffle_lz4<>>;
extern template class cudec::batch_decoder<cudec::lz4_parquet>;

extern template class cudec::stepwise_decoder<cudec::deflate>;
extern template class cudec::stepwise_decoder<cudec::gzip>;
extern template class cudec::stepwise_decoder<cudec::zlib>;
extern template class cudec::stepwise_decoder<cudec::zstd>;

CUDEC_BATCH_KERNELS(extern, cudec::bit_shuffle<>);
CUDEC_BATCH_KERNELS(extern, cudec::blosc);
CUDEC_BATCH_KERNELS(extern, cudec::bp32);
CUDEC_BATCH_KERNELS(extern, cudec::byte_shuffle<>);
CUDEC_BATCH_KERNELS(extern, cudec::copy);
CUDEC_BATCH_KERNELS(extern, cudec::crc32c);
CUDEC_BATCH_KERNELS(extern, cudec::deflate);
CUDEC_BATCH_KERNELS(extern, cudec::fletcher32);
CUDEC_BATCH_KERNELS(extern, cudec::gdeflate);
CUDEC_BATCH_KERNELS(extern, cudec::gdeflate_tiles);
CUDEC_BATCH_KERNELS(extern, cudec::gzip);
CUDEC_BATCH_KERNELS(extern, cudec::hadoop<cudec::lz4_block>);
CUDEC_BATCH_KERNELS(extern, cudec::hadoop<cudec::snappy>);
CUDEC_BATCH_KERNELS(extern, cudec::lz4_block);
CUDEC_BATCH_KERNELS(extern, cudec::lz4_frame);
CUDEC_BATCH_KERNELS(extern, cudec::lz4_java);
CUDEC_BATCH_KERNELS(extern, cudec::lz4_sized);
CUDEC_BATCH_KERNELS(extern, cudec::orc<cudec::deflate>);
CUDEC_BATCH_KERNELS(extern, cudec::orc<cudec::lz4_block>);
CUDEC_BATCH_KERNELS(extern, cudec::orc<cudec::snappy>);
CUDEC_BATCH_KERNELS(extern, cudec::orc<cudec::zstd>);
CUDEC_BATCH_KERNELS(extern, cudec::snappy);
CUDEC_BATCH_KERNELS(extern, cudec::snappy_framed);
CUDEC_BATCH_KERNELS(extern, cudec::snappy_xerial);
CUDEC_BATCH_KERNELS(extern, cudec::vbyte);
CUDEC_BATCH_KERNELS(extern, cudec::zlib);
CUDEC_BATCH_KERNELS(extern, cudec::zstd);
CUDEC_INTEGER_KERNELS(extern, delta);
CUDEC_INTEGER_KERNELS(extern, leb128);
CUDEC_INTEGER_KERNELS(extern, zigzag);

#ifdef CUDEC_DETAIL_GPU_COMPILER
CUDEC_TEAM_KERNEL(extern, deflate::slicer);
CUDEC_TEAM_KERNEL(extern, slicing::token_wrapper<cudec::detail::lz4_grammar>::slicer);
CUDEC_TEAM_KERNEL(extern, lz4_frame_slicer);
CUDEC_TEAM_KERNEL(extern, snappy_wrapper::slicer);
CUDEC_TEAM_KERNEL(extern, zstd::slicer);
CUDEC_DECODING_KERNELS(extern, copy);
CUDEC_DECODING_KERNELS(extern, deflate);
CUDEC_DECODING_KERNELS(extern, gzip);
CUDEC_DECODING_KERNELS(extern, hadoop<cudec::lz4_block>);
CUDEC_DECODING_KERNELS(extern, lz4_block);
CUDEC_DECODING_KERNELS(extern, lz4_frame);
CUDEC_DECODING_KERNELS(extern, snappy);
CUDEC_DECODING_KERNELS(extern, zlib);
CUDEC_DECODING_KERNELS(extern, zstd);
CUDEC_STAGE_KERNELS(extern, encode, lz4_block);
CUDEC_STAGE_KERNELS(extern, decode, byte_shuffle<>);
CUDEC_STAGE_KERNELS(extern, encode, byte_shuffle<>);
CUDEC_STAGE_KERNELS(extern, decode, bit_shuffle<>);
CUDEC_STAGE_KERNELS(extern, encode, bit_shuffle<>);
#endif
