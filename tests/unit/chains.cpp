// What chains do beyond the conformance suite: parameters, scratch and `for_each`.
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <vector>

#include "emulated/executors.hpp"
#include "formats/all.hpp"
#include "support/numbers.hpp"
#include "support/scaled.hpp"

namespace test {
namespace {

using codecs::gaps;
using cudec::cause;
using cudec::failure;
using cudec::serial;
using cudec::success;
using results = std::vector<cudec::result>;

template <class Codec>
constexpr std::size_t scratch_of = cudec::scratch_bytes(Codec{}, cudec::warp{}, 4096);

// Integer stages fuse, also across brackets, and one that keeps the size decodes in place.
static_assert(scratch_of<codecs::fused> == 0 && scratch_of<codecs::wide> == 0);
static_assert(scratch_of<serial<serial<scaled, gaps>, serial<gaps, cudec::bp32>>> == 0);
static_assert(scratch_of<serial<gaps, cudec::lz4_block>> == 0);
static_assert(scratch_of<codecs::through_scratch> == 4096);
static_assert(cudec::decoder<codecs::with_lone_stage, cudec::block<96>>);
static_assert(cudec::encoder<codecs::fused> && !cudec::encoder<serial<gaps, cudec::lz4_parquet>>);
static_assert(sizeof(cudec::storage_t<codecs::wide, cudec::block<256>>) <= std::size_t{40} << 10);
static_assert(sizeof(cudec::storage_t<codecs::through_scratch, cudec::block<256>>) <=
              std::size_t{40} << 10);

bytes stream_of(auto codec, const bytes& plain) {
  return oracle_of(codec).encode(plain, {}, encoders::usual).front();
}

template <class Codec>
cudec::result decode_with(const Codec& codec, const bytes& input, bytes& output,
                          std::size_t scratch_bytes) {
  cudec::storage_t<Codec, cudec::thread> storage;
  const fenced_buffer scratch{bytes(scratch_bytes), 1};
  return cudec::decode(codec, cudec::thread{}, view(input),
                       cudec::byte_span{output.data(), output.size()}, storage, scratch.span());
}

TEST_CASE("a user's map fuses with integer stages, in both directions") {
  serial chain{scaled{}, gaps{}, cudec::bp32{}};
  chain.stage<0>().step = 0.25;
  const std::vector prices{1.25, 1.5, 3.0};
  const bytes stream = words({3, 0x0300'0000, 0x18d, 0, 0}); // the gaps are 5, 1 and 6
  cudec::storage_t<decltype(chain), cudec::thread> storage;

  bytes encoded(stream.size());
  CHECK(cudec::encode(chain, cudec::thread{}, cuda::std::span{prices.data(), 3},
                      cudec::byte_span{encoded.data(), encoded.size()}, storage) == success(20));
  CHECK(encoded == stream);
  std::vector<double> decoded(3);
  CHECK(cudec::decode(chain, cudec::thread{}, view(stream), cuda::std::span{decoded.data(), 3},
                      storage) == success(24));
  CHECK(decoded == prices);
}

TEST_CASE("a stage that keeps the size decodes in place, after a user's codec") {
  const serial chain{cudec::delta<std::uint8_t>{}, run_length{.bias = 1}};
  const bytes stream{200, 0, 3, 9};
  bytes output(203);
  const auto storage = junk_storage<decltype(chain), emulated_block<96>>();
  CHECK(agreed<emulated_block<96>>(thread_order::descending, [&](auto group) {
          return cudec::decode(chain, group, view(stream), cudec::byte_span{output.data(), 203},
                               *storage);
        }) == success(203));
  CHECK(bytes(output.begin() + 197, output.end()) == bytes{198, 199, 200, 210, 220, 230});
}

TEST_CASE("scratch is too small only once the data needs more") {
  const codecs::through_scratch chain;
  random_source random{1};
  const bytes plain = sample(texture::integers, 1024, random);
  const bytes stream = stream_of(chain, plain);
  bytes output(5000);
  CHECK(decode_with(chain, stream, output, 0) == failure(cause::scratch_too_small));
  CHECK(decode_with(chain, stream, output, 1023) == failure(cause::scratch_too_small));
  CHECK(decode_with(chain, stream, output, 1024) == success(1024));
  CHECK(bytes(output.begin(), output.begin() + 1024) == plain);
  output.resize(1020);
  CHECK(decode_with(chain, stream, output, 5000) == failure(cause::output_full));
}

TEST_CASE("a stage whose empty stream has bytes needs scratch for any data") {
  const serial<cudec::bp32, cudec::lz4_block> chain;
  bytes output;
  CHECK(decode_with(chain, stream_of(chain, {}), output, 15) == failure(cause::scratch_too_small));
  CHECK(decode_with(chain, stream_of(chain, {}), output, 16) == success(0));
}

TEST_CASE("an intermediate that no output of that capacity has is output_too_small") {
  const serial<serial_run_length, cudec::lz4_block> chain;
  bytes output(10);
  const auto with_empty_runs = [&](std::size_t count) {
    return decode_with(chain, stream_of(cudec::lz4_block{}, bytes(2 * count)), output, 1000);
  };
  CHECK(with_empty_runs(10) == success(0));
  CHECK(with_empty_runs(11) == failure(cause::output_full));
}

TEST_CASE("an encoder with too little scratch says so") {
  const serial<cudec::vbyte, serial_run_length> chain;
  const bytes plain(400);
  const std::size_t needed = cudec::encode_scratch_bytes(chain, cudec::thread{}, plain.size());
  const auto encode_with = [&](std::size_t scratch_bytes) {
    bytes output(2);
    const fenced_buffer scratch{bytes(scratch_bytes), 0};
    cudec::encode_storage_t<decltype(chain), cudec::thread> storage;
    return cudec::encode(chain, cudec::thread{}, view(plain), cudec::byte_span{output.data(), 2},
                         storage, scratch.span());
  };
  CHECK(encode_with(needed) == success(2));
  CHECK(encode_with(needed - 1) == failure(cause::scratch_too_small));
}

TEST_CASE("in a batch, a chunk above max_chunk_bytes fails alone, with or without a workspace") {
  const cudec::batch_decoder<codecs::through_scratch> decoder;
  const std::vector inputs{stream_of(codecs::through_scratch{}, bytes(256)),
                           stream_of(codecs::through_scratch{}, bytes(260))};
  const std::size_t needed = decoder.workspace_bytes({.chunks = 2, .max_chunk_bytes = 256});
  const fenced_buffer workspace{bytes(needed), 3};
  const results expected{success(256), failure(cause::scratch_too_small)};
  for (const auto lent : {cudec::workspace_ref{}, cudec::workspace_ref{workspace.span()}}) {
    bytes output(2000);
    results all(2);
    check(decoder.decode(cudec::chunks(inputs.data(), 2),
                         cudec::equal_chunks(output.data(), 2000, 1000), all.data(),
                         {.workspace = lent, .max_chunk_bytes = 256}, cudec::on_host));
    CHECK(all == expected);
  }
}

TEST_CASE("a chain's workspace is bounded by the work in flight") {
  const auto adds = [](std::size_t chunks, std::size_t each, std::size_t between_stages) {
    const cudec::batch_shape shape{chunks, each, chunks * each};
    const std::size_t added =
        cudec::batch_decoder<codecs::through_scratch>{}.workspace_bytes(shape) -
        cudec::batch_decoder<cudec::lz4_block>{}.workspace_bytes(shape);
    CHECK(added >= between_stages);
    CHECK(added <= between_stages + 96 * chunks + 4096);
  };
  constexpr std::size_t mib = 1 << 20;
  adds(3, mib, 3 * mib);
  adds(1'000'000, mib, 512 * mib);
  adds(10'000, 1024, 10'240'000);
  adds(10, 1000 * mib, 1000 * mib);
}

TEST_CASE("each chunk may have its own codec, and must if any does") {
  const std::vector codecs{serial_run_length{{.bias = 1}}, serial_run_length{{.bias = 2}}};
  const bytes plain{5, 5, 5, 5};
  bytes pairs(4);
  results all(2);
  const auto encode = [&](const serial_run_length* array, std::size_t count) {
    return cudec::batch_encoder{cudec::per_chunk{array, count}}.encode(
        cudec::equal_chunks(plain.data(), 4, 2), cudec::equal_chunks(pairs.data(), 4, 2),
        all.data(), cudec::on_host);
  };
  CHECK(encode(codecs.data(), 1) == cudec::status::invalid_argument);
  CHECK(encode(nullptr, 2) == cudec::status::invalid_argument);
  CHECK(encode(codecs.data(), 2) == cudec::status::ok);
  CHECK(pairs == bytes{2, 4, 2, 3});
}

TEST_CASE("for_each visits each value of a stream once, and reports its fault") {
  random_source random{2};
  const numbers values = random_numbers(1003, 32, random);
  bytes stream = stream_of(codecs::fused{}, words(values));
  numbers seen(values.size());
  const auto storage = junk_storage<codecs::fused, emulated_block<96>>();
  const auto visit_all = [&] {
    return agreed<emulated_block<96>>(thread_order::ascending, [&](auto group) {
      return cudec::for_each(
          codecs::fused{}, group, view(stream), *storage,
          [&](std::size_t index, std::uint32_t value) { seen.at(index) += value; });
    });
  };
  CHECK(visit_all() == success(4 * values.size()));
  CHECK(seen == values);
  stream.pop_back();
  CHECK(visit_all() == failure(cause::partial_element));
  stream.clear();
  CHECK(visit_all() == success(0));
}

TEST_CASE("a composite holds codecs of bytes to whole words") {
  const cudec::composite<serial_run_length, cudec::byte_shuffle<3>> pair;
  bytes output(100);
  const auto encode = [&](const bytes& plain) {
    cudec::encode_storage_t<decltype(pair), cudec::thread> storage;
    return cudec::encode(pair, cudec::thread{}, view(plain), cudec::byte_span{output.data(), 100},
                         storage);
  };
  const cudec::result partial = failure(cause::partial_element);
  CHECK(decode_with(pair, words({1}) + bytes{30, 0, 2, 0} + bytes(4), output, 0) == success(36));
  CHECK(decode_with(pair, words({1}) + bytes{30, 0, 1, 0} + bytes(4), output, 0) == partial);
  CHECK(decode_with(pair, words({1}) + bytes{30, 0, 2, 0} + bytes(3), output, 0) == partial);
  CHECK(encode(bytes(31) + bytes(5, 1)) == success(12));
  CHECK(encode(bytes(31) + bytes(4, 1)) == partial);
  CHECK(encode(bytes(36)) == partial); // one run is half a word
}

TEST_CASE("a shuffle of no width is refused") {
  bytes output(4);
  CHECK(decode_with(cudec::byte_shuffle<>{.width = 0}, bytes(4), output, 0) ==
        failure(cause::invalid_parameter));
}

} // namespace
} // namespace test
