// What FastLanes' stages do beyond the array suite: parameters that no file holds, the encoders'
// refusals, and other codecs beneath them.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cudec/cudec.hpp>
#include <numeric>
#include <vector>

#include "arrays/trees.hpp"
#include "formats/chains.hpp"
#include "support/numbers.hpp"

namespace test {
namespace {

using namespace cudec::fastlanes;
using cudec::cause;
using cudec::failure;
using cudec::success;
using values = std::vector<std::uint16_t>;

template <class Codec>
constexpr bool fits_40_kib = sizeof(cudec::storage_t<Codec, cudec::block<256>>) <= 40 << 10;
static_assert(fits_40_kib<trees::falling<std::int64_t>> &&
              fits_40_kib<trees::decimals<double, std::int64_t>>);
static_assert(cudec::array_codec<trees::falling<std::int8_t>> && !cudec::array_codec<cudec::bp32>);
static_assert(!cudec::encoder<trees::decimals<float, std::int32_t>>);

template <class T>
cuda::std::span<T> all_of(std::vector<T>& vector) {
  return {vector.data(), vector.size()};
}

template <class Codec>
cudec::result decode(const Codec& codec, const bytes& input, values& output) {
  cudec::storage_t<Codec, cudec::thread> storage;
  bytes scratch(cudec::scratch_bytes(codec, cudec::thread{}, 2 * output.size()));
  return cudec::decode(codec, cudec::thread{}, view(input), all_of(output), storage,
                       all_of(scratch));
}

template <class Codec>
cause encode(const Codec& codec, values input, std::size_t capacity = 5000) {
  cudec::storage_t<Codec, cudec::thread> storage;
  bytes output(capacity);
  return cudec::encode(codec, cudec::thread{}, all_of(input), all_of(output), storage).cause;
}

TEST_CASE("a side buffer that no memory can match is an invalid parameter") {
  const std::uint16_t* const nowhere = nullptr;
  const std::array<std::uint16_t, 64> some{};
  const bytes child(2048);
  values output(1024);
  const auto cause_of = [&](const auto& codec, const bytes& input) {
    return decode(codec, input, output).cause;
  };
  using codes = dictionary<std::uint16_t, std::uint16_t>;
  using packed = bitpacked<std::uint16_t>;
  const index_ref odd_width{static_cast<const void*>(some.data()), 1, 3};
  const std::array causes{
      cause_of(codes{{nowhere, 1}}, child),
      cause_of(codes{{some.data(), SIZE_MAX}}, child),
      cause_of(delta<std::uint16_t>{{nowhere, 64}, 1024}, child),
      cause_of(rle<std::uint16_t>{{nowhere, 1}, {some.data(), 1}, 1024}, child),
      cause_of(rle<std::uint16_t>{{some.data(), 1}, odd_width, 1024}, child),
      cause_of(packed{0, 9, 0, {{nowhere, 1}, {some.data(), 1}}}, {}),
      cause_of(packed{0, 9, 0, {{some.data(), 1}, {nowhere, 1}}}, {}),
      cause_of(packed{0, 9, 0, {{some.data(), 1}, {some.data(), 1}, 0, odd_width}}, {})};
  for (const cause each : causes) CHECK(each == cause::invalid_parameter);
}

TEST_CASE("an array of width 0 may state any count up to the limit") {
  constexpr std::size_t limit = std::size_t{1} << 40;
  const auto size_of = [](std::size_t count) {
    cudec::storage_t<bitpacked<std::uint64_t>, cudec::thread> storage;
    return cudec::decoded_size(bitpacked<std::uint64_t>{.count = count, .offset = 1023},
                               cudec::thread{}, cudec::const_byte_span{}, storage);
  };
  CHECK(size_of(limit) == success(8 * limit));
  CHECK(size_of(limit + 1) == failure(cause::size_limit));
}

TEST_CASE("a stage that reads in order does not walk a count that the output cannot hold") {
  constexpr std::size_t count = std::size_t{1} << 40;
  const cudec::serial sums{cudec::delta<std::uint16_t>{}, bitpacked<std::uint16_t>{.count = count}};
  cudec::storage_t<decltype(sums), cudec::thread> storage;
  values output(1024);
  CHECK(decode(sums, {}, output) == failure(cause::output_full));
  CHECK(cudec::decoded_size(sums, cudec::thread{}, cudec::const_byte_span{}, storage) ==
        success(2 * count));
}

TEST_CASE("a share that is none of its count is refused") {
  const bitpacked<std::uint8_t> zeros{.count = 5000};
  cudec::storage_t<bitpacked<std::uint8_t>, cudec::thread> storage;
  std::size_t visits = 0;
  const auto visit = [&](cudec::share part) {
    return cudec::for_each(zeros, cudec::thread{}, cudec::const_byte_span{}, part, storage,
                           [&](std::size_t /*index*/, std::uint8_t /*value*/) { ++visits; });
  };
  CHECK(visit({2, 2}) == failure(cause::invalid_parameter));
  CHECK(visit({0, 0}) == failure(cause::invalid_parameter));
  CHECK(visit({0, 2}) == success(5000));
  CHECK(visits == 3072);
}

TEST_CASE("bit-packing refuses what it cannot encode as told") {
  std::vector<std::uint8_t> positions(2);
  values patches(2);
  const bitpacked<std::uint16_t> valid{.width = 2, .patches = {all_of(positions), all_of(patches)}};
  const values two_wide{4, 3, 9};
  const auto changed = [&](auto change) {
    auto codec = valid;
    change(codec);
    return encode(codec, two_wide);
  };
  CHECK(encode(valid, two_wide, 256) == cause::none);
  CHECK(positions == std::vector<std::uint8_t>{0, 2});
  CHECK(patches == values{4, 9});

  CHECK(encode(valid, two_wide, 255) == cause::output_full);
  CHECK(encode(valid, {4, 4, 4}) == cause::value_too_wide);
  CHECK(encode(valid, {4, 3, 3}) == cause::side_buffer_size);
  CHECK(encode(valid, {4}) == cause::side_buffer_size);
  CHECK(encode(valid, values(257)) == cause::invalid_parameter); // no byte holds position 256
  CHECK(changed([](auto& codec) { codec.width = 17; }) == cause::invalid_width);
  CHECK(changed([](auto& codec) { codec.offset = 1; }) == cause::invalid_parameter);
  CHECK(changed([](auto& codec) { codec.patches.base = 1; }) == cause::invalid_parameter);
  CHECK(changed([](auto& codec) { codec.patches.skip = 1; }) == cause::invalid_parameter);
}

TEST_CASE("bit-packing fills only side buffers that it may write, and that are wide enough") {
  values positions(256);
  values patches(256);
  values index(1);
  std::uint8_t narrow = 0;
  const auto with = [&](auto* positions_at, auto* patches_at, auto* index_at) {
    const patch_list<std::uint16_t> list{{positions_at, 256}, {patches_at, 256}, 0, {index_at, 1}};
    return encode(bitpacked<std::uint16_t>{.patches = list}, values(256, 1));
  };
  const auto fixed = [](const values& buffer) { return buffer.data(); };
  CHECK(with(positions.data(), patches.data(), index.data()) == cause::none);
  CHECK(with(fixed(positions), patches.data(), index.data()) == cause::invalid_parameter);
  CHECK(with(positions.data(), fixed(patches), index.data()) == cause::invalid_parameter);
  CHECK(with(positions.data(), patches.data(), fixed(index)) == cause::invalid_parameter);
  CHECK(with(positions.data(), patches.data(), &narrow) == cause::invalid_parameter);
}

TEST_CASE("delta encodes only into exactly enough bases that it may write") {
  values bases(65);
  using codec = delta<std::uint16_t>;
  CHECK(encode(codec{{bases.data(), 64}}, values(9)) == cause::none);
  CHECK(encode(codec{{bases.data(), 63}}, values(9)) == cause::side_buffer_size);
  CHECK(encode(codec{{bases.data(), 65}}, values(9)) == cause::side_buffer_size);
  CHECK(encode(codec{{std::as_const(bases).data(), 64}}, values(9)) == cause::invalid_parameter);
  CHECK(encode(codec{{bases.data(), 64}, 9, 1}, values(9)) == cause::invalid_parameter);
  CHECK(encode(codec{{static_cast<void*>(nullptr), 64}}, values(9)) == cause::invalid_parameter);
}

TEST_CASE("a vector's runs must lie in the table even if the slice has none of its values") {
  const values table(3);
  const auto decode_up_to = [&](std::uint16_t last) {
    const values offsets{0, last};
    values output;
    return decode(rle<std::uint16_t>{{table.data(), 3}, {offsets.data(), 2}, 0, 1}, bytes(4096),
                  output);
  };
  CHECK(decode_up_to(3) == success(0));
  CHECK(decode_up_to(4) == failure(cause::code_out_of_range));
}

TEST_CASE("an array's bytes, or its child, may be in any codec") {
  values expected(1024);
  std::iota(expected.begin(), expected.end(), 0);
  const auto stream_of = [](auto codec, const bytes& plain) {
    return oracle_of(codec).encode(plain, {}, encoders::usual).front();
  };

  values output(1024);
  const cudec::serial ones{cudec::delta<std::uint16_t>{},
                           bitpacked<std::uint16_t>{.width = 1, .count = 1023, .offset = 1},
                           cudec::lz4_block{}};
  CHECK(decode(ones, stream_of(cudec::lz4_block{}, bytes(128, 0xff)), output) == success(2046));
  CHECK(std::equal(expected.begin() + 1, expected.end(), output.begin()));

  const cudec::serial looked_up{dictionary<std::uint16_t, std::uint32_t>{all_of(expected)},
                                cudec::vbyte{}};
  CHECK(decode(looked_up, stream_of(cudec::vbyte{}, words({1023, 0, 200})), output) == success(6));
  CHECK(values(output.begin(), output.begin() + 3) == values{1023, 0, 200});
}

} // namespace
} // namespace test
