// Padding never hides damage: a file that is zeroed from any point on, or cut and then padded,
// gives an error or else whole frames.
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>

#include "formats/containers.hpp"
#include "formats/deflate.hpp"
#include "formats/zstd.hpp"
#include "support/numbers.hpp"
#include "support/on_host.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::failure;
using cudec::success;

/// Neither ends in a zero. Formats code the first and store the second.
std::vector<bytes> contents() {
  random_source random{1};
  return {sample(texture::words, 703, random) + bytes{1}, random.noise(255) + bytes{1}};
}

/// Damages two frames of `plain` at each point.
template <class Codec>
void check_damage(const Codec& codec, const bytes& frame, const bytes& plain) {
  const bytes file = frame + frame;
  for (std::size_t kept = 1; kept < file.size(); ++kept) {
    for (const std::size_t zeros : {file.size() - kept + 1, file.size() - kept + 600}) {
      bytes damaged(kept + zeros);
      std::copy_n(file.begin(), kept, damaged.begin());
      bytes output(2 * plain.size() + 1000);
      const cudec::result done = decode_on_host(codec, damaged, output);
      if (done.status != cudec::status::ok) continue;
      CAPTURE(kept, zeros, frame.size());
      const std::size_t frames = done.bytes / plain.size();
      output.resize(done.bytes);
      REQUIRE(output == repeated(plain, frames));
      damaged.resize(std::max(frames * frame.size(), kept));
      REQUIRE(damaged == repeated(frame, frames));
    }
  }
}

TEST_CASE("zeroed gzip and zlib files do not pass for padded ones") {
  for (const bytes& plain : contents()) {
    check_damage(cudec::gzip{}, deflate::compress(plain, deflate::framing::gzip), plain);
    check_damage(cudec::zlib{}, deflate::compress(plain, deflate::framing::zlib), plain);
  }
}

TEST_CASE("zeroed Zstandard files do not pass for padded ones, with or without checksums") {
  for (const bytes& plain : contents()) {
    for (const bool checksum : {false, true}) {
      check_damage(cudec::zstd{}, zstd::compress(plain, {.checksum = checksum}), plain);
    }
    const bytes summed = zstd::compress(plain, {.checksum = true, .flush_bytes = 128});
    check_damage(cudec::zstd{}, summed, plain);
  }
}

TEST_CASE("zeroed LZ4 files do not pass for padded ones") {
  for (const bytes& plain : contents()) {
    for (const frame_style& style :
         {frame_style{.flush_bytes = 100}, frame_style{.flush_bytes = 100, .block_checksums = true},
          frame_style{.flush_bytes = 100, .content_checksum = true},
          frame_style{.flush_bytes = 100, .block_checksums = true, .content_size = true}}) {
      check_damage(cudec::lz4_frame{}, lz4_frame_of(plain, style), plain);
    }
  }
}

TEST_CASE("zeros follow a legacy LZ4 frame only if its last block is short") {
  const bytes full(8 << 20, 'f');
  const bytes frame = legacy_lz4_frame({full, full, {'x'}});
  const bytes first = legacy_lz4_frame({full});
  const auto size_of = [](const bytes& file) { return size_on_host(cudec::lz4_frame{}, file); };
  CHECK(size_of(frame + bytes(9)) == success(2 * full.size() + 1));
  CHECK(size_of(frame + little_endian(2 * full.size() + 1, 4)) == success(2 * full.size() + 1));
  CHECK(size_of(frame + little_endian(2 * full.size(), 4)) == failure(cause::size_mismatch));
  CHECK(size_of(first + little_endian(full.size(), 4) + bytes(9)) == success(full.size()));

  // From the second block's size on. A size of 1 would be that of an empty block.
  for (const bytes& kept : {bytes{}, bytes{1}, bytes{frame[first.size()]}}) {
    for (const std::size_t zeros : {1U, 3U, 5U, 40'000U}) {
      CAPTURE(kept, zeros);
      CHECK(size_of(first + kept + bytes(zeros)) == failure(cause::truncated));
    }
  }
}

} // namespace
} // namespace test
