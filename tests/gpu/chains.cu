// How a batch shares scratch among the chunks of a chain, and chains in a user's kernel.
#include <catch2/generators/catch_generators.hpp>

#include "formats/all.hpp"
#include "gpu/device_memory.cuh"
#include "gpu/packed_batch.cuh"
#include "support/numbers.hpp"
#include "support/scaled.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::success;

constexpr cudec::batch_decoder<codecs::through_scratch> chain;

TEST_CASE("a chain's chunks take turns in whatever scratch there is", "[reduced]") {
  skip_without_gpu();
  packed_batch batch{600, 1, oracle_of(codecs::through_scratch{})};
  constexpr std::size_t largest = 200'000;
  const std::size_t one_slot = chain.workspace_bytes({batch.count}) + largest;
  const std::size_t all_slots = chain.workspace_bytes({batch.count, largest});
  const std::size_t lent = GENERATE_COPY(std::size_t{0}, one_slot, 3 * one_slot, all_slots);
  device_memory memory;
  cudec::batch_options options{.max_chunk_bytes = largest};
  if (lent != 0) options.workspace = memory.allocate(5, lent);
  check(chain.decode(batch.inputs(), batch.outputs(), raw(batch.results), options, nullptr));
  CHECK(batch.take_verdict());
}

TEST_CASE("a chain may have more chunks than scratch has slots") {
  skip_without_gpu();
  packed_batch batch{50'000, 2, oracle_of(codecs::through_scratch{})};
  check(chain.decode(batch.inputs(), batch.outputs(), raw(batch.results), nullptr));
  CHECK(batch.take_verdict());
}

TEST_CASE("a chunk above max_chunk_bytes fails alone", "[reduced]") {
  skip_without_gpu();
  packed_batch batch{600, 3, oracle_of(codecs::through_scratch{})};
  check(chain.decode(batch.inputs(), batch.outputs(), raw(batch.results), {.max_chunk_bytes = 256},
                     nullptr));
  for (cudec::result& each : batch.expected) {
    if (each.bytes > 256) each = cudec::failure(cause::scratch_too_small);
  }
  CHECK(batch.expected.front().cause == cause::scratch_too_small);
  CHECK(download(batch.results) == batch.expected);
}

using prices = cudec::serial<scaled, codecs::gaps, cudec::vbyte>;

__global__ void add_prices(prices codec, cudec::const_byte_span stream, double* sums,
                           cudec::result* outcome) {
  __shared__ cudec::storage_t<prices, cudec::block<64>> storage;
  const cudec::result visited =
      cudec::for_each(codec, cudec::block<64>{}, stream, storage,
                      [&](std::size_t index, double value) { sums[index] += value; });
  if (threadIdx.x == 0) *outcome = visited;
}

TEST_CASE("for_each hands a user's kernel each value of a stream, through a user's map",
          "[reduced]") {
  skip_without_gpu();
  random_source random{4};
  const numbers steps = random_numbers(3001, 32, random);
  const oracle reference = oracle_of(cudec::serial<codecs::gaps, cudec::vbyte>{});
  const thrust::device_vector<std::uint8_t> stream =
      reference.encode(words(steps), {}, encoders::usual).front();
  thrust::device_vector<double> sums(steps.size());
  thrust::device_vector<cudec::result> outcome(1);
  add_prices<<<1, 64>>>({{.step = 0.5}, {}, {}}, {raw(stream), stream.size()}, raw(sums),
                        raw(outcome));
  CHECK(download(outcome).front() == success(8 * steps.size()));
  CHECK(std::ranges::equal(download(sums), steps, {}, {},
                           [](std::uint64_t each) { return static_cast<double>(each) / 2; }));
}

} // namespace
} // namespace test
