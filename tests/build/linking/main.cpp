// Plain C++ that launches the decoder of decoder.cu.
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <new>
#include <string_view>

#include "memory.hpp"

namespace test {
namespace {

struct batch {
  char block[3] = {0x20, 'o', 'k'};
  char text[2] = {};
  char copied[2] = {};
  const void* input = block;
  std::size_t input_size = sizeof(block);
  cudec::result outcomes[3] = {};

  cudec::status decode(std::size_t count = 1) {
    return decoder.decode(cudec::chunks(&input, &input_size, count),
                          cudec::equal_chunks(text, 2, 2), &outcomes[0], nullptr);
  }
  cudec::status measure() {
    return decoder.decoded_sizes(cudec::chunks(&input, &input_size, 1), &outcomes[1], nullptr);
  }

  static constexpr cudec::batch_decoder<cudec::lz4_block> decoder{};
};

TEST_CASE("calls fail cleanly, and bad arguments are found first", "[.no-device]") {
  batch chunk;
  CHECK(chunk.decode() == cudec::status::cuda_error);
  CHECK(chunk.measure() == cudec::status::cuda_error);
  CHECK(chunk.decode(2) == cudec::status::invalid_argument);
}

TEST_CASE("a .cpp file calls a decoder from a .cu file", "[device]") {
  void* const memory = allocate_mapped(sizeof(batch));
  if (memory == nullptr) SKIP("there is no GPU");
  batch& chunk = *new (memory) batch;
  REQUIRE(chunk.decode() == cudec::status::ok);
  REQUIRE(chunk.measure() == cudec::status::ok);
  REQUIRE(copy_and_wait(chunk.text, chunk.copied, 2, &chunk.outcomes[2]) == cudec::status::ok);
  CHECK(std::string_view{chunk.copied, 2} == "ok");
  for (const cudec::result& outcome : chunk.outcomes) CHECK(outcome == cudec::success(2));
}

} // namespace
} // namespace test
