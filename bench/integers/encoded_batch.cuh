// The expected output, cut into equal chunks and encoded by cudec, with the streams end to end.
#pragma once

#include <cstddef>
#include <vector>

#include "integers/harness.cuh"

namespace bench {

struct encoded_batch {
  template <class Codec>
  encoded_batch(harness& bench, const Codec& codec, std::size_t chunks) {
    const cudec::batch_encoder<Codec> encoder{codec};
    const auto inputs = cudec::equal_chunks(bench.expected(), output_bytes, output_bytes / chunks);
    const std::size_t room = encoder.max_encoded_bytes(output_bytes / chunks);
    data.resize(chunks * room);
    const auto encode_to = [&](const auto& outputs) {
      return bench.time_batch(encoder, chunks, [&](auto* results, const auto& options) {
        return encoder.encode(inputs, outputs, results, options, nullptr);
      });
    };
    seconds = encode_to(cudec::equal_chunks(raw(data), data.size(), room));

    std::vector<std::size_t> ends{0};
    for (const cudec::result& each : bench.results) ends.push_back(ends.back() + each.bytes);
    bytes = ends.back();
    offsets = ends;
    encode_to(cudec::offset_chunks(raw(data), raw(offsets), chunks));
  }

  [[nodiscard]] auto streams() const {
    return cudec::offset_chunks(raw(data), raw(offsets), offsets.size() - 1);
  }

  device_array<std::uint8_t> data;
  device_array<std::size_t> offsets;
  std::size_t bytes = 0;
  double seconds = 0; ///< Of encoding.
};

/// A row of the usual figures for decoding, then the compression and the speed of encoding.
template <class Codec>
table::row round_trip(harness& bench, const std::string& name, const Codec& codec,
                      const encoded_batch& batch) {
  table::row row = bench.row(name, batch.bytes, bench.time_decoding(codec, batch.streams()));
  row.figures.push_back(double{output_bytes} / static_cast<double>(batch.bytes));
  row.figures.push_back(gigabytes_per_second(output_bytes, batch.seconds));
  return row;
}

} // namespace bench
