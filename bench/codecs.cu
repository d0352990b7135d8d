#include <lz4.h>
#include <snappy.h>
#include <thrust/host_vector.h>
#include <zstd.h>

#include <cudec/cudec.hpp>
#include <memory>
#include <stdexcept>

#include "codecs.cuh"
#include "gpu.cuh"

#ifdef CUDEC_BENCH_NVCOMP
#include "nvcomp_peer.cuh"
#endif

namespace bench {
namespace {

bytes encode_lz4(std::span<const std::uint8_t> plain) {
  const auto size = static_cast<int>(plain.size());
  bytes block(static_cast<std::size_t>(LZ4_compressBound(size)));
  const int written = LZ4_compress_default(reinterpret_cast<const char*>(plain.data()),
                                           reinterpret_cast<char*>(block.data()), size,
                                           static_cast<int>(block.size()));
  block.resize(static_cast<std::size_t>(written));
  return block;
}

bytes encode_snappy(std::span<const std::uint8_t> plain) {
  std::string stream;
  snappy::Compress(reinterpret_cast<const char*>(plain.data()), plain.size(), &stream);
  return {stream.begin(), stream.end()};
}

template <int Level, bool Checksum = false, bool StatesSize = true>
bytes encode_zstd(std::span<const std::uint8_t> plain) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context{ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx};
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, Level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, Checksum ? 1 : 0);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_contentSizeFlag, StatesSize ? 1 : 0);
  bytes frame(ZSTD_compressBound(plain.size()));
  frame.resize(
      ZSTD_compress2(context.get(), frame.data(), frame.size(), plain.data(), plain.size()));
  return frame;
}

bytes encode_copy(std::span<const std::uint8_t> plain) { return {plain.begin(), plain.end()}; }

/// Times `call(decoder, results, options)`, and checks that each result is its chunk's size.
template <class Codec, class Call>
cost time_cudec(const workload& batch, const settings& how, Call call) {
  const cudec::batch_decoder<Codec> decoder;
  const cudec::batch_shape bounds{batch.count, batch.max_chunk_bytes, batch.decoded_bytes};
  thrust::device_vector<char> workspace(how.workspace ? decoder.workspace_bytes(bounds) : 0);
  cudec::batch_options options{.group_size = how.group_size};
  if (how.workspace) options.workspace = {raw(workspace), workspace.size()};
  thrust::device_vector<cudec::result> results(batch.count);
  const double seconds = median_seconds(how.runs, [&] {
    const cudec::status launched = call(decoder, raw(results), options);
    if (launched != cudec::status::ok) throw std::runtime_error{cudec::to_string(launched)};
  });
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

template <class Codec>
cost decode(workload& batch, const settings& how) {
  const auto outputs = cudec::chunks(raw(batch.outputs), raw(batch.output_sizes), batch.count);
  batch.poison();
  const cost measured =
      time_cudec<Codec>(batch, how, [&](const auto& decoder, auto* results, const auto& options) {
        return decoder.decode(inputs_of(batch), outputs, results, options, nullptr);
      });
  batch.verify();
  return measured;
}

template <class Codec>
cost decoded_sizes(workload& batch, const settings& how) {
  return time_cudec<Codec>(
      batch, how, [&](const auto& decoder, auto* results, const auto& options) {
        return decoder.decoded_sizes(inputs_of(batch), results, options, nullptr);
      });
}

#ifdef CUDEC_BENCH_NVCOMP
constexpr trial peer_lz4 = nvcomp_lz4;
constexpr trial peer_snappy = nvcomp_snappy;
constexpr trial peer_zstd = nvcomp_zstd;
#else
constexpr trial peer_lz4 = nullptr;
constexpr trial peer_snappy = nullptr;
constexpr trial peer_zstd = nullptr;
#endif

} // namespace

std::vector<codec> all_codecs() {
  return {
      {"lz4", encode_lz4, decode<cudec::lz4_block>, decoded_sizes<cudec::lz4_block>, peer_lz4},
      {"snappy", encode_snappy, decode<cudec::snappy>, decoded_sizes<cudec::snappy>, peer_snappy},
      {"zstd", encode_zstd<3>, decode<cudec::zstd>, decoded_sizes<cudec::zstd>, peer_zstd},
      {"zstd-19", encode_zstd<19>, decode<cudec::zstd>, decoded_sizes<cudec::zstd>, peer_zstd},
      {"zstd-checksum", encode_zstd<3, true>, decode<cudec::zstd>, decoded_sizes<cudec::zstd>,
       nullptr},
      {"zstd-unsized", encode_zstd<3, false, false>, decode<cudec::zstd>,
       decoded_sizes<cudec::zstd>, nullptr},
      {"copy", encode_copy, decode<cudec::copy>, decoded_sizes<cudec::copy>, nullptr},
  };
}

std::string describe_peer() {
#ifdef CUDEC_BENCH_NVCOMP
  return "nvCOMP " + nvcomp_version();
#else
  return "built without nvCOMP";
#endif
}

} // namespace bench
