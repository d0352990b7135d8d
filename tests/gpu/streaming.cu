// `stream_decoder`: every kind of memory, its budget, and running out.
#include <algorithm>
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <memory>

#include "gpu/device_memory.cuh"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::memory_space;
using cudec::status;

constexpr std::size_t mib = std::size_t{1} << 20;

/// `patchy` memory is pinned in separate pieces of 1.5 MiB, but for every third.
enum class memory : std::uint8_t { pageable, pinned, patchy, device };

using buffer = std::shared_ptr<std::uint8_t[]>;

buffer place_in_patches(const bytes& content) {
  static constexpr std::size_t patch = 3 * mib / 2;
  const std::size_t patches = content.size() / patch + 1;
  auto* const data = static_cast<std::uint8_t*>(std::aligned_alloc(4096, patches * patch));
  std::ranges::copy(content, data);
  for (std::size_t i = 0; i < patches; ++i) {
    if (i % 3 != 2) check(cudaHostRegister(data + i * patch, patch, cudaHostRegisterDefault));
  }
  return {data, [patches](std::uint8_t* old) {
            for (std::size_t i = 0; i < patches; ++i) {
              if (i % 3 != 2) static_cast<void>(cudaHostUnregister(old + i * patch));
            }
            std::free(old);
          }};
}

buffer place(const bytes& content, memory kind) {
  if (kind == memory::patchy) return place_in_patches(content);
  std::uint8_t* data = nullptr;
  buffer placed;
  if (kind == memory::pageable) {
    placed = std::make_shared<std::uint8_t[]>(content.size());
  } else if (kind == memory::pinned) {
    check(cudaMallocHost(&data, content.size()));
    placed = {data, cudaFreeHost};
  } else {
    check(cudaMalloc(&data, content.size()));
    placed = {data, cudaFree};
  }
  check(cudaMemcpy(placed.get(), content.data(), content.size(), cudaMemcpyDefault));
  return placed;
}

