// Containers in a batch: their workspace, their options, and sizes past 32 bits.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "gpu/device_tasks.cuh"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

constexpr cudec::batch_decoder<cudec::lz4_frame> frames;

TEST_CASE("a graph captures a batch of containers, in a workspace at any alignment",
          "[reduced][long][containers]") {
  skip_without_gpu();
  random_source random{1};
  const bytes plain = sample(texture::patchwork, 300'000, random);
  const bytes frame = lz4_frame_of(plain, {});
  const std::vector<task> tasks{{frame, plain.size()}, {frame, plain.size() + 1}};
  const device_tasks batch{tasks, {}};
  device_memory memory;
  const cudec::batch_options options{
      .workspace = memory.allocate(1, frames.workspace_bytes({2, plain.size() + 1, 0})),
      .exact = true};

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(frames.decode(cudec::chunks(batch.inputs, 2), cudec::chunks(batch.outputs, 2),
                      batch.decoded, options, stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  for (int i = 0; i < 2; ++i) check(cudaGraphLaunch(replay, stream));
  const std::vector<outcome> outcomes = batch.outcomes();
  CHECK((outcomes[0].output == plain));
  CHECK(outcomes[1].decoded == failure(cause::size_mismatch));
  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
}

TEST_CASE("an invalid chunk among containers fails alone", "[reduced][containers]") {
  skip_without_gpu();
  const bytes frame = lz4_frame_of(random_source{2}.noise(9000), {.flush_bytes = 500});
  device_memory memory;
  const std::vector<std::int64_t> from{0, std::ssize(frame), 0};
  auto* const results = memory.upload(std::vector<cudec::result>(2));
  check(frames.decode(cudec::offset_chunks(memory.upload(frame), memory.upload(from), 2),
                      cudec::equal_chunks(memory.allocate(0, 18'000).data(), 18'000, 9000), results,
                      nullptr));
  CHECK(download(results, 2) == std::vector{success(9000), failure(cause::invalid_chunk)});
}

TEST_CASE("one LZ4 frame may be over 4 GiB, before and after decoding", "[containers]") {
  constexpr std::size_t copies = 1100;
  constexpr std::size_t period = std::size_t{4} << 20;
  skip_without_memory(2 * copies * period + period);
  random_source random{3};
  bytes plain = random.noise(period);
  std::copy_n(plain.begin(), 3000, plain.begin() + 5000);
  const bytes one = lz4_frame_of(plain, {.linked = GENERATE(false, true)});
  constexpr std::size_t header = 7;
  const std::size_t body = one.size() - header - 4;

  device_memory memory;
  const cudec::byte_span input = memory.allocate(0, one.size() + (copies - 1) * body);
  const cudec::byte_span output = memory.allocate(0, copies * period);
  check(cudaMemcpy(input.data(), one.data(), one.size(), cudaMemcpyDefault));
  for (std::size_t i = 1; i < copies; ++i) {
    check(cudaMemcpy(&input[header + i * body], &input[header], body, cudaMemcpyDefault));
  }
  check(cudaMemset(input.last(4).data(), 0, 4));
  auto* const results = memory.upload(std::vector<cudec::result>(2));
  const auto inputs = cudec::equal_chunks(input.data(), input.size(), input.size());
  check(frames.decode(inputs, cudec::equal_chunks(output.data(), output.size(), output.size()),
                      results, nullptr));
  check(frames.decoded_sizes(inputs, results + 1, nullptr));
  REQUIRE(input.size() > std::size_t{1} << 32);
  CHECK(download(results, 2) == std::vector(2, success(output.size())));
  for (const std::size_t copy : {std::size_t{0}, std::size_t{512}, std::size_t{1024}, copies - 1}) {
    CHECK((download(&output[copy * period], period) == plain));
  }
}

} // namespace
} // namespace test
