// Files with what common writers put around their frames: padding, trailers and further frames.
#include <catch2/catch_test_macros.hpp>
#include <string>

#include "conformance/check.hpp"
#include "formats/containers.hpp"
#include "formats/deflate.hpp"
#include "formats/zstd.hpp"
#include "support/numbers.hpp"

namespace test {
namespace {

bool takes_padding(const subject& each) {
  const std::string& name = each.reference.name;
  return name == "gzip" || name == "zlib" || name == "zstd" || name == "lz4-frame";
}

/// One with a checksum, in several blocks where the format has small ones.
bytes frame_of(const subject& tested, const bytes& plain) {
  const std::string& name = tested.reference.name;
  if (name == "zstd") return zstd::compress(plain, {.checksum = true, .flush_bytes = 500});
  if (name == "lz4-frame")
    return lz4_frame_of(plain, {.flush_bytes = 500, .content_checksum = true});
  return deflate::compress(plain, name == "gzip" ? deflate::framing::gzip : deflate::framing::zlib);
}

TEST_CASE("zeros of any length and alignment may follow frames, but nothing else",
          "[reduced][sample]") {
  const subject tested = each_subject(takes_padding);
  random_source random{1};
  const bytes plain = sample(texture::words, 60, random);
  const bytes frame = frame_of(tested, plain);
  std::vector<task> padded;
  std::vector<task> spoiled;
  for (const std::size_t length : {1U, 2U, 3U, 4U, 15U, 16U, 17U, 511U, 512U, 1100U, 10'240U}) {
    bytes zeros(length);
    padded.push_back(skewed(frame + zeros + frame + zeros, 2 * plain.size(), random));
    zeros[random.below(length)] = 1;
    spoiled.push_back(skewed(frame + zeros + frame, 2 * plain.size(), random));
  }
  for (const outcome& each : run_checked(tested, padded)) CHECK(each.output == plain + plain);
  for (const outcome& each : run_checked(tested, spoiled)) {
    CHECK(each.decoded.status == cudec::status::corrupt_input);
  }
}

TEST_CASE("a long file of padded frames decodes", "[reduced][long]") {
  const subject tested = each_subject(takes_padding);
  random_source random{2};
  bytes file;
  bytes plain;
  for (int i = 0; i < 12; ++i) {
    const bytes part = random.noise(random.below(4000));
    file = std::move(file) + frame_of(tested, part) + bytes(random.below(i == 7 ? 90'000 : 3000));
    plain = std::move(plain) + part;
  }
  CHECK(run_checked(tested, {skewed(file, plain.size(), random)}).front().output == plain);
}

TEST_CASE("a long legacy LZ4 frame is held to the size after it", "[reduced][long][containers]") {
  const subject tested =
      each_subject([](const subject& each) { return each.reference.name == "lz4-frame"; });
  random_source random{3};
  const bytes plain = random.noise(50'000);
  const bytes frame = legacy_lz4_frame(cut_up(plain, 700));
  const auto with = [&](const bytes& ending) {
    const bytes file = frame + ending + frame + ending;
    return run_checked(tested, {skewed(file, 2 * plain.size(), random)}).front().decoded;
  };
  const cudec::result whole = cudec::success(2 * plain.size());
  CHECK(with(little_endian(plain.size(), 4)) == whole);
  CHECK(with(little_endian(plain.size(), 4) + bytes(5000)) == whole);
  CHECK(with(bytes(3)) == whole);
  CHECK(with(little_endian(plain.size() + 1, 4)) == cudec::failure(cudec::cause::truncated));
}

} // namespace
} // namespace test
