// Batches of the encoders that share a chunk's pieces among blocks, and `pack`.
#include <thrust/equal.h>

#include <catch2/catch_template_test_macros.hpp>

#include "gpu/device_vector.cuh"
#include "support/on_host.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::lz4_block;
using cudec::lz4_frame;
using cudec::snappy;

/// Chunks in one buffer, beside the streams that the host writes for them.
template <class Codec>
struct plain_batch {
  /// Every 97th has several pieces, of which some may be all literals.
  plain_batch(std::size_t chunks, std::uint32_t seed) : count{chunks} {
    random_source random{seed};
    const bytes source = sample(texture::patchwork, 300'000, random) + random.noise(150'000) +
                         sample(texture::words, 200'000, random);
    bytes plain;
    std::vector<std::size_t> from{0};
    std::vector<std::size_t> to{0};
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t size = random.below(i % 97 == 0 && i < 1000 ? 600'000 : 200);
      const std::uint8_t* const first = &source[random.below(source.size() - size)];
      const bytes chunk{first, first + size};
      const bytes stream = encode_on_host(Codec{}, chunk);
      plain = std::move(plain) + chunk;
      streams = std::move(streams) + stream;
      ends.push_back(streams.size());
      from.push_back(plain.size());
      to.push_back(to.back() + encoder.max_encoded_bytes(size));
    }
    input = plain;
    input_offsets = from;
    output_offsets = to;
    output.resize(to.back());
    packed.resize(streams.size());
  }

  cudec::status encode_and_pack(const cudec::batch_options& options, cudaStream_t stream) {
    const auto outputs = cudec::offset_chunks(raw(output), raw(output_offsets), count);
    const cudec::status launched =
        encoder.encode(cudec::offset_chunks(raw(input), raw(input_offsets), count), outputs,
                       raw(results), options, stream);
    if (launched != cudec::status::ok) return launched;
    return cudec::pack(outputs, raw(results), {raw(packed), packed.size()}, raw(offsets), stream);
  }

  /// Whether the packed streams are the host's. Then clears them for another run.
  [[nodiscard]] bool take_verdict() {
    check(cudaDeviceSynchronize());
    const bool right = download(offsets) == ends && download(packed) == streams;
    check(cudaMemset(raw(output), 0xff, output.size()));
    check(cudaMemset(raw(packed), 0xff, packed.size()));
    check(cudaDeviceSynchronize());
    return right;
  }

  std::size_t count;
  cudec::batch_encoder<Codec> encoder;
  bytes streams;
  std::vector<std::size_t> ends{0};
  thrust::device_vector<std::uint8_t> input;
  thrust::device_vector<std::uint8_t> output;
  thrust::device_vector<std::uint8_t> packed;
  thrust::device_vector<std::size_t> input_offsets;
  thrust::device_vector<std::size_t> output_offsets;
  thrust::device_vector<std::size_t> offsets = std::vector<std::size_t>(count + 1);
  thrust::device_vector<cudec::result> results = std::vector<cudec::result>(count);
};

TEMPLATE_TEST_CASE("a batch gives the host's streams with any number of blocks", "[reduced]",
                   lz4_block, lz4_frame, snappy, cudec::zstd, cudec::gzip, cudec::zlib,
                   cudec::blosc, cudec::gdeflate_tiles) {
  skip_without_gpu();
  plain_batch<TestType> batch{200, 1};
  check(batch.encode_and_pack({}, nullptr));
  CHECK(batch.take_verdict());

  const std::size_t enough = batch.encoder.workspace_bytes({batch.count, 600'000});
  const std::size_t least = batch.encoder.workspace_bytes({1, 0}) + 24 * batch.count;
  thrust::device_vector<char> memory(enough + 1);
  for (const std::size_t size : {enough, 3 * least, least}) {
    CAPTURE(size);
    check(batch.encode_and_pack({.workspace = {raw(memory) + 1, size}}, nullptr));
    CHECK(batch.take_verdict());
  }
  CHECK(batch.encode_and_pack({.workspace = {raw(memory), least / 2}}, nullptr) ==
        cudec::status::invalid_argument);
}

TEST_CASE("Zstandard encodes as a stage of a chain on the GPU", "[reduced]") {
  skip_without_gpu();
  plain_batch<cudec::serial<cudec::delta<std::uint8_t>, cudec::zstd>> batch{50, 1};
  check(batch.encode_and_pack({.max_chunk_bytes = 600'000}, nullptr));
  CHECK(batch.take_verdict());
}

TEMPLATE_TEST_CASE("a captured encoding of many chunks replays", "", lz4_block, cudec::zstd) {
  skip_without_gpu();
  plain_batch<TestType> batch{20'000, 2};
  thrust::device_vector<char> workspace;
  cudec::batch_options options;
  if (!cudec::detail::backend::has_memory_pools()) {
    workspace.resize(batch.encoder.workspace_bytes({batch.count, 600'000}));
    options.workspace = {raw(workspace), workspace.size()};
  }
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(batch.encode_and_pack(options, stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (int round = 0; round < 20; ++round) {
    check(cudaGraphLaunch(replay, stream));
    REQUIRE(batch.take_verdict());
  }
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}

TEST_CASE("each chunk may have its own encoder, and a bad one fails alone", "[reduced]") {
  skip_without_gpu();
  const bytes plain = random_source{3}.noise(100);
  const thrust::device_vector<std::uint8_t> input = plain;
  const std::vector<lz4_frame> codecs{{}, {.write_checksum = true, .level = 9}, {}};
  const thrust::device_vector<lz4_frame> on_gpu = codecs;
  const thrust::device_vector<const void*> pointers =
      std::vector<const void*>{raw(input), raw(input), nullptr};
  const thrust::device_vector<std::size_t> sizes = std::vector<std::size_t>(3, plain.size());
  thrust::device_vector<std::uint8_t> output(600);
  thrust::device_vector<cudec::result> results(3);
  thrust::device_vector<std::uint8_t> workspace(
      cudec::batch_encoder{codecs[1]}.workspace_bytes({3, plain.size()}));
  for (const auto& options :
       {cudec::batch_options{},
        cudec::batch_options{.workspace = {raw(workspace), workspace.size()}}}) {
    check(cudec::batch_encoder{cudec::per_chunk{raw(on_gpu), 3}}.encode(
        cudec::chunks(raw(pointers), raw(sizes), 3), cudec::equal_chunks(raw(output), 600, 200),
        raw(results), options, nullptr));
    CHECK(download(results) == std::vector{cudec::success(encode_on_host(codecs[0], plain).size()),
                                           cudec::success(encode_on_host(codecs[1], plain).size()),
                                           cudec::failure(cause::invalid_chunk)});
  }
}

TEMPLATE_TEST_CASE("one chunk may encode up to the limit, and an LZ4 frame or gzip further", "",
                   lz4_block, lz4_frame, snappy, cudec::zstd, cudec::gzip) {
  constexpr bool is_unlimited =
      std::is_same_v<TestType, lz4_frame> || std::is_same_v<TestType, cudec::gzip>;
  constexpr std::size_t size = is_unlimited ? std::size_t{5} << 30 : cudec::max_decoded_bytes;
  skip_without_memory(4 * size);
  const cudec::batch_encoder<TestType> encoder;
  random_source random{4};
  // Zeros, which decode quickly, around some data at each end.
  const bytes data = sample(texture::patchwork, 300'000, random) + random.noise(300'000);
  thrust::device_vector<std::uint8_t> plain(size + 1);
  thrust::copy(data.begin(), data.end(), plain.begin());
  thrust::copy(data.begin(), data.end(), plain.end() - std::ssize(data));
  thrust::device_vector<std::uint8_t> stream(encoder.max_encoded_bytes(size));
  thrust::device_vector<cudec::result> result(1);
  const auto whole = [](auto& buffer, std::size_t bytes) {
    return cudec::equal_chunks(raw(buffer), bytes, bytes);
  };

  check(encoder.encode(whole(plain, size + 1), whole(stream, stream.size()), raw(result), nullptr));
  CHECK(download(result).front().cause == (is_unlimited ? cause::none : cause::size_limit));
  check(encoder.encode(whole(plain, size), whole(stream, stream.size()), raw(result), nullptr));
  thrust::device_vector<std::uint8_t> decoded(size, 1);
  check(cudec::batch_decoder<TestType>{}.decode(whole(stream, download(result).front().bytes),
                                                whole(decoded, size), raw(result), nullptr));
  CHECK(download(result).front() == cudec::success(size));
  CHECK(thrust::equal(decoded.begin(), decoded.end(), plain.begin()));
}

} // namespace
} // namespace test
