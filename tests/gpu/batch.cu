// The batch call's arguments and options, on a stream.
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <catch2/catch_template_test_macros.hpp>

#include "gpu/packed_batch.cuh"
#include "support/run_length.hpp"

#ifndef __HIP__
#define LIBCUDACXX_ENABLE_EXPERIMENTAL_MEMORY_RESOURCE // for CUDA 12.4
#include <cuda/stream_ref>
#endif

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;
using results = std::vector<cudec::result>;

#ifdef __HIP__
using wrapped_stream = cudec::stream_ref;
#else
using wrapped_stream = cuda::stream_ref;
#endif

struct bytes_of {
  __host__ __device__ std::uint64_t operator()(const cudec::result& outcome) const {
    return outcome.bytes;
  }
};

TEST_CASE("every view describes the same batch", "[reduced]") {
  skip_without_gpu();
  const bytes plain = random_source{1}.noise(3000);
  const thrust::device_vector<std::uint8_t> input = plain;
  const std::vector pointer_list{raw(input), raw(input) + 1000, raw(input) + 2000};
  const thrust::device_vector<const std::uint8_t*> pointers = pointer_list;
  const thrust::device_vector<std::size_t> sizes(3, 1000);
  const thrust::device_vector<std::int32_t> offsets = std::vector{0, 1000, 2000, 3000};
  const thrust::device_vector<std::uint16_t> short_offsets = offsets;

  const auto check_view = [&](const auto& inputs) {
    thrust::device_vector<std::uint8_t> output(3000);
    thrust::device_vector<cudec::result> all(3);
    check(cudec::batch_decoder<cudec::copy>{}.decode(inputs,
                                                     cudec::equal_chunks(raw(output), 3000, 1000),
                                                     raw(all), wrapped_stream{cudaStream_t{}}));
    CHECK(download(all) == results(3, success(1000)));
    CHECK(download(output) == plain);
  };
  check_view(cudec::chunks(raw(pointers), raw(sizes), 3));
  check_view(cudec::chunks(raw(pointers), thrust::make_constant_iterator(1000), 3));
  check_view(cudec::offset_chunks(raw(input), raw(offsets), 3));
  check_view(cudec::offset_chunks(raw(input), raw(short_offsets), 3));
  check_view(cudec::equal_chunks(raw(input), 3000, 1000));
}

TEST_CASE("results may go through an iterator", "[reduced]") {
  skip_without_gpu();
  packed_batch batch{300, 1};
  thrust::device_vector<std::uint64_t> sizes(batch.count);
  check(lz4.decoded_sizes(
      batch.inputs(), thrust::make_transform_output_iterator(sizes.begin(), bytes_of{}), nullptr));
  CHECK(std::ranges::equal(download(sizes), batch.expected, {}, {}, &cudec::result::bytes));
  check(lz4.decode(batch.inputs(), batch.outputs(), batch.results.begin(), nullptr));
  CHECK(batch.take_verdict());
}

TEST_CASE("invalid and inexact chunks fail alone", "[reduced]") {
  skip_without_gpu();
  const thrust::device_vector<std::uint8_t> input(8);
  const thrust::device_vector<std::int32_t> offsets = std::vector{0, 4, 3, 5, 5};
  thrust::device_vector<std::uint8_t> output(16);
  thrust::device_vector<cudec::result> all(4);
  check(cudec::batch_decoder<cudec::copy>{}.decode(
      cudec::offset_chunks(raw(input), raw(offsets), 4), cudec::equal_chunks(raw(output), 16, 4),
      raw(all), {.exact = true}, nullptr));
  CHECK(download(all) == results{success(4), failure(cause::invalid_chunk),
                                 failure(cause::size_mismatch), failure(cause::size_mismatch)});
}

TEMPLATE_TEST_CASE("a user's codec runs in a batch, with its parameters", "[reduced]", run_length,
                   serial_run_length) {
  skip_without_gpu();
  constexpr std::size_t count = 500;
  const thrust::device_vector<std::uint8_t> input = repeated({200, 'a', 100, 'c'}, count);
  thrust::device_vector<std::uint8_t> output(300 * count);
  thrust::device_vector<cudec::result> decoded(count);
  thrust::device_vector<cudec::result> sized(count);
  const cudec::batch_decoder decoder{TestType{run_length{.bias = 1}}};
  const auto inputs = cudec::equal_chunks(raw(input), input.size(), 4);
  check(decoder.decode(inputs, cudec::equal_chunks(raw(output), output.size(), 300), raw(decoded),
                       nullptr));
  check(decoder.decoded_sizes(inputs, raw(sized), nullptr));
  CHECK(download(decoded) == results(count, success(300)));
  CHECK(download(sized) == results(count, success(300)));
  CHECK(download(output) == repeated(bytes(200, 'b') + bytes(100, 'd'), count));
}

} // namespace
} // namespace test
