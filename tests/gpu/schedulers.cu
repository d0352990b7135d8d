// The schedulers' cases, on the GPU.
#include "gpu/device_vector.cuh"
#include "schedulers/trial.hpp"

namespace test {
namespace {

struct place {
  class memory {
   public:
    explicit memory(const bytes& content) : held_{content} {}

    [[nodiscard]] std::uint8_t* data() const { return raw(held_); }
    [[nodiscard]] bytes read() const { return download(held_); }

   private:
    mutable thrust::device_vector<std::uint8_t> held_;
  };

  place() { skip_without_gpu(); }

  static std::size_t multiprocessors() {
    skip_without_gpu();
    return cudec::detail::stream_executor{nullptr}.limits().multiprocessors;
  }

  template <operation Op, class... Arguments>
  static cudec::status run(const Arguments&... arguments) {
    return call_batch<Op>(arguments..., cudaStream_t{});
  }
};

} // namespace
} // namespace test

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
