#include <thrust/host_vector.h>

#include <c/kernels.hpp>
#include <map>
#include <stdexcept>

#include "encoders.hpp"
#include "encoding.cuh"
#include "gpu.cuh"

#ifdef CUDEC_BENCH_NVCOMP
#include "nvcomp_peer.cuh"
#endif

namespace bench {
namespace {

template <class Codec>
cost time_codec(const Codec& format, const workload& batch, const settings& how, streams& out) {
  const cudec::batch_encoder encoder{format};
  out.allocate(batch.count, encoder.max_encoded_bytes(batch.max_chunk_bytes));
  const cudec::batch_shape bounds{batch.count, batch.max_chunk_bytes, batch.decoded_bytes};
  thrust::device_vector<char> workspace(how.workspace ? encoder.workspace_bytes(bounds) : 0);
  cudec::batch_options options;
  if (how.workspace) options.workspace = {raw(workspace), workspace.size()};
  thrust::device_vector<cudec::result> results(batch.count);
  const double seconds = median_seconds(how.runs, [&] {
    check(encoder.encode(cudec::chunks(raw(batch.inputs), raw(batch.input_sizes), batch.count),
                         cudec::chunks(raw(out.pointers), raw(out.sizes), batch.count),
                         raw(results), options, nullptr));
  });
  std::vector<std::size_t> sizes;
  for (const cudec::result outcome : thrust::host_vector<cudec::result>{results}) {
    check(outcome.status);
    sizes.push_back(outcome.bytes);
  }
  out.sizes = sizes;
  return {seconds, workspace.size() + take_pool_peak()};
}

template <class Codec>
cost time_encoder(const workload& batch, const settings& how, streams& out) {
  return time_codec(Codec{.level = how.level}, batch, how, out);
}

cost time_16_bit(const workload& batch, const settings& how, streams& out) {
  const cudec::serial chain{cudec::byte_shuffle<2>{}, cudec::zstd{.level = how.level}};
  return time_codec(chain, batch, how, out);
}

bool decode_16_bit(const bytes& stream, bytes& plain) {
  bytes planes = plain;
  if (!decode_zstd(stream, planes)) return false;
  const std::size_t count = plain.size() / 2;
  for (std::size_t i = 0; i < plain.size(); ++i)
    plain[i] = planes[i < 2 * count ? i % 2 * count + i / 2 : i];
  return true;
}

struct encoding {
  encode_trial encode;
  bool (*reference_decode)(const bytes& stream, bytes& plain);
};

const std::map<std::string, encoding>& encodings() {
  static const std::map<std::string, encoding> all{
      {"deflate", {time_encoder<cudec::deflate>, decode_with_zlib<-15>}},
      {"gdeflate", {time_encoder<cudec::gdeflate>, nullptr}}, // nvCOMP decodes it
      {"gzip", {time_encoder<cudec::gzip>, decode_with_zlib<31>}},
      {"lz4", {time_encoder<cudec::lz4_block>, decode_lz4}},
      {"snappy", {time_encoder<cudec::snappy>, decode_snappy}},
      {"zstd", {time_encoder<cudec::zstd>, decode_zstd}},
      {"zstd-16-bit", {time_16_bit, decode_16_bit}}};
  return all;
}

bytes download(const void* data, std::size_t size) {
  bytes copy(size);
  check(cudaMemcpy(copy.data(), data, size, cudaMemcpyDeviceToHost));
  return copy;
}

/// The reference decodes the stream of each distinct chunk, and all copies must have the same.
void check_with_reference(const workload& batch, const streams& out, const encoding& way) {
  const thrust::host_vector<const void*> originals = batch.expected;
  const thrust::host_vector<std::size_t> plain_sizes = batch.output_sizes;
  const thrust::host_vector<void*> pointers = out.pointers;
  const thrust::host_vector<std::size_t> sizes = out.sizes;
  std::map<std::pair<const void*, std::size_t>, std::size_t> first_copies;
  std::vector<const void*> models;
  for (std::size_t i = 0; i < batch.count; ++i) {
    const auto [first, is_new] = first_copies.try_emplace({originals[i], plain_sizes[i]}, i);
    models.push_back(pointers[first->second]);
    if (sizes[i] != sizes[first->second]) throw std::runtime_error{"copies of a chunk differ"};
    if (!is_new || way.reference_decode == nullptr) continue;
    bytes plain(plain_sizes[i]);
    if (!way.reference_decode(download(pointers[i], sizes[i]), plain) ||
        plain != download(originals[i], plain_sizes[i])) {
      throw std::runtime_error{"the reference does not decode chunk " + std::to_string(i)};
    }
  }
  require_equal(models, out.pointers, out.sizes);
}

/// Times one decoder on the streams, in place of the batch's own input.
cost decode_streams(workload& batch, const streams& out, trial decode, const settings& how) {
  const auto inputs = std::exchange(batch.inputs, out.pointers);
  const auto sizes = std::exchange(batch.input_sizes, out.sizes);
  const cost taken = decode(batch, how);
  batch.inputs = inputs;
  batch.input_sizes = sizes;
  return taken;
}

encode_trial peer_of([[maybe_unused]] const codec& format) {
#ifdef CUDEC_BENCH_NVCOMP
  return nvcomp_encoder(format.name);
#else
  return nullptr;
#endif
}

} // namespace

bool has_encoder(const codec& format) { return encodings().contains(format.name); }

table measure_encoding(const codec& format, const shape& batch, const std::vector<sample>& corpus,
                       const settings& how, bool with_peer) {
  const encoding& way = encodings().at(format.name);
  const encode_trial peer = with_peer ? peer_of(format) : nullptr;
  const settings once{1, how.workspace, 0};
  table measured{format.name + " encoder", batch.name, 0, {}, {}, "input GB/s"};
  streams out;
  for (const sample& source : samples_of(batch.data, corpus)) {
    workload work{batch, source, encode_copy};
    measured.chunks = work.count;
    measured.rows.push_back({source.name, {}});
    const auto add = [&](const std::string& name, cost taken) {
      measured.add(name, gigabytes_per_second(work.decoded_bytes, taken.seconds));
      measured.add(name + "_ratio",
                   static_cast<double>(work.decoded_bytes) /
                       static_cast<double>(thrust::reduce(out.sizes.begin(), out.sizes.end())));
      if (knows_scratch(how.workspace))
        measured.add(name + "_MiB", static_cast<double>(taken.scratch_bytes) / 0x1p20);
    };

    const cost ours = way.encode(work, how, out);
    add("cudec", ours);
    check_with_reference(work, out, way);
    measured.add("decode",
                 gigabytes_per_second(work.decoded_bytes,
                                      decode_streams(work, out, format.decode, how).seconds));
    if (with_peer && format.peer_decode != nullptr)
      decode_streams(work, out, format.peer_decode, once);
    if (peer == nullptr) continue;
    const cost theirs = peer(work, how, out);
    add("nvCOMP", theirs);
    decode_streams(work, out, format.decode, once);
    measured.add("times_nvCOMP", theirs.seconds / ours.seconds);
  }
  if (measured.rows.size() > 1) measured.add_geometric_mean();
  return measured;
}

} // namespace bench
