// The parameters of the framings and filters, and files from Apache ORC's own writer.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/api.h>
#include <arrow/io/memory.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "formats/all.hpp"
#include "support/numbers.hpp"
#include "support/on_host.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

template <class Codec>
void require_decodes_to(const Codec& codec, const bytes& stream, const bytes& plain) {
  bytes output(plain.size());
  REQUIRE(decode_on_host(codec, stream, output) == success(plain.size()));
  REQUIRE((output == plain));
}

TEST_CASE("a bit shuffle is that of HDF5's filter, for any width and block") {
  const std::size_t width = GENERATE(1U, 2U, 3U, 4U, 8U, 12U, 100U);
  const std::size_t block = GENERATE(0U, 8U, 200U);
  random_source random{1};
  for (const std::size_t count : {0U, 7U, 8U, 199U, 200U, 413U, 9001U}) {
    CAPTURE(width, block, count);
    const bytes plain = sample(texture::patchwork, count * width, random);
    const cudec::bit_shuffle<> shuffle{width, block};
    const bytes planes =
        bit_shuffle_oracle(width, block).encode(plain, {}, encoders::usual).front();
    REQUIRE((encode_on_host(shuffle, plain) == planes));
    require_decodes_to(shuffle, planes, plain);
    require_decodes_to(
        cudec::bit_shuffle_lz4<>{width},
        bit_shuffle_lz4_oracle(width, block).encode(plain, {}, encoders::usual).front(), plain);
  }
}

TEST_CASE("a bit shuffle that skips a ragged block is c-blosc's") {
  const std::size_t size = GENERATE(4096U, 4096U + 640U, 4096U + 644U, 4096U + 641U);
  random_source random{2};
  const bytes plain = sample(texture::integers, size, random);
  bytes chunk = blosc_chunk(plain, {"zstd", 2, 4, 2048});
  REQUIRE(chunk[2] == 0x94); // unsplit Zstandard, with a bit shuffle
  chunk[2] = 0x90;
  const cudec::bit_shuffle<4> shuffle{.block_elements = 512, .skips_ragged_block = true};
  const bytes planes = encode_on_host(shuffle, plain);
  CHECK((oracle_of(cudec::blosc{}).decode(chunk, size, {}) == planes));
  require_decodes_to(shuffle, planes, plain);
}

TEST_CASE("a bit shuffle refuses parameters that no data can match") {
  bytes output(64);
  for (const cudec::bit_shuffle<> shuffle :
       {cudec::bit_shuffle<>{0}, cudec::bit_shuffle<>{4, 12}}) {
    CHECK(decode_on_host(shuffle, bytes(64), output) == failure(cause::invalid_parameter));
  }
  CHECK(decode_on_host(cudec::bit_shuffle_lz4<>{0}, bytes(64), output) ==
        failure(cause::invalid_parameter));
}

TEST_CASE("crc32c gives the values of RFC 3720") {
  CHECK(encode_on_host(cudec::crc32c{}, bytes(32)) == bytes(32) + bytes{0xaa, 0x36, 0x91, 0x8a});
  CHECK(encode_on_host(cudec::crc32c{}, bytes(32, 0xff)) ==
        bytes(32, 0xff) + bytes{0x43, 0xab, 0xa8, 0x62});
}

TEST_CASE("checksums may be skipped, and HDF5's oldest are read") {
  const bytes plain{1, 2, 3, 4, 5};
  require_decodes_to(cudec::crc32c{.verify_checksum = false}, plain + bytes(4), plain);
  require_decodes_to(
      cudec::serial{cudec::byte_shuffle<1>{}, cudec::fletcher32{.verify_checksum = false}},
      plain + bytes(4), plain);
  bytes old = encode_on_host(cudec::fletcher32{}, plain);
  std::swap(old[5], old[6]);
  std::swap(old[7], old[8]);
  require_decodes_to(cudec::fletcher32{}, old, plain);

  bytes stream = oracle_of(cudec::lz4_java{}).in_blocks(plain, 64);
  stream[17] ^= 1;
  require_decodes_to(cudec::lz4_java{.verify_checksum = false}, stream, plain);
}

TEST_CASE("a chain needs no scratch for a checksum at its end") {
  CHECK(cudec::scratch_bytes(cudec::serial<cudec::lz4_block, cudec::crc32c>{}, cudec::thread{},
                             1000) == 0);
  CHECK(cudec::encode_scratch_bytes(cudec::serial<cudec::snappy, cudec::fletcher32>{},
                                    cudec::thread{}, 1000) == 0);
}

TEST_CASE("Blosc needs scratch for one block, however large the chunk") {
  const bytes chunk = blosc_chunk(bytes(3'000'000, 1), {"lz4", 1, 4});
  bytes output(3'000'000);
  CHECK(decode_on_host(cudec::blosc{}, chunk, output, {.max_chunk_bytes = 1 << 20}) ==
        success(output.size()));
  CHECK(decode_on_host(cudec::blosc{}, chunk, output, {.max_chunk_bytes = 1000}) ==
        failure(cause::scratch_too_small));
}

/// All between an ORC file's magic number and its postscript is streams. Those of doubles are
/// plain.
template <class Codec>
void check_orc_file(arrow::Compression::type compression) {
  random_source random{3};
  const bytes doubles = sample(texture::words, 200'000, random) + random.noise(150'000) +
                        sample(texture::records, 50'000, random);
  const auto column =
      std::make_shared<arrow::DoubleArray>(doubles.size() / 8, arrow::Buffer::Wrap(doubles));
  const auto sink = arrow::io::BufferOutputStream::Create().ValueOrDie();
  arrow::adapters::orc::WriteOptions options;
  options.compression = compression;
  options.compression_strategy = arrow::adapters::orc::CompressionStrategy::kCompression;
  const auto writer = arrow::adapters::orc::ORCFileWriter::Open(sink.get(), options).ValueOrDie();
  REQUIRE(writer
              ->Write(*arrow::Table::Make(arrow::schema({arrow::field("x", arrow::float64())}),
                                          {column}))
              .ok());
  REQUIRE(writer->Close().ok());
  const auto file = sink->Finish().ValueOrDie();
  const std::uint8_t* const end = file->data() + file->size();
  const bytes streams{file->data() + 3, end - 1 - end[-1]};
  REQUIRE(streams.size() < doubles.size());

  const cudec::result size = size_on_host(cudec::orc<Codec>{}, streams);
  bytes plain(size.bytes);
  REQUIRE(decode_on_host(cudec::orc<Codec>{}, streams, plain) == success(plain.size()));
  CHECK_FALSE(std::ranges::search(plain, doubles).empty());
}

TEST_CASE("the streams of Apache ORC's writer decode") {
  check_orc_file<cudec::deflate>(arrow::Compression::GZIP);
  check_orc_file<cudec::snappy>(arrow::Compression::SNAPPY);
  check_orc_file<cudec::lz4_block>(arrow::Compression::LZ4);
  check_orc_file<cudec::zstd>(arrow::Compression::ZSTD);
}

} // namespace
} // namespace test
