// Sizes that pass the limit of 2 GiB - 1, or that a narrower sum could not hold.
#include <catch2/catch_test_macros.hpp>
#include <cudec/core/decoder.hpp>
#include <cudec/group/thread.hpp>

#include "emulated/emulator.hpp"
#include "emulated/executors.hpp"
#include "formats/lz4.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;

constexpr std::size_t limit = cudec::max_decoded_bytes;

cudec::result size_of(const bytes& block) {
  cudec::storage_t<cudec::lz4_block, cudec::thread> storage;
  return cudec::decoded_size(cudec::lz4_block{}, cudec::thread{}, view(block), storage);
}

TEST_CASE("an LZ4 block may decode to the limit and no further") {
  const bytes most = lz4_sequence({'a'}, 1, limit - 13);
  CHECK(size_of(most + lz4_last(bytes(12))) == cudec::success(limit));
  CHECK(size_of(most + lz4_last(bytes(13))) == failure(cause::size_limit));
}

TEST_CASE("an LZ4 length does not wrap") {
  const bytes block = lz4_sequence({'a'}, 1, (std::size_t{1} << 32) + 20) + lz4_last(bytes(12));
  CHECK(size_of(block) == failure(cause::size_limit));
}

TEST_CASE("a count of LZ4 literals past the limit is not taken for a truncation") {
  CHECK(size_of(bytes(limit / 255 + 2, 0xff)) == failure(cause::size_limit));
}

TEST_CASE("a large block's windows may hold many queues' worth of output") {
  if (chosen_rules() == rules::amd) SKIP("such a block's storage is over 64 KiB");
  using group = emulated_block<1024>;
  random_source random{1};
  bytes block = lz4_sequence(random.noise(100), 100, 4);
  for (int i = 0; i < 1400; ++i)
    block = std::move(block) + lz4_sequence({}, random.between(50, 100), 270);
  block = block + lz4_last(bytes(12));
  const std::vector<task> tasks{{block, 104 + 1400 * 270 + 12}};
  const outcome actual =
      emulated<group, thread_order::ascending>::run<lz4_format>(tasks, {}).front();
  CHECK(actual.decoded == cudec::success(tasks.front().capacity));
  CHECK(actual == host_batch::run<lz4_format>(tasks, {}).front());
}

TEST_CASE("the fast path stops at the limit too") {
  // It starts from the engine's state near the limit, which would take minutes to emulate up to.
  namespace lz = cudec::detail::lz;
  const bytes tokens = repeated(lz4_sequence({'a'}, 1, 9), 100) + lz4_last(bytes(12));
  const auto size_after = [&](std::uint32_t before) {
    lz::storage<emulated_warp> storage;
    cudec::result outcome{};
    emulate<emulated_warp>(thread_order::ascending, [&](emulated_warp warp) {
      outcome = lz::walk_all<cudec::detail::lz4_grammar, false>(
          warp, view(tokens), {nullptr, limit, {}, before}, storage);
    });
    return outcome;
  };
  CHECK(size_after(limit - 1012) == cudec::success(limit));
  CHECK(size_after(limit - 500) == failure(cause::size_limit));
}

} // namespace
} // namespace test
