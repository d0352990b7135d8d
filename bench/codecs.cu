#include <thrust/host_vector.h>

#include <c/kernels.hpp>
#include <stdexcept>
#include <tuple>

#include "codecs.cuh"
#include "encoders.hpp"
#include "framed_streams.hpp"
#include "gpu.cuh"

#ifdef CUDEC_BENCH_NVCOMP
#include "nvcomp_peer.cuh"
#endif

namespace bench {
namespace {

/// Times `call(decoder, results, options)`, and checks that each result is its chunk's size.
template <class Codec, class Call>
cost time_cudec(const Codec& format, const workload& batch, const settings& how, Call call) {
  const cudec::batch_decoder decoder{format};
  const cudec::batch_shape bounds{batch.count, batch.max_chunk_bytes, batch.decoded_bytes};
  thrust::device_vector<char> workspace(how.workspace ? decoder.workspace_bytes(bounds) : 0);
  cudec::batch_options options{.group_size = how.group_size};
  if (how.workspace) options.workspace = {raw(workspace), workspace.size()};
  thrust::device_vector<cudec::result> results(batch.count);
  const double seconds =
      median_seconds(how.runs, [&] { check(call(decoder, raw(results), options)); });
  const thrust::host_vector<cudec::result> actual = results;
  const thrust::host_vector<std::size_t> sizes = batch.output_sizes;
  for (std::size_t i = 0; i < batch.count; ++i) {
    if (actual[i] != cudec::success(sizes[i])) {
      throw std::runtime_error{"wrong result for chunk " + std::to_string(i) + ", with the cause " +
                               cudec::to_string(actual[i].cause)};
    }
  }
  return {seconds, workspace.size() + take_pool_peak()};
}

auto inputs_of(const workload& batch) {
  return cudec::chunks(raw(batch.inputs), raw(batch.input_sizes), batch.count);
}

template <class Codec, bool Verifies>
cost decode(workload& batch, const settings& how) {
  Codec format{};
  if constexpr (!Verifies) format.verify_checksum = false;
  const auto outputs = cudec::chunks(raw(batch.outputs), raw(batch.output_sizes), batch.count);
  batch.poison();
  const cost measured =
      time_cudec(format, batch, how, [&](const auto& decoder, auto* results, const auto& options) {
        return decoder.decode(inputs_of(batch), outputs, results, options, nullptr);
      });
  batch.verify();
  return measured;
}

template <class Codec>
cost decoded_sizes(workload& batch, const settings& how) {
  return time_cudec(Codec{}, batch, how,
                    [&](const auto& decoder, auto* results, const auto& options) {
                      return decoder.decoded_sizes(inputs_of(batch), results, options, nullptr);
                    });
}

template <class Codec, bool Verifies = true>
codec entry(const std::string& name, encoder encode) {
  return {name, encode, decode<Codec, Verifies>, decoded_sizes<Codec>};
}

} // namespace

std::vector<codec> all_codecs() {
  std::vector<codec> all{
      entry<cudec::lz4_block>("lz4", encode_lz4<>),
      entry<cudec::lz4_block>("lz4-hc", encode_lz4<true>),
      entry<cudec::snappy>("snappy", encode_snappy),
      entry<cudec::zstd>("zstd", encode_zstd<3>),
      entry<cudec::zstd>("zstd-19", encode_zstd<19>),
      entry<cudec::zstd>("zstd-checksum", encode_zstd<3, true>),
      entry<cudec::zstd>("zstd-unsized", encode_zstd<3, false, false>),
      entry<cudec::zstd>("zstd-flushed", encode_flushed_zstd<1024>),
      entry<cudec::serial<cudec::byte_shuffle<2>, cudec::zstd>>(
          "zstd-16-bit", framed::in_turn<shuffled<2>, encode_zstd<3>>),
      entry<cudec::deflate>("deflate", encode_deflate<libdeflate_deflate_compress>),
      entry<cudec::deflate>("deflate-by-zlib", encode_with_zlib<>),
      entry<cudec::deflate>("deflate-flushed", encode_with_zlib<1024>),
      entry<cudec::zlib>("zlib", encode_deflate<libdeflate_zlib_compress>),
      entry<cudec::gzip>("gzip", encode_deflate<libdeflate_gzip_compress>),
      entry<cudec::gzip, false>("gzip-unverified", encode_deflate<libdeflate_gzip_compress>),
      entry<cudec::copy>("copy", encode_copy),
  };
#ifdef CUDEC_BENCH_NVCOMP
  all.push_back(entry<cudec::gdeflate>("gdeflate", encode_gdeflate));
  all.back().max_chunk_bytes = tile_bytes;
  all.push_back(entry<cudec::gdeflate_tiles>("gdeflate-tiles", encode_gdeflate_tiles));
  for (codec& each : all) {
    std::tie(each.peer_decode, each.peer_alignment) = nvcomp_decoder(each.name);
  }
#endif
  return all;
}

std::string describe_peer() {
#ifdef CUDEC_BENCH_NVCOMP
  return "nvCOMP " + nvcomp_version();
#else
  return "built without nvCOMP";
#endif
}

} // namespace bench
