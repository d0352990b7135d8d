// nvCOMP, through its batched C API with default options.
#pragma once

#include <nvcomp.h>
#include <nvcomp/deflate.h>
#include <nvcomp/gdeflate.h>
#include <nvcomp/gzip.h>
#include <nvcomp/lz4.h>
#include <nvcomp/snappy.h>
#include <nvcomp/zstd.h>
#include <thrust/device_vector.h>

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include "codecs.cuh"
#include "gpu.cuh"
#include "workload.cuh"

// nvCOMP 6 renamed the queries for scratch, and gave them a stream.
#if NVCOMP_VER_MAJOR >= 6
#define CUDEC_SCRATCH_QUERY(call) [](auto... shape) { return call##GetTempSize(shape..., nullptr); }
#else
#define CUDEC_SCRATCH_QUERY(call) call##GetTempSizeAsync
#endif

namespace bench {

inline void check(nvcompStatus_t status) {
  if (status != nvcompSuccess) throw std::runtime_error{"nvCOMP error " + std::to_string(status)};
}

inline std::string nvcomp_version() {
  return std::to_string(NVCOMP_VER_MAJOR) + '.' + std::to_string(NVCOMP_VER_MINOR) + '.' +
         std::to_string(NVCOMP_VER_PATCH) + '.' + std::to_string(NVCOMP_VER_BUILD);
}

/// Scratch is allocated before the clock starts.
template <class Options, class ScratchQuery, class Decompress>
cost time_nvcomp(workload& batch, std::size_t runs, Options options, ScratchQuery query,
                 Decompress decompress) {
  std::size_t scratch_bytes = 0;
  check(query(batch.count, batch.max_chunk_bytes, options, &scratch_bytes, batch.decoded_bytes));
  thrust::device_vector<char> scratch(scratch_bytes);
  thrust::device_vector<std::size_t> sizes(batch.count);
  thrust::device_vector<nvcompStatus_t> statuses(batch.count);
  batch.poison();
  const double seconds = median_seconds(runs, [&] {
    check(decompress(raw(batch.inputs), raw(batch.input_sizes), raw(batch.output_sizes), raw(sizes),
                     batch.count, raw(scratch), scratch_bytes, raw(batch.outputs), options,
                     raw(statuses), nullptr));
  });
  if (sizes != batch.output_sizes) throw std::runtime_error{"nvCOMP reported a wrong size"};
  batch.verify();
  return {seconds, scratch_bytes};
}

inline cost nvcomp_lz4(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedLZ4DecompressDefaultOpts,
                     CUDEC_SCRATCH_QUERY(nvcompBatchedLZ4Decompress),
                     nvcompBatchedLZ4DecompressAsync);
}

inline cost nvcomp_snappy(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedSnappyDecompressDefaultOpts,
                     CUDEC_SCRATCH_QUERY(nvcompBatchedSnappyDecompress),
                     nvcompBatchedSnappyDecompressAsync);
}

inline cost nvcomp_zstd(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedZstdDecompressDefaultOpts,
                     CUDEC_SCRATCH_QUERY(nvcompBatchedZstdDecompress),
                     nvcompBatchedZstdDecompressAsync);
}

inline cost nvcomp_deflate(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedDeflateDecompressDefaultOpts,
                     CUDEC_SCRATCH_QUERY(nvcompBatchedDeflateDecompress),
                     nvcompBatchedDeflateDecompressAsync);
}

inline cost nvcomp_gzip(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedGzipDecompressDefaultOpts,
                     CUDEC_SCRATCH_QUERY(nvcompBatchedGzipDecompress),
                     nvcompBatchedGzipDecompressAsync);
}

inline cost nvcomp_gdeflate(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedGdeflateDecompressDefaultOpts,
                     CUDEC_SCRATCH_QUERY(nvcompBatchedGdeflateDecompress),
                     nvcompBatchedGdeflateDecompressAsync);
}

