#include <thrust/host_vector.h>

#include <c/byte_formats.hpp>
#include <stdexcept>

#include "composed.cuh"
#include "encoders.hpp"
#include "gpu.cuh"

namespace bench {
namespace {

using shuffle = cudec::byte_shuffle<4>;

bytes shuffled(std::span<const std::uint8_t> plain) {
  bytes planes(plain.begin(), plain.end());
  const std::size_t count = plain.size() / 4;
  for (std::size_t i = 0; i < 4 * count; ++i) planes[i % 4 * count + i / 4] = plain[i];
  return planes;
}

template <encoder Encode>
bytes encode_shuffled(std::span<const std::uint8_t> plain) {
  return Encode(shuffled(plain));
}

/// One LZ4 frame of 64 KiB blocks.
bytes encode_frame(std::span<const std::uint8_t> plain) {
  bytes frame(cudec::max_encoded_bytes(cudec::lz4_frame{}, plain.size()));
  cudec::result done{};
  check(cudec::batch_encoder<cudec::lz4_frame>{}.encode(
      cudec::chunks(&plain, 1), cudec::chunks(&frame, 1), &done, cudec::on_host));
  frame.resize(done.bytes);
  return frame;
}

/// The chunks of some workloads as one batch, each one's spread evenly through it.
class joint_batch {
 public:
  explicit joint_batch(const std::vector<workload*>& parts) : parts_{parts} {
    struct entry {
      double place;
      std::size_t part;
      std::size_t index;
    };
    std::vector<entry> order;
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::size_t count = parts[part]->count;
      for (std::size_t i = 0; i < count; ++i) {
        order.push_back({(static_cast<double>(i) + 0.5) / static_cast<double>(count), part, i});
      }
      shape_.max_chunk_bytes = std::max(shape_.max_chunk_bytes, parts[part]->max_chunk_bytes);
      shape_.total_bytes += parts[part]->decoded_bytes;
    }
    std::ranges::stable_sort(order, {}, &entry::place);
    const auto gather = [&]<class T>(thrust::device_vector<T> workload::* field) {
      std::vector<thrust::host_vector<T>> columns;
      columns.reserve(parts.size());
      for (const workload* part : parts) columns.emplace_back(part->*field);
      std::vector<T> values;
      values.reserve(order.size());
      for (const entry& each : order) values.push_back(columns[each.part][each.index]);
      return values;
    };
    inputs_ = gather(&workload::inputs);
    input_sizes_ = gather(&workload::input_sizes);
    outputs_ = gather(&workload::outputs);
    output_sizes_ = sizes_ = gather(&workload::output_sizes);
    for (const entry& each : order) origins.push_back(each.part);
    shape_.chunks = order.size();
  }

  /// The seconds that decoding takes. It checks each result and byte.
  template <class Codecs>
  double time(const Codecs& codecs, const settings& how) {
    const cudec::batch_decoder decoder{codecs};
    thrust::device_vector<char> workspace(how.workspace ? decoder.workspace_bytes(shape_) : 0);
    cudec::batch_options options;
    if (how.workspace) options = {{raw(workspace), workspace.size()}, shape_.max_chunk_bytes};
    thrust::device_vector<cudec::result> results(shape_.chunks);
    for (workload* part : parts_) part->poison();
    const double seconds = median_seconds(how.runs, [&] {
      check(decoder.decode(cudec::chunks(raw(inputs_), raw(input_sizes_), shape_.chunks),
                           cudec::chunks(raw(outputs_), raw(output_sizes_), shape_.chunks),
                           raw(results), options, nullptr));
    });
    const thrust::host_vector<cudec::result> actual = results;
    if (!std::ranges::equal(actual, sizes_, {}, {}, cudec::success))
      throw std::runtime_error{"a wrong result"};
    for (const workload* part : parts_) part->verify();
    return seconds;
  }

  [[nodiscard]] std::size_t decoded_bytes() const { return shape_.total_bytes; }

  std::vector<std::size_t> origins; ///< The part that each chunk is from.

 private:
  std::vector<workload*> parts_;
  cudec::batch_shape shape_;
  std::vector<std::size_t> sizes_;
  thrust::device_vector<const void*> inputs_;
  thrust::device_vector<std::size_t> input_sizes_;
  thrust::device_vector<void*> outputs_;
  thrust::device_vector<std::size_t> output_sizes_;
};

template <class Codec>
double time_alone(workload& part, const settings& how) {
  return joint_batch{{&part}}.time(Codec{}, how);
}

void add_row(table& measured, const std::string& name, std::size_t size, double apart,
             double composed) {
  measured.rows.push_back({name, {}});
  measured.add("apart", gigabytes_per_second(size, apart));
  measured.add("composed", gigabytes_per_second(size, composed));
  measured.add("percent", 100 * apart / composed);
}

/// `source`, with each of its chunks shuffled.
sample shuffled_in(sample source, std::size_t chunk_bytes) {
  for (std::size_t at = 0; at + chunk_bytes <= source.data.size(); at += chunk_bytes) {
    std::ranges::copy(shuffled(std::span{source.data}.subspan(at, chunk_bytes)), &source.data[at]);
  }
  return source;
}

/// Against `Codec` alone on the same streams.
template <class Codec, encoder Encode>
table measure_chain(const std::string& name, const shape& batch, const std::vector<sample>& corpus,
                    const settings& how) {
  table measured{"shuffle, " + name, batch.name, batch.parts[0].count, {}, {}};
  for (const sample& source : corpus) {
    workload inner{batch, shuffled_in(source, batch.parts[0].bytes), Encode};
    workload whole{batch, source, encode_shuffled<Encode>};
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
    const double apart = time_encoder<cudec::lz4_block>({batch, source, shuffled}, alone, how);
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
  const double alone = time_alone<Codec>(large, how);
  for (const std::size_t count : {100U, 200U, 1000U, 16'384U}) {
    workload small{{"small", content::corpus, {{count, 64 << 10}}}, joined, encode};
    joint_batch all{{&large, &small}};
    add_row(measured, std::to_string(count), all.decoded_bytes(),
            alone + time_alone<Codec>(small, how), all.time(Codec{}, how));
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
    report(measure_chain<cudec::lz4_frame, encode_frame>("lz4-frame", batch, corpus, how));
    report(measure_encoding_chain(batch, corpus, how));
    report(measure_choice(batch, corpus, how));
  }
  report(measure_outlier<cudec::lz4_block>("lz4", encode_lz4<>, corpus, how));
  report(measure_outlier<cudec::snappy>("snappy", encode_snappy, corpus, how));
  report(measure_outlier<cudec::zstd>("zstd", encode_zstd<3>, corpus, how));
  report(measure_outlier<cudec::zlib>("zlib", encode_zlib, corpus, how));
}

} // namespace bench
