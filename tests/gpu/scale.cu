// Batches that are huge, replayed or concurrent.
#include <thrust/iterator/constant_iterator.h>

#include <catch2/generators/catch_generators.hpp>
#include <future>

#include "gpu/packed_batch.cuh"

namespace test {
namespace {

using cudec::success;

/// Counts the bytes that are not `pattern`, over and over.
__global__ void count_wrong(cudec::const_byte_span data, cudec::const_byte_span pattern,
                            unsigned long long* wrong) {
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < data.size(); i += threads) {
    if (data[i] != pattern[i % pattern.size()]) atomicAdd(wrong, 1);
  }
}

bool repeats(const thrust::device_vector<std::uint8_t>& data, const bytes& plain) {
  const thrust::device_vector<std::uint8_t> pattern = plain;
  thrust::device_vector<unsigned long long> wrong(1);
  count_wrong<<<1024, 256>>>({raw(data), data.size()}, {raw(pattern), pattern.size()}, raw(wrong));
  check(cudaGetLastError());
  return download(wrong).front() == 0;
}

/// Decodes `count` copies of one block, which all read the same input.
std::vector<cudec::result> decode_copies(const bytes& block, std::size_t count,
                                         thrust::device_vector<std::uint8_t>& output,
                                         std::uint32_t group_size = 0) {
  const thrust::device_vector<std::uint8_t> input = block;
  thrust::device_vector<cudec::result> results(count);
  check(lz4.decode(cudec::chunks(thrust::make_constant_iterator(raw(input)),
                                 thrust::make_constant_iterator(block.size()), count),
                   cudec::equal_chunks(raw(output), output.size(), output.size() / count),
                   raw(results), {.group_size = group_size}, nullptr));
  return download(results);
}

TEST_CASE("a batch may decode to more than 4 GiB") {
  constexpr std::size_t count = 5000;
  constexpr std::size_t size = 1'000'003;
  skip_without_memory(count * size);
  random_source random{1};
  const bytes plain = sample(texture::patchwork, size, random);
  thrust::device_vector<std::uint8_t> output(count * size);
  const bytes block = lz4_format::reference().encode(plain, {}, encoders::usual).front();
  CHECK(decode_copies(block, count, output) == std::vector(count, success(size)));
  CHECK(repeats(output, plain));
}

TEST_CASE("one chunk may decode to the limit and no further") {
  constexpr std::size_t limit = cudec::max_decoded_bytes;
  skip_without_memory(limit + 100);
  const bytes period{'a', 'b', 'c'};
  // A long match, then short tokens up to the limit.
  const bytes most =
      lz4_sequence(period, 3, limit - 3 - 3000 - 13) + repeated(lz4_sequence({}, 3, 6), 500);
  thrust::device_vector<std::uint8_t> output(limit + 100);
  const bytes ending = repeated(period, 5);
  CHECK(decode_copies(most + lz4_last(ending), 1, output).front() ==
        cudec::failure(cudec::cause::size_limit));
  CHECK(decode_copies(most + lz4_last({ending.begin(), ending.begin() + 13}), 1, output).front() ==
        success(limit));
  output.resize(limit);
  CHECK(repeats(output, period));
}

TEST_CASE("short tokens may go on for longer than one source map reaches") {
  constexpr std::size_t tokens = 1'400'000;
  constexpr std::size_t size = tokens * 210 + 12;
  static_assert(size > cudec::detail::lz::source_map::reach);
  skip_without_memory(2 * size);
  const bytes period{'a', 'b', 'c'};
  const bytes block =
      repeated(lz4_sequence(repeated(period, 33), 99, 111), tokens) + lz4_last(repeated(period, 4));
  for (const std::uint32_t group_size : {32U, 64U, 512U, 1024U}) {
    thrust::device_vector<std::uint8_t> output(size);
    CHECK(decode_copies(block, 1, output, group_size).front() == success(size));
    CHECK(repeats(output, period));
  }
}

TEST_CASE("blocks can share a chunk whose result lies in the host's memory") {
  skip_without_gpu();
  random_source random{1};
  const bytes plain = sample(texture::words, 300'000, random);
  const thrust::device_vector<std::uint8_t> input =
      lz4_format::reference().encode(plain, {}, encoders::usual).front();
  thrust::device_vector<std::uint8_t> output(plain.size());
  cudec::result* outcome = nullptr;
  check(cudaMallocHost(&outcome, sizeof(*outcome)));
  check(lz4.decode(cudec::equal_chunks(raw(input), input.size(), input.size()),
                   cudec::equal_chunks(raw(output), output.size(), output.size()), outcome,
                   nullptr));
  CHECK(download(output) == plain);
  CHECK(*outcome == success(plain.size()));
  check(cudaFreeHost(outcome));
}

TEST_CASE("a batch may have a million chunks") {
  skip_without_gpu();
  packed_batch batch{1'000'000, 1};
  check(lz4.decode(batch.inputs(), batch.outputs(), raw(batch.results), nullptr));
  CHECK(batch.take_verdict());
}

TEST_CASE("a captured call replays, and plans anew for the sizes that it then finds", "[reduced]") {
  skip_without_gpu();
  packed_batch batch{600, 2};
  thrust::device_vector<char> workspace(lz4.workspace_bytes({.chunks = batch.count}));
  cudec::batch_options options;
  if (GENERATE(false, true) || !cudec::detail::backend::has_memory_pools())
    options.workspace = {raw(workspace), workspace.size()};

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(lz4.decode(batch.inputs(), batch.outputs(), raw(batch.results), options, stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));

  const thrust::device_vector<std::int64_t> offsets = batch.input_offsets;
  for (int round = 0; round < 2; ++round) {
    check(cudaMemset(raw(batch.input_offsets), 0, offsets.size() * sizeof(std::int64_t)));
    check(cudaGraphLaunch(replay, stream));
    CHECK(download(batch.results) == std::vector(batch.count, success(0)));

    batch.input_offsets = offsets;
    check(cudaGraphLaunch(replay, stream));
    CHECK(batch.take_verdict());
  }
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}

TEST_CASE("four threads on four streams share one decoder") {
  skip_without_gpu();
  const auto decode_often = [](std::uint32_t seed) {
    packed_batch batch{std::size_t{50} << 2 * seed, seed};
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaDeviceSynchronize());
    int right = 0;
    for (int round = 0; round < 10; ++round) {
      for (int call = 0; call < 10; ++call) {
        check(lz4.decode(batch.inputs(), batch.outputs(), raw(batch.results), stream));
      }
      if (batch.take_verdict()) ++right;
    }
    check(cudaStreamDestroy(stream));
    return right;
  };
  std::vector<std::future<int>> threads(4);
  for (std::uint32_t i = 0; i < 4; ++i)
    threads[i] = std::async(std::launch::async, decode_often, i + 1);
  for (auto& thread : threads) CHECK(thread.get() == 10);
}

} // namespace
} // namespace test
