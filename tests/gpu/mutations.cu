// Damaged chunks by the million, between guard bytes, against the host path.
#include <algorithm>
#include <array>
#include <atomic>
#include <catch2/catch_template_test_macros.hpp>
#include <future>
#include <thread>

#include "gpu/device_vector.cuh"

namespace test {
namespace {

constexpr std::size_t guard_bytes = 16;

struct seed_stream {
  bytes stream;
  std::size_t size; ///< Decoded.
};

/// Valid streams of up to `most` decoded bytes. One in sixteen is of a kind that no encoder writes.
std::vector<seed_stream> seed_streams(const oracle& reference, std::size_t count,
                                      std::size_t most) {
  random_source random{1};
  std::vector<seed_stream> seeds;
  for (std::size_t i = 0; i < count; ++i) {
    const bytes plain =
        sample(all_textures[i % all_textures.size()], random.between(1, most), random);
    const bytes stream = i % 16 == 0 ? reference.invent(random, 0)
                                     : reference.encode(plain, {}, encoders::usual).front();
    seeds.push_back({stream, reference.decode(stream, most + 9000, {}).value_or(plain).size()});
  }
  return seeds;
}

/// Chunks back to back. Every second one has no input, so its output is a guard.
struct damaged_batch {
  damaged_batch(const std::vector<seed_stream>& seeds, std::size_t chunks, random_source random) {
    for (std::size_t i = 0; i < chunks; ++i) {
      const seed_stream& seed = seeds[random.below(seeds.size())];
      const std::array capacities{seed.size, seed.size, seed.size + 200,
                                  random.below(seed.size + 1)};
      input = std::move(input) + mutated(seed.stream, random);
      from.push_back(input.size());
      to.push_back(to.back() + capacities[random.below(capacities.size())]);
      from.push_back(input.size());
      to.push_back(to.back() + guard_bytes);
    }
  }

  template <class Codec, class Where>
  void decode(const std::uint8_t* in, const std::size_t* in_offsets, std::uint8_t* out,
              const std::size_t* out_offsets, cudec::result* results, std::uint32_t group_size,
              Where where) const {
    check(cudec::batch_decoder<Codec>{}.decode(cudec::offset_chunks(in, in_offsets, count()),
                                               cudec::offset_chunks(out, out_offsets, count()),
                                               results, {.group_size = group_size}, where));
  }

  [[nodiscard]] std::size_t count() const { return from.size() - 1; }

  bytes input;
  std::vector<std::size_t> from{0, 0};
  std::vector<std::size_t> to{0, guard_bytes};
};

struct tally {
  std::size_t wrong = 0;
  std::size_t decoded = 0;
  std::size_t corrupt = 0;
};

template <class Codec>
void compare(const damaged_batch& batch, std::uint32_t group_size, tally& sum) {
  bytes expected(batch.to.back(), untouched);
  const thrust::device_vector<std::uint8_t> input = batch.input;
  const thrust::device_vector<std::size_t> from = batch.from;
  const thrust::device_vector<std::size_t> to = batch.to;
  thrust::device_vector<std::uint8_t> output = expected;
  thrust::device_vector<cudec::result> results(batch.count());
  batch.decode<Codec>(raw(input), raw(from), raw(output), raw(to), raw(results), group_size,
                      cudaStream_t{});
  std::vector<cudec::result> on_host(batch.count());
  batch.decode<Codec>(batch.input.data(), batch.from.data(), expected.data(), batch.to.data(),
                      on_host.data(), 0, cudec::on_host);

  const bytes actual = download(output);
  const std::vector<cudec::result> on_gpu = download(results);
  for (std::size_t i = 0; i < batch.count(); ++i) {
    const bool is_guard = i % 2 == 0;
    const bool is_ok = on_host[i].status == cudec::status::ok;
    const auto* const first = actual.data() + batch.to[i];
    const auto* const last = actual.data() + batch.to[i + 1];
    const bool has_its_bytes =
        is_guard ? std::count(first, last, untouched) == last - first
                 : !is_ok || std::equal(first, last, expected.data() + batch.to[i]);
    if (on_gpu[i] != on_host[i] || !has_its_bytes) ++sum.wrong;
    if (is_ok && !is_guard) ++sum.decoded;
    if (on_host[i].status == cudec::status::corrupt_input) ++sum.corrupt;
  }
}

/// Shares the batches among the host's cores, and gives each the next size of group.
template <class Format>
void require_as_on_host(const std::vector<seed_stream>& seeds, std::uint32_t batches,
                        std::size_t chunks, const std::vector<std::uint32_t>& group_sizes) {
  std::atomic<std::uint32_t> next = 0;
  std::vector<std::future<tally>> workers(std::max(1U, std::thread::hardware_concurrency()));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      tally sum;
      for (std::uint32_t i = next++; i < batches; i = next++) {
        compare<decltype(Format::codec({}))>({seeds, chunks, random_source{i}},
                                             group_sizes[i % group_sizes.size()], sum);
      }
      return sum;
    });
  }
  tally all;
  for (auto& worker : workers) {
    const tally own = worker.get();
    all = {all.wrong + own.wrong, all.decoded + own.decoded, all.corrupt + own.corrupt};
  }
  CHECK(all.wrong == 0);
  CHECK(all.decoded > 0);
  CHECK(all.corrupt > batches * chunks / 10);
}

TEMPLATE_TEST_CASE("a million damaged chunks end as on the host", "[mutations]", lz4_format,
                   lz4_frame_format, lz4_hadoop_format, snappy_format, snappy_framed_format,
                   snappy_xerial_format, snappy_hadoop_format, zstd_format, deflate_format,
                   zlib_format, gzip_format, gdeflate_format, gdeflate_tiles_format, blosc_format,
                   lz4_java_format, lz4_parquet_format, orc_zstd_format) {
  skip_without_gpu();
  require_as_on_host<TestType>(seed_streams(TestType::reference(), 700, 1000), 50, 20'000,
                               {0, 32, 128, 512, 1024});
}

TEMPLATE_TEST_CASE("large damaged chunks end as on the host, when blocks share them", "[mutations]",
                   lz4_format, snappy_format) {
  skip_without_gpu();
  require_as_on_host<TestType>(seed_streams(TestType::reference(), 70, 300'000), 200, 16, {0});
}

} // namespace
} // namespace test
