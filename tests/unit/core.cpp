#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <string_view>

#include "support/bytes.hpp"
#include "support/run_length.hpp"

namespace test {
namespace {

using cudec::cause;
using cudec::status;

static_assert(cudec::decoder<cudec::lz4_block, cudec::warp> &&
              cudec::decoder<cudec::snappy, cudec::block<96>>);
static_assert(cudec::decoder<serial_run_length> && !cudec::decoder<serial_run_length, cudec::warp>);
static_assert(!cudec::decoder<int>);
static_assert(sizeof(cudec::storage_t<cudec::lz4_block, cudec::block<256>>) <= std::size_t{40}
                                                                                   << 10);
static_assert(sizeof(cudec::storage_t<cudec::snappy, cudec::block<256>>) <= std::size_t{40} << 10);

TEST_CASE("statuses keep their numbers and names") {
  constexpr std::array<std::string_view, 8> names{
      "ok",         "invalid_argument", "corrupt_input", "output_too_small",
      "cuda_error", "unsupported",      "out_of_memory", "unknown"};
  for (std::size_t i = 0; i < names.size(); ++i)
    CHECK(to_string(static_cast<status>(i)) == names[i]);
}

TEST_CASE("causes keep their numbers, names and statuses") {
  constexpr std::array<std::pair<std::string_view, status>, 49> causes{{
      {"invalid_chunk", status::invalid_argument},
      {"output_full", status::output_too_small},
      {"size_limit", status::unsupported},
      {"truncated", status::corrupt_input},
      {"zero_offset", status::corrupt_input},
      {"offset_before_start", status::corrupt_input},
      {"match_near_end", status::corrupt_input},
      {"invalid_varint", status::corrupt_input},
      {"size_mismatch", status::corrupt_input},
      {"scratch_too_small", status::invalid_argument},
      {"invalid_parameter", status::invalid_argument},
      {"partial_element", status::corrupt_input},
      {"invalid_width", status::corrupt_input},
      {"trailing_bytes", status::corrupt_input},
      {"invalid_padding", status::corrupt_input},
      {"invalid_slice", status::corrupt_input},
      {"nested_slice", status::unsupported},
      {"side_buffer_size", status::corrupt_input},
      {"invalid_exponent", status::corrupt_input},
      {"value_too_wide", status::invalid_argument},
      {"code_out_of_range", status::corrupt_input},
      {"misplaced_patch", status::corrupt_input},
      {"unordered_patches", status::corrupt_input},
      {"patch_out_of_range", status::corrupt_input},
      {"unknown_magic", status::corrupt_input},
      {"old_version", status::unsupported},
      {"reserved_field", status::corrupt_input},
      {"block_too_large", status::corrupt_input},
      {"checksum_mismatch", status::corrupt_input},
      {"missing_dictionary", status::invalid_argument},
      {"wrong_dictionary", status::invalid_argument},
      {"invalid_dictionary", status::corrupt_input},
      {"invalid_huffman_code", status::corrupt_input},
      {"invalid_fse_table", status::corrupt_input},
      {"missing_table", status::corrupt_input},
      {"invalid_literals", status::corrupt_input},
      {"invalid_sequences", status::corrupt_input},
      {"too_few_literals", status::corrupt_input},
      {"reserved_symbol", status::corrupt_input},
      {"invalid_stored_length", status::corrupt_input},
      {"invalid_code_lengths", status::corrupt_input},
      {"missing_end_of_block", status::corrupt_input},
      {"invalid_tile_table", status::corrupt_input},
      {"over_budget", status::out_of_memory},
      {"invalid_tag", status::corrupt_input},
      {"unmatched_group", status::corrupt_input},
      {"nesting_too_deep", status::corrupt_input},
      {"invalid_utf8", status::corrupt_input},
      {"missing_required", status::corrupt_input},
  }};
  for (std::int32_t number = 1; const auto& [name, expected] : causes) {
    const auto rule = static_cast<cause>(number++);
    CHECK(to_string(rule) == name);
    CHECK(cudec::failure(rule) == cudec::result{expected, rule, 0});
  }
}

TEST_CASE("a read that does not fit changes nothing") {
  const bytes data{1, 2, 3, 4, 5};
  cudec::byte_reader reader{view(data)};
  std::uint16_t pair = 0;
  REQUIRE(reader.read(pair));
  CHECK(pair == 0x0201);

  std::uint32_t word = 7;
  cudec::const_byte_span taken;
  CHECK_FALSE(reader.read(word));
  CHECK_FALSE(reader.take(4, taken));
  CHECK_FALSE(reader.take(SIZE_MAX, taken));
  CHECK(word == 7);
  CHECK(reader.rest().data() == &data[2]);

  REQUIRE(reader.take(3, taken));
  CHECK(taken.back() == 5);
  CHECK(reader.empty());
}

TEST_CASE("decode takes spans of any plain type, and counts bytes") {
  const std::array<std::uint16_t, 2> input{0x0201, 0x0403};
  std::array<std::uint32_t, 2> output{0, 9};
  const cuda::std::span from{input.data(), input.size()};
  cudec::storage_t<cudec::copy, cudec::thread> storage;
  CHECK(cudec::decoded_size(cudec::copy{}, cudec::thread{}, from, storage) == cudec::success(4));
  CHECK(cudec::decode(cudec::copy{}, cudec::thread{}, from, cuda::std::span{output.data(), 2},
                      storage) == cudec::success(4));
  CHECK(output == std::array<std::uint32_t, 2>{0x0403'0201, 9});
}

} // namespace
} // namespace test
