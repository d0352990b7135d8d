// `one_of`, and that nothing but a declaration changes how a codec runs.
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>

#include "formats/chains.hpp"
#include "formats/zstd.hpp"
#include "support/on_host.hpp"
#include "support/run_length.hpp"

namespace test {
namespace {

using cudec::success;
using page = cudec::one_of<cudec::copy, cudec::snappy, cudec::zstd>;

static_assert(cudec::decoder<page, cudec::warp> && cudec::encoder<page, cudec::block<256>>);
static_assert(!cudec::encoder<cudec::one_of<cudec::copy, cudec::lz4_parquet>>);
static_assert(page{}.index() == 0 && page{cudec::zstd{}}.index() == 2);
static_assert(!std::constructible_from<page, cudec::gzip>);
static_assert(cudec::max_encoded_bytes(page{}, 6000) ==
              cudec::max_encoded_bytes(cudec::snappy{}, 6000));
static_assert(cudec::scratch_bytes(page{}, cudec::thread{}, 6000) ==
              cudec::scratch_bytes(cudec::zstd{}, cudec::thread{}, 6000));

TEST_CASE("one_of reads and writes the stream of the codec that it holds") {
  random_source random{1};
  const bytes plain = sample(texture::words, 5000, random);
  const auto matches = [&](const auto& codec) {
    const bytes stream = encode_on_host(codec, plain);
    CHECK((encode_on_host(page{codec}, plain) == stream));
    CHECK(size_on_host(page{codec}, stream) == success(plain.size()));
    bytes output(plain.size());
    CHECK(decode_on_host(page{codec}, stream, output) == success(plain.size()));
    CHECK((output == plain));

    const cudec::serial chain{cudec::byte_shuffle<4>{}, page{codec}};
    CHECK((encode_on_host(chain, plain) ==
           encode_on_host(cudec::serial{cudec::byte_shuffle<4>{}, codec}, plain)));
  };
  matches(cudec::copy{});
  matches(cudec::snappy{});
  matches(cudec::zstd{.write_checksum = true});
}

TEST_CASE("each chunk of a batch may hold another codec") {
  const bytes plain(300, 'a');
  const std::vector<page> codecs{cudec::zstd{}, cudec::copy{}, cudec::snappy{}, cudec::zstd{}};
  const std::vector<bytes> inputs{zstd::compress(plain), plain,
                                  encode_on_host(cudec::snappy{}, plain), plain};
  std::vector<bytes> outputs(4, bytes(300));
  std::vector<cudec::result> results(4);
  const cudec::batch_decoder decoder{cudec::per_chunk{codecs.data(), 4}};
  REQUIRE(decoder.decode(cudec::chunks(inputs.data(), 4), cudec::chunks(outputs.data(), 4),
                         results.data(), cudec::on_host) == cudec::status::ok);
  CHECK(results == std::vector{success(300), success(300), success(300),
                               cudec::failure(cudec::cause::unknown_magic)});
  outputs.pop_back();
  CHECK(outputs == std::vector(3, plain));
}

/// Has members with the names that the library's engines have.
struct lookalike : serial_run_length {
  using container = int;
  using piece_storage = int;
  template <class Group>
  using set_storage = int;

  static int engine() { return 0; }
  static auto writer() { return cudec::lz4_block{}.writer(); }
  static auto tree() { return cudec::vbyte::engine().tree(); }
};

/// Decodes anything to nothing.
template <class Base>
struct muted : Base {
  template <class Group>
  struct storage {};

  static cudec::result decode(auto&&... /*arguments*/) { return success(0); }
  static cudec::result decoded_size(auto&&... /*arguments*/) { return success(0); }
};

template <class Codec>
constexpr bool runs_as_written = [] {
  using namespace cudec::detail;
  return std::same_as<engine_t<Codec>, Codec> && !declares_scheduler<Codec, operation::decode> &&
         !declares_scheduler<Codec, operation::size> &&
         !declares_scheduler<Codec, operation::encode>;
}();

static_assert(runs_as_written<lookalike> && !runs_as_written<cudec::lz4_block>);
static_assert(runs_as_written<muted<cudec::lz4_block>> && runs_as_written<muted<cudec::zstd>> &&
              runs_as_written<muted<cudec::lz4_frame>> &&
              runs_as_written<muted<cudec::byte_shuffle<4>>>);

TEST_CASE("a codec's own members run, whatever it is derived from or calls them") {
  bytes output(8);
  const bytes frame = zstd::compress({1, 2, 3});
  CHECK(decode_on_host(muted<cudec::zstd>{}, frame, output) == success(0));
  CHECK(decode_on_host(cudec::serial<cudec::byte_shuffle<4>, muted<cudec::zstd>>{}, frame,
                       output) == success(0));

  struct renamed : cudec::zstd {};
  CHECK(decode_on_host(renamed{}, frame, output) == success(3));

  CHECK(decode_on_host(cudec::serial<cudec::delta<std::uint32_t>, lookalike>{}, {8, 1}, output) ==
        success(8));
  CHECK(output == bytes{1, 1, 1, 1, 2, 2, 2, 2});
}

} // namespace
} // namespace test
