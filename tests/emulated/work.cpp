// Work stays linear, and small, on bytes chosen to make it grow. Steps are counted, never timed.
#include "emulated/work.hpp"

#include <array>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include "formats/lz4.hpp"
#include "formats/snappy.hpp"
#include "formats/zstd.hpp"
#include "formats/zstd_writer.hpp"

namespace test {
namespace {

stream lz4_stream(const bytes& tokens, std::size_t decoded) {
  return {lz4_sequence({'a'}, 1, 4) + tokens + lz4_last(bytes(12)), 5 + decoded + 12};
}

stream snappy_stream(const bytes& elements, std::size_t decoded) {
  return {snappy_header(1 + decoded) + snappy_literals({'a'}) + elements, 1 + decoded};
}

/// Each pair of the first literals reads as a token whose match length goes on into the run.
stream lz4_false_tokens(std::size_t size) {
  const bytes short_tokens = repeated(lz4_sequence({0xff, 0xf0, 0xff, 0xfe}, 1, 4), 40);
  const bytes run = lz4_sequence(repeated({0xff, 0xf0}, 100) + bytes(size, 0xff), 1, 4);
  return lz4_stream(short_tokens + run, 40 * 8 + 200 + size + 4);
}

stream lz4_offset_one(std::size_t size) {
  return lz4_stream(repeated(lz4_sequence({}, 1, 100), size / 100), size / 100 * 100);
}

/// Read from its second or third byte, this is a run of tokens too.
stream lz4_out_of_step(std::size_t size) {
  return lz4_stream(repeated({0x00, 0x01, 0x00}, size / 3), size / 3 * 4);
}

/// Short and long tokens in turn, so that the engine keeps changing paths.
stream lz4_alternating(std::size_t size) {
  const bytes pair = lz4_sequence({}, 1, 4) + lz4_sequence(bytes(130), 1, 4);
  return lz4_stream(repeated(pair, size / 138), size / 138 * 138);
}

/// As a tag, FC with four bytes of FF counts 2^32 literals, which wraps to none in 32 bits.
stream snappy_false_lengths(std::size_t size) {
  const bytes element = snappy_literals({0xfc, 0xff, 0xff, 0xff, 0xff});
  return snappy_stream(repeated(element, size / 5), size / 5 * 5);
}

stream snappy_offset_one(std::size_t size) {
  return snappy_stream(repeated(snappy_match(1, 64), size / 64), size / 64 * 64);
}

/// No element is short.
stream snappy_wide_offsets(std::size_t size) {
  return snappy_stream(repeated(snappy_match(1, 64, 4), size / 64), size / 64 * 64);
}

/// Each block builds the largest tables again, from the first block's description.
stream zstd_repeated_tables(std::size_t size) {
  std::array<zstd::table, 3> tables{{{zstd::table::described, {256, 256}},
                                     {zstd::table::described, {128, 128}},
                                     {zstd::table::described, {256, 256}}}};
  std::vector<zstd::block> blocks;
  while (blocks.size() < size / 500) {
    blocks.push_back(
        zstd::compressed(zstd::raw_literals({'a'}) + zstd::sequences_section({{1, 3, 1}}, tables)));
    for (zstd::table& each : tables) each.repeated = true;
  }
  return {zstd::frame(blocks), 4 * blocks.size()};
}

stream zstd_empty_frames(std::size_t size) {
  return {repeated(zstd::frame({zstd::stored({})}) + zstd::skippable({}), size / 100), 0};
}

TEMPLATE_TEST_CASE("ten times the bytes take about ten times the steps", "", emulated_warp,
                   emulated_block<128>) {
  using cudec::lz4_block;
  using cudec::snappy;
  SECTION("LZ4 false tokens") { require_linear<lz4_block, TestType>(lz4_false_tokens); }
  SECTION("LZ4 at offset 1") { require_linear<lz4_block, TestType>(lz4_offset_one); }
  SECTION("LZ4 out of step") { require_linear<lz4_block, TestType>(lz4_out_of_step); }
  SECTION("LZ4 short and long") { require_linear<lz4_block, TestType>(lz4_alternating); }
  SECTION("Snappy false lengths") { require_linear<snappy, TestType>(snappy_false_lengths); }
  SECTION("Snappy at offset 1") { require_linear<snappy, TestType>(snappy_offset_one); }
  SECTION("Snappy wide offsets") { require_linear<snappy, TestType>(snappy_wide_offsets); }
}

TEST_CASE("ten times the Zstandard blocks take about ten times the steps") {
  require_linear<cudec::zstd, emulated_warp>(zstd_repeated_tables);
  require_linear<cudec::zstd, emulated_warp>(zstd_empty_frames);
}

using small_block = emulated_block<128>;
using large_block = emulated_block<1024>;

TEST_CASE("literals that look like a length of 2^32 do not stall a block") {
  const stream chunk = snappy_false_lengths(20'000);
  CHECK(measure<cudec::snappy, large_block>(chunk).outcome == cudec::success(chunk.capacity));
}

TEST_CASE("false tokens do not rescan a run of 0xFF") {
  const stream chunk = lz4_false_tokens(50'000);
  CHECK(measure<cudec::lz4_block, small_block>(chunk).input_loads < 2 * chunk.input.size());
}

TEST_CASE("finding tokens takes the same few barriers, however many warps must agree") {
  constexpr std::size_t stretches = 4;
  const auto barriers = []<class Group>(Group /*group*/) {
    const stream chunk = lz4_out_of_step(stretches * 8 * Group::size);
    const work sized = measure<cudec::lz4_block, Group>(chunk, true);
    CHECK(sized.outcome == cudec::success(chunk.capacity));
    return sized.barriers;
  };
  CHECK(barriers(small_block{}) <= 8 * stretches);
  CHECK(barriers(large_block{}) <= 8 * stretches);
}

TEST_CASE("a tile that is one chain of matches settles in a logarithmic number of rounds") {
  constexpr std::size_t tile_bytes = 8192;
  constexpr std::size_t tiles = 6;
  const stream chunk = lz4_offset_one(tiles * tile_bytes);
  const work decoded = measure<cudec::lz4_block, large_block>(chunk);
  CHECK(decoded.outcome == cudec::success(chunk.capacity));
  CHECK(decoded.barriers <= tiles * 2 * 13); // two to a round
}

} // namespace
} // namespace test
