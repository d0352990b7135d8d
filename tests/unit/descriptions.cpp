// The C library's descriptions: what each name means, and what a bad one is told.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "conformance/described.hpp"
#include "support/numbers.hpp"

namespace test {
namespace {

using batch_call = cudec_status (*)(const cudec_codec*, const cudec_batch*, cudec_stream_t);

bytes convert(batch_call call, const codec_handle& codec, const bytes& input,
              std::size_t capacity) {
  bytes output(capacity);
  const void* const from = input.data();
  void* const to = output.data();
  const std::size_t size = input.size();
  cudec_result done{};
  const cudec_batch batch{sizeof(batch), 1, &from,   &size, &to, &capacity, &done,
                          nullptr,       0, nullptr, 0,     0,   nullptr,   nullptr};
  check(call(codec.get(), &batch, CUDEC_ON_HOST));
  REQUIRE(cudec_cause_string(done.cause) == std::string{"none"});
  output.resize(done.bytes);
  return output;
}

TEST_CASE("each description names the codec of its reference") {
  std::vector<std::pair<std::string, oracle>> named{
      {"copy", copy_oracle()},
      {"vbyte", vbyte_oracle()},
      {"bp32", bp32_oracle()},
      {"shuffle:5", shuffle_oracle(5)},
      {"bitshuffle:2", bit_shuffle_oracle(2)},
      {"bitshuffle:8:16", bit_shuffle_oracle(8, 16)},
      {"bitshuffle-lz4:8", bit_shuffle_lz4_oracle(8, 0)},
      {"delta:u32, shuffle:4, zstd",
       serial_oracle(delta_oracle(4), serial_oracle(shuffle_oracle(4), zstd_format::reference()))},
      {"shuffle:4,zlib,fletcher32",
       serial_oracle(shuffle_oracle(4),
                     serial_oracle(zlib_format::reference(), fletcher32_format::reference()))},
      {"fletcher32,shuffle:4,zstd",
       serial_oracle(fletcher32_format::reference(),
                     serial_oracle(shuffle_oracle(4), zstd_format::reference()))},
      {"blosc,crc32c,copy", serial_oracle(blosc_format::reference(), crc32c_format::reference())}};
  for (const oracle& each : {lz4_format::reference(),           lz4_frame_format::reference(),
                             lz4_hadoop_format::reference(),    snappy_format::reference(),
                             snappy_framed_format::reference(), snappy_xerial_format::reference(),
                             snappy_hadoop_format::reference(), deflate_format::reference(),
                             zlib_format::reference(),          gzip_format::reference(),
                             gdeflate_format::reference(),      gdeflate_tiles_format::reference(),
                             zstd_format::reference(),          blosc_format::reference(),
                             lz4_java_format::reference(),      lz4_sized_format::reference(),
                             lz4_parquet_format::reference(),   orc_deflate_format::reference(),
                             orc_lz4_format::reference(),       orc_snappy_format::reference(),
                             orc_zstd_format::reference(),      fletcher32_format::reference(),
                             crc32c_format::reference()}) {
    named.emplace_back(each.name, each);
  }
  for (const std::size_t width : {1U, 2U, 4U, 8U}) {
    const std::string bits = std::to_string(8 * width);
    named.emplace_back("delta:i" + bits, delta_oracle(width));
    named.emplace_back("zigzag:i" + bits, zigzag_oracle(width));
    named.emplace_back("leb128:u" + bits, leb128_oracle(width));
  }

  random_source random{1};
  const bytes plain = sample(texture::patchwork, 4096, random);
  for (const auto& [description, reference] : named) {
    CAPTURE(description);
    const codec_handle codec = make_codec(description.c_str());
    CHECK((convert(cudec_codec_decode, codec, reference.encode(plain, {}, encoders::usual).front(),
                   plain.size()) == plain));
    if ((cudec_codec_abilities(codec.get()) & CUDEC_ENCODES) == 0) continue;
    std::size_t capacity = 0;
    check(cudec_codec_max_encoded_size(codec.get(), plain.size(), &capacity));
    CHECK((reference.decode(convert(cudec_codec_encode, codec, plain, capacity), plain.size(),
                            {}) == plain));
  }
}

TEST_CASE("a chain's options reach the stages that have them") {
  random_source random{2};
  const bytes dictionary = sample(texture::words, 3000, random);
  const bytes plain{dictionary.begin(), dictionary.begin() + 1000};
  const bytes stream = zstd::compress(plain, {}, dictionary) + bytes(4);
  CHECK((convert(cudec_codec_decode,
                 make_codec("shuffle:1,zstd,crc32c", dictionary, CUDEC_SKIP_CHECKSUMS), stream,
                 1000) == plain));
  CHECK(convert(cudec_codec_encode, make_codec("shuffle:2,zstd", {}, CUDEC_WRITE_CHECKSUM), plain,
                2000)
            .size() ==
        convert(cudec_codec_encode, make_codec("shuffle:2,zstd"), plain, 2000).size() + 4);
  CHECK_THROWS_WITH(make_codec("shuffle:2,gzip", dictionary), "shuffle:2,gzip takes no dictionary");
}

TEST_CASE("a bad description names the word at fault, and the choices") {
  const std::pair<const char*, const char*> cases[]{
      {"shuffle:4,zstdd",
       R"("zstdd" is no stage; the choices are bitshuffle-lz4:WIDTH, bitshuffle:WIDTH[:BLOCK], blosc[)"},
      {"", R"("" is no stage; the choices are)"},
      {"zstd,", R"("" is no stage)"},
      {"shuffle", R"("shuffle" must be written shuffle:WIDTH)"},
      {"shuffle:4:8", R"("shuffle:4:8" must be written shuffle:WIDTH)"},
      {"zstd:3", R"("zstd:3" must be written zstd)"},
      {"shuffle:0", R"("0" is no width)"},
      {"shuffle:4x", R"("4x" is no width)"},
      {"shuffle:99999999999", R"("99999999999" is no width)"},
      {"bitshuffle:4:12", R"("12" is no block)"},
      {"delta:f32", R"("f32" is no type; the choices are u8, u16)"},
      {"delta:u24", R"("u24" is no type)"},
      {"delta:", R"("" is no type)"},
      {"orc-lzo", "LZO in ORC is not supported"},
      {"copy,copy,copy,copy,copy,copy,copy,copy,copy", "a chain has at most 8 stages"}};
  for (const auto& [description, message] : cases) {
    CHECK_THROWS_WITH(make_codec(description), Catch::Matchers::StartsWith(message));
  }
}

} // namespace
} // namespace test
