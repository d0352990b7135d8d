// The schedulers, with their own kernels, on the emulator.
#include "emulated/place.hpp"
#include "support/numbers.hpp"

namespace test {
namespace {

/// It stands for a stage that the C library chooses at run time.
struct opaque_copy : cudec::copy {};

} // namespace
} // namespace test

template <>
inline constexpr bool cudec::detail::is_opaque<test::opaque_copy> = true;

template <cudec::detail::operation Op>
struct cudec::detail::scheduler_of<test::opaque_copy, Op> : scheduler_of<cudec::copy, Op> {};

#include "schedulers/cases.hpp"
#include "schedulers/containers.hpp"

namespace test::schedulers {
namespace {

TEST_CASE("a GPU with 64 KiB of shared memory gets only the kernels that fit") {
  const place small{emulated_gpu{64 << 10}};
  for (const std::size_t count : {2U, 20U}) {
    agree(cudec::lz4_block{}, around_large(lz4_format::reference(), count, 100'000), {}, small);
    agree(cudec::zstd{}, around_large(zstd_format::reference(), count, 100'000), {}, small);
  }
}

TEST_CASE("a workspace that is too small fails the call") {
  const chunk_list list = small_chunks(lz4_format::reference(), 70);
  const trial starved{.memory = scratch::lent, .workspace_bytes = 200};
  CHECK_THROWS(agree<place>(cudec::lz4_block{}, list, starved));
  CHECK_THROWS(agree<place, operation::encode>(cudec::lz4_block{}, list, starved));
}

TEST_CASE("staged takes several waves where capacities fill its buffer") {
  using chain = cudec::serial<cudec::vbyte, cudec::lz4_block>;
  // The capacities overlap, but not the bytes that are written.
  constexpr std::size_t capacity = std::size_t{16} << 20;
  const std::size_t count = GENERATE(60U, 130U);
  const bytes plain = words({1, 200, 70'000});
  const bytes stream = oracle_of(chain{}).encode(plain, {}, encoders::usual).front();
  bytes output(capacity + count * plain.size());
  const std::vector<const void*> inputs(count, stream.data());
  const std::vector<std::size_t> sizes(count, stream.size());
  const std::vector<std::size_t> capacities(count, capacity);
  std::vector<void*> outputs;
  bytes expected;
  for (std::size_t i = 0; i < count; ++i) {
    outputs.push_back(&output[expected.size()]);
    expected = std::move(expected) + plain;
  }
  std::vector<cudec::result> results(count);
  check(place{}.run<operation::decode>(chain{}, cudec::chunks(inputs.data(), sizes.data(), count),
                                       cudec::chunks(outputs.data(), capacities.data(), count),
                                       results.data(), {}));
  CHECK(results == std::vector(count, cudec::success(plain.size())));
  CHECK(std::ranges::equal(std::span{output}.first(expected.size()), expected));
}

TEST_CASE("staged takes as many waves as it must, if no group can run the chain") {
  using chain = cudec::serial<cudec::vbyte, opaque_copy>;
  const chunk_list list = small_chunks(vbyte_oracle(), 70);
  const std::size_t few_slots = cudec::batch_decoder<chain>{}.workspace_bytes({70, 0}) + 5000;
  agree<place>(chain{}, list, {.memory = scratch::lent, .workspace_bytes = few_slots});
  agree<place, operation::size>(chain{}, list, {scratch::lent});
  agree<place, operation::size>(chain{}, list);
}

TEST_CASE("pack's kernels gather outputs of any sizes") {
  random_source random{1};
  std::vector<bytes> chunks;
  std::vector<cudec::result> results;
  bytes expected;
  for (std::size_t i = 0; i < 9000; ++i) {
    chunks.push_back(random.noise(i % 1000 == 7 ? 20'000 : random.below(20)));
    results.push_back(i % 5 == 0 ? cudec::failure(cause::truncated)
                                 : cudec::success(chunks[i].size()));
    if (i % 5 != 0) expected = std::move(expected) + chunks[i];
  }
  bytes packed(expected.size());
  std::vector<std::size_t> offsets(chunks.size() + 1);
  const auto view = cudec::chunks(chunks.data(), chunks.size());
  check(cudec::detail::run_packing(
      emulated_gpu{},
      cudec::detail::packing<decltype(view)>{
          view, chunks.size(), results.data(), {packed.data(), packed.size()}, offsets.data()}));
  CHECK(offsets.back() == expected.size());
  CHECK((packed == expected));
}

} // namespace
} // namespace test::schedulers
