#include "encoding.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "codec.hpp"
#include "error.hpp"
#include "gpu.hpp"

namespace tool {
namespace {

/// A format that has frames gets many, so that the GPU can sum, and later decode, them all at once.
constexpr std::size_t frame_bytes = std::size_t{4} << 20;

/// Some input, in equal chunks. No input at all is one empty chunk.
struct step {
  cudec::const_byte_span plain;
  std::size_t chunk_bytes;
  std::size_t room; ///< For each chunk's stream.

  [[nodiscard]] std::size_t count() const {
    return plain.empty() ? 1 : (plain.size() - 1) / chunk_bytes + 1;
  }
};

/// A step's chunks, with its bytes at `plain` and its streams at `streams`.
struct chunk_arrays {
  std::vector<const void*> sources;
  std::vector<std::size_t> sizes;
  std::vector<void*> targets;
  std::vector<std::size_t> capacities;

  chunk_arrays(const step& next, const std::uint8_t* plain, std::uint8_t* streams)
      : capacities(next.count(), next.room) {
    for (std::size_t i = 0; i < next.count(); ++i) {
      sources.push_back(plain + i * next.chunk_bytes);
      sizes.push_back(std::min(next.chunk_bytes, next.plain.size() - i * next.chunk_bytes));
      targets.push_back(streams + i * next.room);
    }
  }

  /// `place(array)` gives where the batch finds an array.
  template <class Place>
  [[nodiscard]] cudec_batch batch(Place place, cudec_result* results) const {
    return {sizeof(cudec_batch),
            sizes.size(),
            place(sources),
            place(sizes),
            place(targets),
            place(capacities),
            results,
            nullptr,
            std::max<std::size_t>(sizes.front(), 1),
            nullptr,
            0,
            0,
            nullptr,
            nullptr};
  }
};

std::vector<cudec_result> encode_on_host(const codec& encoder, const step& next,
                                         cudec::byte_span streams) {
  std::vector<cudec_result> results(next.count());
  const chunk_arrays chunks{next, next.plain.data(), streams.data()};
  const cudec_batch batch =
      chunks.batch([](const auto& array) { return array.data(); }, results.data());
  check_host(cudec_codec_encode(encoder.get(), &batch, CUDEC_ON_HOST));
  return results;
}

std::vector<cudec_result> encode_on_gpu(const codec& encoder, const step& next,
                                        cudec::byte_span streams, std::size_t memory) {
  const std::size_t count = next.count();
  std::size_t scratch = 0;
  check_gpu(cudec_codec_encode_workspace_size(
      encoder.get(), count, std::max<std::size_t>(next.chunk_bytes, 1), &scratch));
  const std::size_t needed = next.plain.size() + streams.size() + scratch;
  if (needed > memory) throw over_budget{needed, true};

  std::vector<device_buffer> held;
  const auto allocate = [&](std::size_t bytes) {
    return held.emplace_back(allocate_on_gpu(bytes)).get();
  };
  const auto upload = [&](const auto& array) {
    const std::size_t bytes = std::span{array.data(), array.size()}.size_bytes();
    void* const copy = allocate(bytes);
    check_gpu(
        cudaMemcpy(copy, static_cast<const void*>(array.data()), bytes, cudaMemcpyHostToDevice));
    return static_cast<decltype(array.data())>(copy);
  };
  auto* const encoded = static_cast<std::uint8_t*>(allocate(streams.size()));
  auto* const outcomes = static_cast<cudec_result*>(allocate(count * sizeof(cudec_result)));
  cudec_batch batch = chunk_arrays{next, upload(next.plain), encoded}.batch(upload, outcomes);
  batch.workspace = allocate(scratch);
  batch.workspace_size = scratch;
  check_gpu(cudec_codec_encode(encoder.get(), &batch, nullptr));

  std::vector<cudec_result> results(count);
  check_gpu(
      cudaMemcpy(results.data(), outcomes, count * sizeof(cudec_result), cudaMemcpyDeviceToHost));
  for (std::size_t i = 0; i < count; ++i) {
    check_gpu(cudaMemcpy(streams.data() + i * next.room, encoded + i * next.room, results[i].bytes,
                         cudaMemcpyDeviceToHost));
  }
  return results;
}

} // namespace

void encode(const format& kind, const codec& encoder, source& input, sink& output,
            const encode_limits& limits, const progress& line) {
  const std::size_t most = std::max(limits.step_bytes / frame_bytes * frame_bytes, frame_bytes);
  buffer encoded;
  do {
    const std::optional<cudec::const_byte_span> held =
        kind.may_be_joined ? input.peek(most) : input.peek_all(cudec::max_decoded_bytes);
    if (!held) throw bad_data{cudec::cause::size_limit};
    step next{*held, kind.may_be_joined ? std::min(held->size(), frame_bytes) : held->size(), 0};
    check_host(cudec_codec_max_encoded_size(encoder.get(), next.chunk_bytes, &next.room));
    const cudec::byte_span streams = encoded.first(next.count() * next.room);
    const std::vector<cudec_result> results =
        limits.on_host ? encode_on_host(encoder, next, streams)
                       : encode_on_gpu(encoder, next, streams, limits.gpu_bytes);
    for (std::size_t i = 0; i < results.size(); ++i) {
      check(result_of(results[i]).cause);
      output.write(streams.subspan(i * next.room, results[i].bytes));
    }
    input.consume(held->size());
    line.show(input.consumed());
  } while (!input.peek(1).empty());
}

} // namespace tool
