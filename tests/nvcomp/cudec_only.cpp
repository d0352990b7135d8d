// What cudec's library promises beyond nvCOMP's.
#include <catch2/catch_template_test_macros.hpp>
#include <utility>

#include "formats.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

TEMPLATE_LIST_TEST_CASE("a bad chunk fails alone", "[cudec]", all_calls) {
  random_source random{2};
  const std::vector<bytes> plain(5, sample(texture::words, 9000, random));
  std::vector<bytes> streams = compress(TestType{}, plain).require_success();
  size_list capacities = sizes_of(plain);
  streams[1].resize(streams[1].size() / 2);
  streams[2] = bytes(100, 0xff);
  --capacities[3];
  const outputs got = decompress(TestType{}, streams, capacities);
  const auto bad = nvcompErrorCannotDecompress;
  CHECK(got.statuses == status_list{nvcompSuccess, bad, bad, bad, nvcompSuccess});
  CHECK((got.chunks == std::vector<bytes>{plain[0], {}, {}, {}, plain[4]}));
}

TEMPLATE_LIST_TEST_CASE("empty chunks and batches are no error", "[cudec]", all_calls) {
  const TestType calls;
  std::vector<bytes> streams = compress(calls, {{}, {}}).require_success();
  streams.back().clear();
  CHECK(sum(sizes_of(decompress(calls, streams, {0, 9}).require_success())) == 0);
  CHECK(TestType::decompress(nullptr, nullptr, nullptr, nullptr, 0, nullptr, 0, nullptr,
                             calls.decompressing, nullptr, stream()) == nvcompSuccess);
}

TEMPLATE_LIST_TEST_CASE("a chunk above the stated size stays within that size's bound", "[cudec]",
                        all_calls) {
  random_source random{3};
  const TestType calls;
  std::size_t bound = 0;
  std::size_t temp_bytes = 0;
  REQUIRE(TestType::compress_bound(100, calls.compressing, &bound) == nvcompSuccess);
  const chunks from{{random.noise(5000)}, 1};
  const chunks to{room_for({bound}), 1};
  REQUIRE(TestType::compress_temp_sync(from.pointers.data(), from.sizes.data(), 1, 100,
                                       calls.compressing, &temp_bytes, 100,
                                       stream()) == nvcompSuccess);
  const array<std::uint8_t> temp{bytes(temp_bytes + 1)};
  const array<std::size_t> written{{SIZE_MAX}};
  const array<nvcompStatus_t> statuses{{nvcompSuccess}};
  const auto call = [&](std::size_t lent) {
    return TestType::compress(from.pointers.data(), from.sizes.data(), 100, 1, temp.data() + 1,
                              lent, to.pointers.data(), written.data(), calls.compressing,
                              statuses.data(), stream());
  };
  CHECK(call(30) == nvcompErrorInvalidValue);
  REQUIRE(call(temp_bytes) == nvcompSuccess);
  CHECK(statuses.read().front() == nvcompErrorCannotCompress);
  CHECK(to.read(written.read()).front().empty());
}

/// What a query makes of the options to compress, and to decompress.
template <class Calls>
status_list verdicts(const Calls& calls) {
  nvcompAlignmentRequirements_t needed{};
  return {Calls::compress_alignments(calls.compressing, &needed),
          Calls::decompress_alignments(calls.decompressing, &needed)};
}

TEMPLATE_LIST_TEST_CASE("the hardware engine and unknown options are not supported", "[cudec]",
                        all_calls) {
  TestType calls;
  calls.decompressing.backend = NVCOMP_DECOMPRESS_BACKEND_HARDWARE;
  CHECK(verdicts(calls).back() == nvcompErrorNotSupported);
  calls.decompressing.backend = NVCOMP_DECOMPRESS_BACKEND_CUDA;
  if constexpr (requires { calls.decompressing.sort_before_hw_decompress; })
    calls.decompressing.sort_before_hw_decompress = 7;
  CHECK(verdicts(calls) == status_list(2, nvcompSuccess));
  calls.compressing.reserved[0] = calls.decompressing.reserved[0] = 1;
  CHECK(verdicts(calls) == status_list(2, nvcompErrorNotSupported));
  CHECK(TestType::compress_alignments(TestType{}.compressing, nullptr) == nvcompErrorInvalidValue);
}

TEST_CASE("hints are accepted, and a bit shuffle is not", "[cudec]") {
  gzip_calls gzip;
  gzip.decompressing.algorithm = NVCOMP_GZIP_DECOMPRESS_ALGORITHM_LOOKAHEAD;
  CHECK(verdicts(gzip) == status_list(2, nvcompSuccess));
  lz4_calls lz4;
  lz4.compressing.data_type = lz4.decompressing.data_type = NVCOMP_TYPE_INT;
  CHECK(verdicts(lz4) == status_list(2, nvcompSuccess));
  lz4.compressing.bitshuffle_mode = NVCOMP_BITSHUFFLE_MSB_FIRST;
  lz4.decompressing.bitshuffle_mode = NVCOMP_BITSHUFFLE_LSB_FIRST;
  CHECK(verdicts(lz4) == status_list(2, nvcompErrorNotSupported));
}

TEMPLATE_TEST_CASE("a higher algorithm writes less", "[cudec]", deflate_calls, gzip_calls,
                   gdeflate_calls) {
  random_source random{4};
  const std::vector<bytes> plain{sample(texture::words, 60'000, random)};
  std::size_t before = plain.front().size();
  TestType calls;
  for (const int algorithm : {0, 1, 4}) {
    calls.compressing.algorithm = algorithm;
    const std::vector<bytes> streams = compress(calls, plain).require_success();
    CHECK(streams.front().size() < std::exchange(before, streams.front().size()));
    CHECK((decompress(calls, streams, sizes_of(plain)).chunks == plain));
  }
  calls.compressing.algorithm = 6;
  CHECK(verdicts(calls).front() == nvcompErrorInvalidValue);
}

} // namespace
} // namespace test
