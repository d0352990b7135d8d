// The byte formats, chosen at run time. The files `*_kernels.cu` compile their kernels once, for
// the C library, the tool, the tests and the benchmark. It is not installed.
#pragma once

#include <cudec.h>

#include <cudec/cudec.hpp>

extern template class cudec::batch_decoder<cudec::lz4_block>;
extern template class cudec::batch_decoder<cudec::lz4_frame>;
extern template class cudec::batch_decoder<cudec::hadoop<cudec::lz4_block>>;
extern template class cudec::stream_decoder<cudec::lz4_block>;
extern template class cudec::stream_decoder<cudec::lz4_frame>;
extern template class cudec::stream_decoder<cudec::hadoop<cudec::lz4_block>>;

extern template class cudec::batch_decoder<cudec::snappy>;
extern template class cudec::batch_decoder<cudec::snappy_framed>;
extern template class cudec::batch_decoder<cudec::snappy_xerial>;
extern template class cudec::batch_decoder<cudec::hadoop<cudec::snappy>>;
extern template class cudec::stream_decoder<cudec::snappy>;
extern template class cudec::stream_decoder<cudec::snappy_framed>;
extern template class cudec::stream_decoder<cudec::snappy_xerial>;
extern template class cudec::stream_decoder<cudec::hadoop<cudec::snappy>>;

extern template class cudec::batch_decoder<cudec::deflate>;
extern template class cudec::batch_decoder<cudec::zlib>;
extern template class cudec::batch_decoder<cudec::gzip>;
extern template class cudec::batch_decoder<cudec::gdeflate>;
extern template class cudec::batch_decoder<cudec::gdeflate_tiles>;
extern template class cudec::stream_decoder<cudec::deflate>;
extern template class cudec::stream_decoder<cudec::zlib>;
extern template class cudec::stream_decoder<cudec::gzip>;
extern template class cudec::stream_decoder<cudec::gdeflate>;
extern template class cudec::stream_decoder<cudec::gdeflate_tiles>;

extern template class cudec::batch_decoder<cudec::zstd>;
extern template class cudec::stream_decoder<cudec::zstd>;

extern template class cudec::batch_encoder<cudec::lz4_block>;
extern template class cudec::batch_encoder<cudec::lz4_frame>;
extern template class cudec::batch_encoder<cudec::snappy>;
extern template class cudec::batch_encoder<cudec::zstd>;

/// The same for a codec that is a stage of a chain, or an alternative of `one_of`.
#define CUDEC_STAGE_KERNELS(prefix, op, codec)                                \
  prefix template void cudec::detail::dispatch(                               \
      cudec::detail::stream_executor&,                                        \
      const cudec::detail::batch_job<cudec::detail::operation::op,            \
                                     cudec::detail::engine_t<cudec::codec>>&, \
      const cudec::detail::job_context&) noexcept

#ifdef __CUDACC__
CUDEC_STAGE_KERNELS(extern, decode, lz4_block);
CUDEC_STAGE_KERNELS(extern, size, lz4_block);
CUDEC_STAGE_KERNELS(extern, encode, lz4_block);
CUDEC_STAGE_KERNELS(extern, decode, lz4_frame);
CUDEC_STAGE_KERNELS(extern, size, lz4_frame);
CUDEC_STAGE_KERNELS(extern, decode, snappy);
CUDEC_STAGE_KERNELS(extern, size, snappy);
CUDEC_STAGE_KERNELS(extern, decode, zlib);
CUDEC_STAGE_KERNELS(extern, size, zlib);
CUDEC_STAGE_KERNELS(extern, decode, zstd);
CUDEC_STAGE_KERNELS(extern, size, zstd);
#endif

namespace cudec::detail {

struct format_settings {
  const_byte_span dictionary;
  bool verify_checksum = true;
};

/// Returns `visit(codec)`. An unknown format, or a dictionary for one that takes none, is an
/// `invalid_argument`.
template <class Visit>
status with_format(cudec_format format, const format_settings& settings, Visit visit) {
  const auto with = [&](auto codec) {
    if constexpr (requires { codec.verify_checksum; }) {
      codec.verify_checksum = settings.verify_checksum;
    }
    if constexpr (requires { codec.dictionary; }) {
      codec.dictionary = settings.dictionary;
    } else if (!settings.dictionary.empty()) {
      return status::invalid_argument;
    }
    return visit(codec);
  };
  switch (format) {
    case CUDEC_FORMAT_LZ4_BLOCK: return with(cudec::lz4_block{});
    case CUDEC_FORMAT_LZ4_FRAME: return with(cudec::lz4_frame{});
    case CUDEC_FORMAT_LZ4_HADOOP: return with(cudec::hadoop<cudec::lz4_block>{});
    case CUDEC_FORMAT_SNAPPY: return with(cudec::snappy{});
    case CUDEC_FORMAT_SNAPPY_FRAMED: return with(cudec::snappy_framed{});
    case CUDEC_FORMAT_SNAPPY_XERIAL: return with(cudec::snappy_xerial{});
    case CUDEC_FORMAT_SNAPPY_HADOOP: return with(cudec::hadoop<cudec::snappy>{});
    case CUDEC_FORMAT_DEFLATE: return with(cudec::deflate{});
    case CUDEC_FORMAT_ZLIB: return with(cudec::zlib{});
    case CUDEC_FORMAT_GZIP: return with(cudec::gzip{});
    case CUDEC_FORMAT_GDEFLATE: return with(cudec::gdeflate{});
    case CUDEC_FORMAT_GDEFLATE_TILES: return with(cudec::gdeflate_tiles{});
    case CUDEC_FORMAT_ZSTD: return with(cudec::zstd{});
    default: return status::invalid_argument;
  }
}

/// The same, where a format that has no encoder is `unsupported`. One that has no checksum ignores
/// `write_checksum`.
template <class Visit>
status with_encoder(cudec_format format, bool write_checksum, Visit visit) {
  return with_format(format, {}, [&]<class Codec>([[maybe_unused]] Codec codec) {
    if constexpr (requires { codec.write_checksum; }) codec.write_checksum = write_checksum;
    if constexpr (encoder<Codec>) {
      return visit(codec);
    } else {
      return status::unsupported;
    }
  });
}

} // namespace cudec::detail
