// GDeflate pages from nvCOMP's encoders. It is built only where nvCOMP is found.
#include <nvcomp/gdeflate.h>
#include <nvcomp/native/gdeflate_cpu.h>

#include <catch2/catch_test_macros.hpp>

#include "conformance/check.hpp"
#include "gpu/device_memory.cuh"

namespace test {
namespace {

bytes encode_on_cpu(const bytes& plain, int level) {
  std::size_t size = 0;
  ::gdeflate::compressCPUGetMaxOutputChunkSize(plain.size(), &size);
  bytes page(size);
  const void* const from = plain.data();
  void* const to = page.data();
  const std::size_t plain_size = plain.size();
  ::gdeflate::compressCPU(&from, &plain_size, plain_size, 1, &to, &size, level);
  page.resize(size);
  return page;
}

bytes encode_on_gpu(const bytes& plain, int algorithm) {
  const nvcompBatchedGdeflateCompressOpts_t options{algorithm, {}};
  std::size_t most = 0;
  std::size_t scratch = 0;
  REQUIRE(nvcompBatchedGdeflateCompressGetMaxOutputChunkSize(plain.size(), options, &most) ==
          nvcompSuccess);
  REQUIRE(nvcompBatchedGdeflateCompressGetTempSizeAsync(1, plain.size(), options, &scratch,
                                                        plain.size()) == nvcompSuccess);
  device_memory memory;
  std::uint8_t* const page = memory.upload(bytes(most));
  std::size_t* const size = memory.upload(std::vector<std::size_t>(1));
  REQUIRE(nvcompBatchedGdeflateCompressAsync(
              memory.upload(std::vector<const void*>{memory.upload(plain)}),
              memory.upload(std::vector{plain.size()}), plain.size(), 1,
              memory.upload(bytes(scratch)), scratch, memory.upload(std::vector<void*>{page}), size,
              options, nullptr, nullptr) == nvcompSuccess);
  return download(page, download(size, 1).front());
}

/// Each texture at each size, under each setting from 0 to `last`.
void check_encoder(bytes (*encode)(const bytes&, int), int last,
                   const std::vector<std::size_t>& sizes) {
  random_source random{1};
  std::vector<task> tasks;
  std::vector<bytes> expected;
  const std::vector<subject> all = subjects();
  for (const std::size_t size : sizes) {
    for (const texture kind : all_textures) {
      for (int setting = 0; setting <= last; ++setting) {
        expected.push_back(sample(kind, size, random));
        tasks.push_back(skewed(encode(expected.back(), setting), size, random));
      }
    }
  }
  for (const subject& tested : all) {
    if (tested.reference.name != "gdeflate-page") continue;
    for (std::size_t i = 0; const outcome& each : run_checked(tested, tasks)) {
      CAPTURE(tested.name, i, each.decoded);
      REQUIRE(each.output == expected[i++]);
    }
  }
}

TEST_CASE("pages from nvCOMP's CPU encoder decode, at every level") {
  check_encoder(encode_on_cpu, 12, {1, 5001, 65'536});
}

TEST_CASE("pages from nvCOMP's GPU encoder decode, with every algorithm") {
  check_encoder(encode_on_gpu, 5, {1, 33, 5001, 65'536, 200'000});
}

} // namespace
} // namespace test
