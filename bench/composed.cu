#include <thrust/host_vector.h>

#include <c/kernels.hpp>
#include <stdexcept>

#include "composed.cuh"
#include "encoders.hpp"
#include "framed_streams.hpp"
#include "gpu.cuh"
#include "joint_batch.cuh"

namespace bench {
namespace {

using shuffle = cudec::byte_shuffle<4>;

/// Against `Codec` alone on the same streams.
template <class Codec, encoder Encode>
table measure_chain(const std::string& name, const shape& batch, const std::vector<sample>& corpus,
                    const settings& how) {
  table measured{"shuffle, " + name, batch.name, batch.parts[0].count, {}, {}};
  for (const sample& source : corpus) {
    workload inner{batch, shuffled_in(source, batch.parts[0].bytes), Encode};
    workload whole{batch, source, framed::in_turn<shuffled<4>, Encode>};
    add_row(measured, source.name, whole.decoded_bytes, time_alone<Codec>(inner, how),
            time_alone<cudec::serial<shuffle, Codec>>(whole, how));
  }
  measured.add_geometric_mean();
  return measured;
}

/// The seconds that encoding the inputs of `plain` takes.
template <class Codec>
double time_encoder(const workload& plain, streams& out, const settings& how) {
  const cudec::batch_encoder<Codec> encoder;
  out.allocate(plain.count, encoder.max_encoded_bytes(plain.max_chunk_bytes));
  thrust::device_vector<char> workspace(
      how.workspace ? encoder.workspace_bytes({plain.count, plain.max_chunk_bytes}) : 0);
  cudec::batch_options options;
  if (how.workspace) options = {{raw(workspace), workspace.size()}, plain.max_chunk_bytes};
  thrust::device_vector<cudec::result> results(plain.count);
  const double seconds = median_seconds(how.runs, [&] {
    check(encoder.encode(cudec::chunks(raw(plain.inputs), raw(plain.input_sizes), plain.count),
                         cudec::chunks(raw(out.pointers), raw(out.sizes), plain.count),
                         raw(results), options, nullptr));
  });
  std::vector<std::size_t> sizes;
  for (const cudec::result& each : thrust::host_vector<cudec::result>{results}) {
    check(each.status);
    sizes.push_back(each.bytes);
  }
  out.sizes = sizes;
  return seconds;
}

/// Against LZ4 alone on shuffled data. Both must write the same streams.
table measure_encoding_chain(const shape& batch, const std::vector<sample>& corpus,
                             const settings& how) {
  table measured{"shuffle, lz4, encoding", batch.name, batch.parts[0].count, {}, {}};
  for (const sample& source : corpus) {
    const workload whole{batch, source, encode_copy};
    streams alone;
    streams chained;
    const double apart = time_encoder<cudec::lz4_block>({batch, source, shuffled<4>}, alone, how);
    add_row(measured, source.name, whole.decoded_bytes, apart,
            time_encoder<cudec::serial<shuffle, cudec::lz4_block>>(whole, chained, how));
    if (thrust::host_vector<std::size_t>{alone.sizes} !=
        thrust::host_vector<std::size_t>{chained.sizes}) {
      throw std::runtime_error{"a stream of the wrong size"};
    }
    require_equal({alone.pointers.begin(), alone.pointers.end()}, chained.pointers, chained.sizes);
  }
  measured.add_geometric_mean();
  return measured;
}

/// Against three batches in turn, each a third as long.
table measure_choice(shape batch, const std::vector<sample>& corpus, const settings& how) {
  using page = cudec::one_of<cudec::copy, cudec::snappy, cudec::zstd>;
  const page kinds[] = {cudec::copy{}, cudec::snappy{}, cudec::zstd{}};
  batch.parts[0].count = (batch.parts[0].count + 2) / 3;
  table measured{"one_of copy, snappy, zstd", batch.name, 3 * batch.parts[0].count, {}, {}};
  for (const sample& source : corpus) {
    workload stored{batch, source, encode_copy};
    workload snappy{batch, source, encode_snappy};
    workload zstd{batch, source, encode_zstd<3>};
    joint_batch all{{&stored, &snappy, &zstd}};
    std::vector<page> codecs;
    codecs.reserve(all.origins.size());
    for (const std::size_t origin : all.origins) codecs.push_back(kinds[origin]);
    const thrust::device_vector<page> on_gpu = codecs;
    const double apart = time_alone<cudec::copy>(stored, how) +
                         time_alone<cudec::snappy>(snappy, how) +
                         time_alone<cudec::zstd>(zstd, how);
    add_row(measured, source.name, all.decoded_bytes(), apart,
            all.time(cudec::per_chunk{raw(on_gpu), codecs.size()}, how));
  }
  measured.add_geometric_mean();
  return measured;
}

/// Against the large chunk and the small ones in turn. All come from the corpus, joined.
template <class Codec>
table measure_outlier(const std::string& name, encoder encode, const std::vector<sample>& corpus,
                      const settings& how) {
  constexpr std::size_t large_bytes = std::size_t{40} << 20;
  sample joined;
  for (std::size_t i = 0; joined.data.size() < large_bytes; ++i) {
    const bytes& more = corpus[i % corpus.size()].data;
    joined.data.insert(joined.data.end(), more.begin(), more.end());
  }
  table measured{name, "40 MiB among chunks of 64 KiB", 1, {}, {}};
  workload large{{"large", content::corpus, {{1, large_bytes}}}, joined, encode};
  const cudec::batch_options stated{.max_chunk_bytes = large_bytes};
  const double alone = joint_batch{{&large}}.time(Codec{}, how, stated);
  for (const std::size_t count : {100U, 200U, 1000U, 16'384U}) {
    workload small{{"small", content::corpus, {{count, 64 << 10}}}, joined, encode};
    joint_batch all{{&large, &small}};
    add_row(measured, std::to_string(count), all.decoded_bytes(),
            alone + time_alone<Codec>(small, how), all.time(Codec{}, how, stated));
  }
  return measured;
}

} // namespace

void report_composed(const std::vector<sample>& corpus, const std::vector<shape>& shapes,
                     const settings& how, reporter& report) {
  constexpr encoder encode_zlib = encode_deflate<libdeflate_zlib_compress>;
  for (const shape& batch : shapes) {
    if (batch.data != content::corpus || batch.parts.size() > 1) continue;
    report(measure_chain<cudec::lz4_block, encode_lz4<>>("lz4", batch, corpus, how));
    report(measure_chain<cudec::zstd, encode_zstd<3>>("zstd", batch, corpus, how));
    report(measure_chain<cudec::zlib, encode_zlib>("zlib", batch, corpus, how));
    report(measure_chain<cudec::lz4_frame, framed::encode_with<cudec::lz4_frame>>(
        "lz4-frame", batch, corpus, how));
    report(measure_encoding_chain(batch, corpus, how));
    report(measure_choice(batch, corpus, how));
  }
  report(measure_outlier<cudec::lz4_block>("lz4", encode_lz4<>, corpus, how));
  report(measure_outlier<cudec::snappy>("snappy", encode_snappy, corpus, how));
  report(measure_outlier<cudec::zstd>("zstd", encode_zstd<3>, corpus, how));
  report(measure_outlier<cudec::zlib>("zlib", encode_zlib, corpus, how));
}

} // namespace bench