/// Chunks at any alignment and with spare room. Some are empty, damaged or short of room, and with
/// `large` some take copy calls of their own.
struct host_chunks {
  host_chunks(const oracle& format, std::size_t count, bool large) {
    random_source random{1};
    const bytes source = sample(texture::patchwork, 100'000, random);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint8_t* const first = &source[random.below(source.size() / 2)];
      const bytes plain = large && i % 150 == 7
                              ? random.noise(mib + i)
                              : bytes{first, first + random.below(i % 9 == 0 ? 40'000 : 900)};
      bytes stream = format.encode(plain, {}, encoders::usual).front();
      if (i % 23 == 1) stream = mutated(stream, random);
      if (i % 23 == 2) stream.clear();
      input = std::move(input) + stream;
      from.push_back(input.size());
      to.push_back(to.back() + (i % 23 == 3 ? plain.size() / 2 : plain.size() + random.below(40)));
    }
  }

  /// Requires the host path's results and bytes, and that spare room is left alone.
  template <class Codec>
  void check_with(cudec::stream_decoder<Codec>& decoder, memory inputs_in,
                  memory outputs_in) const {
    const std::size_t count = from.size() - 1;
    bytes plain(to.back(), untouched);
    const buffer encoded = place(input, inputs_in);
    const buffer decoded = place(plain, outputs_in);
    const auto inputs = cudec::offset_chunks(encoded.get(), from.data(), count);
    std::vector<cudec::result> expected(count);
    std::vector<cudec::result> actual(count);
    const cudec::batch_decoder<Codec> reference;

    check(reference.decoded_sizes(inputs, expected.data(), cudec::on_host));
    check(decoder.decoded_sizes(inputs, actual.data()));
    REQUIRE(actual == expected);
    check(reference.decode(inputs, cudec::offset_chunks(plain.data(), to.data(), count),
                           expected.data(), cudec::on_host));
    check(decoder.decode(inputs, cudec::offset_chunks(decoded.get(), to.data(), count),
                         actual.data(),
                         outputs_in == memory::device ? memory_space::device : memory_space::host));
    REQUIRE(actual == expected);
    bytes output(plain.size());
    check(cudaMemcpy(output.data(), decoded.get(), output.size(), cudaMemcpyDefault));
    for (std::size_t i = 0; i < count; ++i) {
      if (expected[i].status != status::ok) continue;
      REQUIRE(std::equal(plain.data() + to[i], plain.data() + to[i + 1], output.data() + to[i]));
    }
  }

  bytes input;
  std::vector<std::size_t> from{0};
  std::vector<std::size_t> to{0};
};

TEST_CASE("a batch streams between all kinds of memory, within its budget",
          "[reduced][long][streaming]") {
  skip_without_gpu();
  const host_chunks batch{lz4_format::reference(), 400, true};
  const std::size_t budget = GENERATE(5 * mib / 2, 2048 * mib);
  cudec::stream_decoder<cudec::lz4_block> decoder{{}, {.memory_budget = budget}};
  for (const memory inputs : {memory::pageable, memory::pinned}) {
    for (const memory outputs : {memory::pageable, memory::pinned, memory::device}) {
      batch.check_with(decoder, inputs, outputs);
      CHECK(decoder.held_bytes() > 0);
      CHECK(decoder.held_bytes() <= std::min(budget, 20 * mib));
    }
  }
}

TEST_CASE("a batch may be many times its budget, and a decoder keeps its buffers", "[streaming]") {
  skip_without_gpu();
  const host_chunks batch{snappy_format::reference(), 20'000, false};
  cudec::stream_decoder<cudec::snappy> decoder{{}, {.memory_budget = 2 * mib}};
  batch.check_with(decoder, memory::pinned, memory::pinned);
  const std::size_t held = decoder.held_bytes();
  cudec::stream_decoder<cudec::snappy> moved = std::move(decoder);
  CHECK(moved.held_bytes() == held);
  batch.check_with(moved, memory::pageable, memory::pageable);
  CHECK(moved.held_bytes() <= 2 * mib);
}

TEST_CASE("long runs of small inputs stream, in one pinned allocation or across several",
          "[reduced][long][streaming]") {
  skip_without_gpu();
  const host_chunks batch{lz4_format::reference(), 12'000, false};
  REQUIRE(batch.input.size() > 5 * mib);
  cudec::stream_decoder<cudec::lz4_block> decoder;
  batch.check_with(decoder, memory::pinned, memory::pinned);
  batch.check_with(decoder, memory::patchy, memory::device);
}

TEST_CASE("pageable chunks of any size stream, on any number of threads", "[streaming]") {
  skip_without_gpu();
  const bytes plain = random_source{1}.noise(120 * mib);
  const std::vector<std::size_t> cuts{3,        70 * mib,    71 * mib + 5, 71 * mib + 99,
                                      74 * mib, plain.size()};
  const std::size_t count = cuts.size() - 1;
  cudec::stream_decoder<cudec::copy> decoder{{}, {.host_threads = GENERATE(0U, 1U, 3U)}};
  bytes output(plain.size());
  std::vector<cudec::result> results(count);
  check(decoder.decode(cudec::offset_chunks(plain.data(), cuts.data(), count),
                       cudec::offset_chunks(output.data(), cuts.data(), count), results.data(),
                       memory_space::host));
  CHECK(std::equal(plain.begin() + 3, plain.end(), output.begin() + 3));
}

TEST_CASE("codecs that need a workspace stream", "[reduced][sample][streaming]") {
  skip_without_gpu();
  cudec::stream_decoder<cudec::zstd> frames;
  host_chunks{zstd_format::reference(), 30, false}.check_with(frames, memory::pinned,
                                                              memory::device);
  cudec::stream_decoder<cudec::lz4_frame> files{{}, {.memory_budget = 40 * mib}};
  host_chunks{lz4_frame_format::reference(), 30, true}.check_with(files, memory::pageable,
                                                                  memory::pageable);
}

TEST_CASE("a size query takes no more scratch than its chunks need", "[reduced][streaming]") {
  skip_without_gpu();
  const bytes plain(40'000, 1);
  const auto check_size = [&]<class Codec>(Codec codec, const oracle& format, std::size_t budget) {
    const bytes input = format.encode(plain, {}, encoders::usual).front();
    cudec::result size{};
    cudec::stream_decoder<Codec> decoder{codec, {.memory_budget = budget}};
    check(decoder.decoded_sizes(cudec::chunks(&input, 1), &size));
    CHECK(size == cudec::success(plain.size()));
    CHECK(decoder.held_bytes() <= budget);
  };
  check_size(cudec::zstd{}, zstd_format::reference(), mib / 16);
  check_size(cudec::lz4_frame{}, lz4_frame_format::reference(), 5 * mib);
  check_size(cudec::serial<cudec::leb128<std::uint8_t>, cudec::lz4_block>{},
             lz4_format::reference(), mib);
}

TEST_CASE("a chunk over the budget fails alone, and running out leaves the decoder usable",
          "[streaming]") {
  skip_without_gpu();
  const bytes block{0x20, 'o', 'k'};
  bytes text(4);
  const std::array<const void*, 4> inputs{block.data(), block.data(), nullptr, block.data()};
  const std::array<std::size_t, 4> sizes{3, 3, 3, 3};
  const std::array<void*, 4> outputs{text.data(), text.data(), text.data(), text.data()};
  const std::array<std::size_t, 4> capacities{2, std::size_t{1} << 46, 2, 3}; // never reached
  std::vector<cudec::result> results(4);
  const auto run = [&](auto& decoder, std::size_t count) {
    return decoder.decode(cudec::chunks(inputs.data(), sizes.data(), count),
                          cudec::chunks(outputs.data(), capacities.data(), count), results.data(),
                          memory_space::host);
  };
  cudec::stream_decoder<cudec::lz4_block> bounded{{}, {.exact = true}};
  REQUIRE(run(bounded, 4) == status::ok);
  CHECK(results == std::vector{cudec::success(2), failure(cause::over_budget),
                               failure(cause::invalid_chunk), failure(cause::size_mismatch)});

  cudec::stream_decoder<cudec::lz4_block> greedy{{}, {.memory_budget = SIZE_MAX}};
  CHECK(run(greedy, 2) == status::out_of_memory);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  std::ranges::fill(text, 0);
  CHECK(run(greedy, 1) == status::ok);
  CHECK(text == bytes{'o', 'k', 0, 0});
}

} // namespace
} // namespace test
