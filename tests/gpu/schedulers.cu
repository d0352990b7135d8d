// The schedulers' cases, on the GPU.
#include "gpu/place.cuh"
// They need the place.
#include "schedulers/cases.hpp"
#include "schedulers/containers.hpp"

namespace test::schedulers {
namespace {

TEST_CASE("Parquet's codecs mix in one batch, under a shuffle too", "[reduced]") {
  using page = cudec::one_of<cudec::copy, cudec::snappy, cudec::zstd>;
  const std::size_t count = GENERATE(9U, 200U, 3000U);
  const std::array<page, 3> kinds{cudec::copy{}, cudec::snappy{}, cudec::zstd{}};
  const std::array formats{copy_oracle(), snappy_format::reference(), zstd_format::reference()};
  random_source random{1};
  std::vector<page> pages;
  chunk_list list;
  for (std::size_t i = 0; i < count; ++i) {
    pages.push_back(kinds[i % 3]);
    if (i < 6) {
      list.add_large(formats[i % 3], 1'000'000, random);
    } else {
      list.add_small(formats[i % 3], 1, random);
    }
  }
  agree_in_any_scratch<place>(pages, list);

  const cudec::serial shuffled{cudec::byte_shuffle<4>{}, page{cudec::zstd{}}};
  agree_in_any_scratch<place>(
      shuffled, around_large(serial_oracle(shuffle_oracle(4), formats[2]), count, 200'000));
}

} // namespace
} // namespace test::schedulers
