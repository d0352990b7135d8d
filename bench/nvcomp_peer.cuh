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

#include "codecs.cuh"
#include "gpu.cuh"
#include "workload.cuh"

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
                     nvcompBatchedLZ4DecompressGetTempSizeAsync, nvcompBatchedLZ4DecompressAsync);
}

inline cost nvcomp_snappy(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedSnappyDecompressDefaultOpts,
                     nvcompBatchedSnappyDecompressGetTempSizeAsync,
                     nvcompBatchedSnappyDecompressAsync);
}

inline cost nvcomp_zstd(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedZstdDecompressDefaultOpts,
                     nvcompBatchedZstdDecompressGetTempSizeAsync, nvcompBatchedZstdDecompressAsync);
}

inline cost nvcomp_deflate(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedDeflateDecompressDefaultOpts,
                     nvcompBatchedDeflateDecompressGetTempSizeAsync,
                     nvcompBatchedDeflateDecompressAsync);
}

inline cost nvcomp_gzip(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedGzipDecompressDefaultOpts,
                     nvcompBatchedGzipDecompressGetTempSizeAsync, nvcompBatchedGzipDecompressAsync);
}

inline cost nvcomp_gdeflate(workload& batch, const settings& how) {
  return time_nvcomp(batch, how.runs, nvcompBatchedGdeflateDecompressDefaultOpts,
                     nvcompBatchedGdeflateDecompressGetTempSizeAsync,
                     nvcompBatchedGdeflateDecompressAsync);
}

/// The peer of one of the benchmark's codecs, or null.
inline trial nvcomp_decoder(const std::string& name) {
  if (name == "lz4") return nvcomp_lz4;
  if (name == "snappy") return nvcomp_snappy;
  if (name == "zstd" || name == "zstd-19") return nvcomp_zstd;
  if (name == "deflate") return nvcomp_deflate;
  if (name == "gzip" || name == "gzip-unverified") return nvcomp_gzip;
  return name == "gdeflate" ? nvcomp_gdeflate : nullptr;
}

template <const auto& Options, auto Bound, auto ScratchQuery, auto Compress>
cost time_nvcomp_encoder(const workload& batch, const settings& how, streams& out) {
  std::size_t capacity = 0;
  std::size_t scratch_bytes = 0;
  check(Bound(batch.max_chunk_bytes, Options, &capacity));
  check(ScratchQuery(batch.count, batch.max_chunk_bytes, Options, &scratch_bytes,
                     batch.decoded_bytes));
  out.allocate(batch.count, capacity);
  thrust::device_vector<char> scratch(scratch_bytes);
  thrust::device_vector<nvcompStatus_t> statuses(batch.count);
  const double seconds = median_seconds(how.runs, [&] {
    check(Compress(raw(batch.inputs), raw(batch.input_sizes), batch.max_chunk_bytes, batch.count,
                   raw(scratch), scratch_bytes, raw(out.pointers), raw(out.sizes), Options,
                   raw(statuses), nullptr));
  });
  return {seconds, scratch_bytes};
}

/// The peer of one of the three codecs that the benchmark encodes.
inline encode_trial nvcomp_encoder(const std::string& name) {
  if (name == "lz4") {
    return time_nvcomp_encoder<
        nvcompBatchedLZ4CompressDefaultOpts, nvcompBatchedLZ4CompressGetMaxOutputChunkSize,
        nvcompBatchedLZ4CompressGetTempSizeAsync, nvcompBatchedLZ4CompressAsync>;
  }
  if (name == "snappy") {
    return time_nvcomp_encoder<
        nvcompBatchedSnappyCompressDefaultOpts, nvcompBatchedSnappyCompressGetMaxOutputChunkSize,
        nvcompBatchedSnappyCompressGetTempSizeAsync, nvcompBatchedSnappyCompressAsync>;
  }
  return time_nvcomp_encoder<
      nvcompBatchedZstdCompressDefaultOpts, nvcompBatchedZstdCompressGetMaxOutputChunkSize,
      nvcompBatchedZstdCompressGetTempSizeAsync, nvcompBatchedZstdCompressAsync>;
}

} // namespace bench
