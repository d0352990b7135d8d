// How a wave's chunks cross the bus, with host memory in the place of the GPU's.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstring>
#include <cudec/cudec.hpp>
#include <cudec/detail/streaming/descriptors.hpp>
#include <cudec/detail/streaming/uploader.hpp>
#include <functional>

#include "support/samples.hpp"

namespace test {
namespace {

using namespace cudec::detail::streaming;

constexpr std::size_t mib = std::size_t{1} << 20;

/// Takes each 3 MiB of a buffer for an allocation. The third is pageable.
struct patch_finder {
  template <class Void>
  auto* on_device(cudec::chunk<Void> range) {
    auto* const first = static_cast<cudec::detail::const_like_t<Void, std::uint8_t>*>(range.data);
    patch = patch_of(first);
    return patch != 2 && holds(first + range.size - 1) ? first : nullptr;
  }

  [[nodiscard]] bool holds(const std::uint8_t* byte) const { return patch_of(byte) == patch; }

  [[nodiscard]] std::size_t patch_of(const std::uint8_t* byte) const {
    return static_cast<std::size_t>(byte - base) / (3 * mib);
  }

  const std::uint8_t* base;
  std::size_t patch = 0;
};

/// Copies as late as a stream may, so a buffer that is filled again too soon shows.
struct lazy_stream {
  cudec::status upload(void* to, const void* from, std::size_t size) const {
    watch(static_cast<const std::uint8_t*>(from), size);
    waiting.emplace_back([=] { std::memcpy(to, from, size); });
    return cudec::status::ok;
  }

  cudec::status wait() const { // NOLINT(modernize-use-nodiscard)
    for (const auto& copy : std::exchange(waiting, {})) copy();
    return cudec::status::ok;
  }

  std::function<void(const std::uint8_t*, std::size_t)> watch;
  mutable std::vector<std::function<void()>> waiting = {};
};

struct crossing {
  std::size_t copy_calls = 0;
  std::size_t carried = 0;
};

/// Sends `inputs` as one wave, with outputs of the same places and sizes. Each input must arrive,
/// and outlast the writing of all outputs.
crossing send(const bytes& host, const std::vector<cudec::byte_span>& inputs,
              bool has_reader = false) {
  const auto view = cudec::chunks(inputs.data(), inputs.size());
  request call{};
  call.inputs = host_view<const void>{&view};
  call.outputs = host_view<void>{&view};
  call.to = destination::host;
  call.workspace_bytes = [](const void*, const cudec::batch_shape&) { return std::size_t{0}; };
  if (has_reader) {
    call.read = [](const void*, const void* input, std::size_t offset, void* to, std::size_t size) {
      std::memcpy(to, static_cast<const std::uint8_t*>(input) + offset, size);
    };
  }
  wave all;
  while (all.end() < inputs.size()) all = all.grown(call);

  std::vector<transfer_descriptor> descriptors(inputs.size());
  bytes slots(all.moved_bytes);
  bytes staging(all.staged_bytes);
  const patch_finder finder{host.data()};
  crossing seen;
  bytes bounce(all.bounce_bytes());
  const lazy_stream stream{[&](const std::uint8_t* from, std::size_t size) {
    ++seen.copy_calls;
    if (cudec::detail::address_of(from) - cudec::detail::address_of(bounce.data()) < bounce.size())
      return;
    CHECK_FALSE(has_reader);
    CHECK(finder.patch_of(from) != 2);
    CHECK(finder.patch_of(from) == finder.patch_of(from + size - 1));
  }};
  const wave_memory memory{descriptors.data(), slots.data(), staging.data(), bounce.data()};
  thread_pool pool{4};
  uploader<lazy_stream> uploads{call, all, memory, pool, stream};
  const bool carries = descriptor_writer{all, memory, finder, uploads}.write(call);
  REQUIRE(uploads.finish() == cudec::status::ok);
  stream.wait();
  for (const transfer_descriptor& own : descriptors) {
    if (own.source == nullptr) continue;
    REQUIRE((cudec::detail::address_of(own.source) - cudec::detail::address_of(own.input)) % 16 ==
            0);
    std::memcpy(own.input, own.source, own.input_bytes);
    ++seen.carried;
  }
  CHECK(carries == (seen.carried != 0));
  for (const transfer_descriptor& own : descriptors) std::fill_n(own.output, own.capacity, 0);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    REQUIRE(std::equal(inputs[i].begin(), inputs[i].end(), descriptors[i].input));
  }
  return seen;
}

TEST_CASE("close inputs in one pinned allocation share a copy call") {
  bytes host = random_source{1}.noise(3 * mib);
  const auto spaced = [&](std::size_t count, std::size_t gap) {
    std::vector<cudec::byte_span> inputs;
    for (std::size_t i = 0; i < count; ++i) inputs.emplace_back(&host[15 + i * (1601 + gap)], 1601);
    return send(host, inputs);
  };
  for (const std::size_t gap : {0U, 115U}) {
    const crossing close = spaced(1000, gap);
    CHECK(close.copy_calls == 1);
    CHECK(close.carried == 0);
  }
  CHECK(spaced(1000, 116).carried == 1000);
  CHECK(spaced(600, 0).carried == 600);
}

TEST_CASE("every input arrives, however a wave's chunks lie") {
  random_source random{GENERATE(1U, 2U, 3U)};
  bytes host = random.noise(26 * mib);
  std::vector<cudec::byte_span> inputs;
  for (std::size_t at = 0; at < 24 * mib;) {
    const std::size_t luck = random.below(3000);
    const std::size_t size =
        luck == 0 ? mib + random.below(99) : random.below(4) * random.below(2000);
    if (luck == 1) at -= std::min<std::size_t>(at, 500);
    at += luck == 2 ? 5000 : random.below(16);
    inputs.emplace_back(&host[at], size);
    at += size;
  }
  const crossing seen = send(host, inputs, GENERATE(false, true));
  CHECK(seen.copy_calls != 0);
  CHECK(seen.carried != 0);
}

TEST_CASE("large pageable inputs arrive through a bounce buffer that is smaller than they are") {
  random_source random{GENERATE(1U, 2U)};
  bytes host = random.noise(40 * mib);
  std::vector<cudec::byte_span> inputs{{&host[1], 39 * mib}};
  for (int i = 0; i < 50; ++i) {
    inputs.emplace_back(&host[6 * mib + random.below(mib)],
                        mib + random.below(2) * random.below(mib));
  }
  CHECK(send(host, inputs).carried == 0);
}

} // namespace
} // namespace test
