// How a `stream_decoder` divides a batch.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cudec/cudec.hpp>

#include "support/on_host.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using namespace cudec::detail::streaming;
using cudec::cause;
using cudec::failure;

constexpr std::size_t mib = std::size_t{1} << 20;

/// Chunks that are never read, each as large as its output.
template <class Codec>
struct planned {
  planned(std::vector<std::size_t> chunk_sizes, std::size_t budget)
      : sizes{std::move(chunk_sizes)}, results(sizes.size(), cudec::success(0)) {
    const std::vector<void*> pointers(sizes.size(), this);
    const auto view = cudec::chunks(pointers.data(), sizes.data(), sizes.size());
    const auto workspace = [](const void* /*decoder*/, const cudec::batch_shape& shape) {
      return cudec::batch_decoder<Codec>{}.workspace_bytes(shape);
    };
    const request call{host_view<const void>{&view},
                       host_view<void>{&view},
                       results.data(),
                       sizes.size(),
                       destination::host,
                       budget,
                       false,
                       nullptr,
                       workspace,
                       nullptr};
    for (wave next = next_wave(call, 0); next.shape.chunks != 0;
         next = next_wave(call, next.end())) {
      waves.push_back(next);
    }
  }

  std::vector<std::size_t> sizes;
  std::vector<cudec::result> results;
  std::vector<wave> waves;
};

TEST_CASE("every chunk is in one wave within the budget, or else has its result") {
  random_source random{1};
  const std::size_t budget = GENERATE(std::size_t{0}, mib, 50 * mib, SIZE_MAX);
  std::vector<std::size_t> sizes(3000);
  for (std::size_t& size : sizes) {
    size = random.below(200) == 0 ? SIZE_MAX : random.below(std::size_t{2} << random.below(25));
  }
  const planned<cudec::lz4_block> plan{sizes, budget};
  std::vector<int> seen(sizes.size());
  for (const wave& each : plan.waves) {
    REQUIRE(each.device_bytes() <= budget);
    REQUIRE(each.pinned_bytes() <= each.device_bytes());
    for (std::size_t i = each.first; i < each.end(); ++i) ++seen[i];
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    CAPTURE(i, sizes[i]);
    REQUIRE(seen[i] == (plan.results[i] == cudec::success(0) ? 1 : 0));
    if (sizes[i] == SIZE_MAX) {
      REQUIRE(plan.results[i] == failure(cause::invalid_chunk));
    } else if (2 * sizes[i] > budget) {
      REQUIRE(plan.results[i] == failure(cause::over_budget));
    } else if (2 * sizes[i] + mib / 10 < budget) {
      REQUIRE(seen[i] == 1);
    }
  }
}

TEST_CASE("waves are small enough to overlap, and hold enough chunks to fill a GPU") {
  const auto first_of = [](std::size_t size) {
    return planned<cudec::lz4_block>{std::vector(4000, size), SIZE_MAX}.waves.front();
  };
  CHECK(first_of(mib / 64).moved_bytes < 17 * mib);
  CHECK(first_of(mib / 2).shape.chunks == 128);
  CHECK(first_of(64 * mib).shape.chunks == 2);
}

TEST_CASE("a workspace that fills a lane does not leave each chunk a wave of its own") {
  CHECK(planned<cudec::lz4_frame>{std::vector(1000, mib / 256), 64 * mib}.waves.size() == 1);
}

/// Runs the waves of a size query on the host, each in just the workspace that it was planned with.
template <class Codec>
std::vector<cudec::result> streamed_sizes(const std::vector<bytes>& inputs, std::size_t budget) {
  std::vector<cudec::result> results(inputs.size());
  const auto view = cudec::chunks(inputs.data(), inputs.size());
  const auto workspace = [](const void* /*decoder*/, const cudec::batch_shape& shape) {
    return size_workspace_bytes(cudec::batch_decoder<Codec>{}, shape);
  };
  const request call{host_view<const void>{&view},
                     {},
                     results.data(),
                     inputs.size(),
                     destination::nowhere,
                     budget,
                     false,
                     nullptr,
                     workspace,
                     nullptr};
  const cudec::status ran = query_sizes(call, [&](const request& round) {
    for (wave next = next_wave(round, 0); next.shape.chunks != 0;
         next = next_wave(round, next.end())) {
      REQUIRE(next.device_bytes() <= budget);
      bytes memory(next.workspace_bytes);
      REQUIRE(cudec::batch_decoder<Codec>{}.decoded_sizes(
                  cudec::chunks(&inputs[next.first], next.shape.chunks), &results[next.first],
                  {{memory.data(), memory.size()}, next.shape.max_chunk_bytes},
                  cudec::on_host) == cudec::status::ok);
    }
    return cudec::status::ok;
  });
  REQUIRE(ran == cudec::status::ok);
  return results;
}

TEST_CASE("a size query of small chunks needs only a small budget") {
  const bytes plain(1000, 'a');
  const std::vector expected(3, cudec::success(plain.size()));
  CHECK(streamed_sizes<cudec::zstd>(std::vector(3, encode_on_host(cudec::zstd{}, plain)),
                                    mib / 16) == expected);
  CHECK(streamed_sizes<cudec::lz4_frame>(std::vector(3, encode_on_host(cudec::lz4_frame{}, plain)),
                                         5 * mib) == expected);
}

TEST_CASE("a size query gives a chain as much scratch as each chunk needs, within the budget") {
  using chain = cudec::serial<cudec::leb128<std::uint8_t>, cudec::lz4_block>;
  std::vector<bytes> inputs;
  for (const std::size_t size : {std::size_t{100}, mib / 8, 20 * mib, std::size_t{100}}) {
    inputs.push_back(encode_on_host(cudec::lz4_block{}, bytes(size)));
  }
  std::vector expected{cudec::success(100), cudec::success(mib / 8), failure(cause::over_budget),
                       cudec::success(100)};
  CHECK(streamed_sizes<chain>(inputs, mib) == expected);
  expected[2] = cudec::success(20 * mib);
  CHECK(streamed_sizes<chain>(inputs, 200 * mib) == expected);
}

} // namespace
} // namespace test