/// The peer of one of the benchmark's codecs, or null, and the alignment that it needs.
inline std::pair<trial, std::size_t> nvcomp_decoder(const std::string& name) {
  if (name == "lz4" || name == "lz4-hc")
    return {nvcomp_lz4, nvcompLZ4RequiredDecompressionAlignment};
  if (name == "snappy") return {nvcomp_snappy, nvcompSnappyRequiredDecompressionAlignment};
  // It runs out of scratch on the many blocks of `zstd-flushed`, and faults.
  if (name == "zstd" || name == "zstd-19")
    return {nvcomp_zstd, nvcompZstdRequiredDecompressionAlignment};
  if (name.starts_with("deflate"))
    return {nvcomp_deflate, nvcompDeflateRequiredDecompressionAlignment};
  if (name == "gzip" || name == "gzip-unverified")
    return {nvcomp_gzip, nvcompGzipRequiredDecompressionAlignment};
  if (name == "gdeflate") return {nvcomp_gdeflate, nvcompGdeflateRequiredDecompressionAlignment};
  return {};
}

template <class Options, class Bound, class ScratchQuery, class Compress>
cost time_nvcomp_encoder(const workload& batch, const settings& how, streams& out, Options options,
                         Bound bound, ScratchQuery query, Compress compress) {
  std::size_t capacity = 0;
  std::size_t scratch_bytes = 0;
  check(bound(batch.max_chunk_bytes, options, &capacity));
  check(query(batch.count, batch.max_chunk_bytes, options, &scratch_bytes, batch.decoded_bytes));
  out.allocate(batch.count, capacity);
  thrust::device_vector<char> scratch(scratch_bytes);
  thrust::device_vector<nvcompStatus_t> statuses(batch.count);
  const double seconds = median_seconds(how.runs, [&] {
    check(compress(raw(batch.inputs), raw(batch.input_sizes), batch.max_chunk_bytes, batch.count,
                   raw(scratch), scratch_bytes, raw(out.pointers), raw(out.sizes), options,
                   raw(statuses), nullptr));
  });
  return {seconds, scratch_bytes};
}

/// The peer of a codec that the benchmark encodes, or null.
inline encode_trial nvcomp_encoder(const std::string& name) {
  if (name == "lz4") {
    return [](const workload& batch, const settings& how, streams& out) {
      return time_nvcomp_encoder(batch, how, out, nvcompBatchedLZ4CompressDefaultOpts,
                                 nvcompBatchedLZ4CompressGetMaxOutputChunkSize,
                                 CUDEC_SCRATCH_QUERY(nvcompBatchedLZ4Compress),
                                 nvcompBatchedLZ4CompressAsync);
    };
  }
  if (name == "snappy") {
    return [](const workload& batch, const settings& how, streams& out) {
      return time_nvcomp_encoder(batch, how, out, nvcompBatchedSnappyCompressDefaultOpts,
                                 nvcompBatchedSnappyCompressGetMaxOutputChunkSize,
                                 CUDEC_SCRATCH_QUERY(nvcompBatchedSnappyCompress),
                                 nvcompBatchedSnappyCompressAsync);
    };
  }
  if (name == "deflate") {
    return [](const workload& batch, const settings& how, streams& out) {
      return time_nvcomp_encoder(batch, how, out, nvcompBatchedDeflateCompressDefaultOpts,
                                 nvcompBatchedDeflateCompressGetMaxOutputChunkSize,
                                 CUDEC_SCRATCH_QUERY(nvcompBatchedDeflateCompress),
                                 nvcompBatchedDeflateCompressAsync);
    };
  }
  if (name == "gdeflate") {
    return [](const workload& batch, const settings& how, streams& out) {
      return time_nvcomp_encoder(batch, how, out, nvcompBatchedGdeflateCompressDefaultOpts,
                                 nvcompBatchedGdeflateCompressGetMaxOutputChunkSize,
                                 CUDEC_SCRATCH_QUERY(nvcompBatchedGdeflateCompress),
                                 nvcompBatchedGdeflateCompressAsync);
    };
  }
  if (name != "zstd") return nullptr;
  return [](const workload& batch, const settings& how, streams& out) {
    return time_nvcomp_encoder(batch, how, out, nvcompBatchedZstdCompressDefaultOpts,
                               nvcompBatchedZstdCompressGetMaxOutputChunkSize,
                               CUDEC_SCRATCH_QUERY(nvcompBatchedZstdCompress),
                               nvcompBatchedZstdCompressAsync);
  };
}

} // namespace bench
