// Parquet's encodings on what Apache's library writes, in chains, and with no output.
#include "formats/parquet.hpp"

#include <arrow/buffer.h>
#include <parquet/column_writer.h>
#include <parquet/encoding.h>
#include <parquet/schema.h>
#include <snappy.h>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cudec/parquet.hpp>
#include <numeric>

namespace test {
namespace {

namespace apache = ::parquet;
namespace ours = cudec::parquet;

template <class T>
bytes bytes_of(const std::vector<T>& values) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

template <class Type>
bytes written(apache::Encoding::type encoding, const std::vector<typename Type::c_type>& values) {
  const auto encoder = apache::MakeTypedEncoder<Type>(encoding);
  encoder->Put(values.data(), static_cast<int>(values.size()));
  const auto page = encoder->FlushValues();
  return {page->data(), page->data() + page->size()};
}

template <class Codec>
void require_gives(const Codec& codec, const bytes& stream, const bytes& expected) {
  bytes output(expected.size());
  const cudec::const_byte_span from = view(stream);
  const cudec::byte_span to{output.data(), output.size()};
  cudec::result decoded{};
  REQUIRE(cudec::batch_decoder{codec}.decode(cudec::chunks(&from, 1), cudec::chunks(&to, 1),
                                             &decoded, cudec::on_host) == cudec::status::ok);
  REQUIRE(decoded == cudec::success(expected.size()));
  REQUIRE((output == expected));
}

/// Alone, and behind Snappy.
template <class Codec>
void require_reads(const Codec& codec, const bytes& page, const bytes& expected) {
  require_gives(codec, page, expected);
  std::string packed;
  snappy::Compress(reinterpret_cast<const char*>(page.data()), page.size(), &packed);
  require_gives(cudec::serial{codec, cudec::snappy{}}, {packed.begin(), packed.end()}, expected);
}

std::size_t each_count() { return GENERATE(0U, 1U, 2U, 33U, 129U, 257U, 20'000U); }

TEMPLATE_TEST_CASE("Apache's deltas decode", "", apache::Int32Type, apache::Int64Type) {
  using number = typename TestType::c_type;
  random_source random{1};
  std::vector<number> values;
  for (const std::uint64_t each : random_numbers(each_count(), 8 * sizeof(number), random))
    values.push_back(static_cast<number>(each));
  require_reads(ours::delta_binary_packed<number>{},
                written<TestType>(apache::Encoding::DELTA_BINARY_PACKED, values), bytes_of(values));
}

TEST_CASE("Apache's strings decode") {
  random_source random{2};
  const std::vector<bytes> strings = parquet::random_strings(each_count(), random);
  std::vector<apache::ByteArray> values;
  for (const bytes& each : strings)
    values.emplace_back(static_cast<std::uint32_t>(each.size()), each.data());
  using type = apache::ByteArrayType;
  require_reads(ours::delta_length_byte_array{},
                written<type>(apache::Encoding::DELTA_LENGTH_BYTE_ARRAY, values),
                parquet::joined(strings));
  require_reads(ours::delta_byte_array{}, written<type>(apache::Encoding::DELTA_BYTE_ARRAY, values),
                parquet::joined(strings));
}

TEST_CASE("Apache's levels decode") {
  random_source random{3};
  const std::size_t count = each_count();
  std::vector<std::int16_t> levels;
  while (levels.size() < count) {
    const auto level = static_cast<std::int16_t>(random.below(6));
    levels.resize(levels.size() + random.between(1, 14), level);
  }
  levels.resize(count);
  bytes page(count + 1000);
  apache::LevelEncoder encoder;
  encoder.Init(apache::Encoding::RLE, 5, static_cast<int>(count), page.data(),
               static_cast<int>(page.size()));
  encoder.Encode(static_cast<int>(count), levels.data());
  page.resize(static_cast<std::size_t>(encoder.len()));
  require_reads(ours::hybrid<std::int16_t>{.count = count, .width = 3}, page, bytes_of(levels));
}

TEST_CASE("Apache's dictionary pages decode") {
  random_source random{4};
  const std::size_t distinct = GENERATE(1U, 2U, 3000U);
  std::vector<float> values(each_count());
  for (float& each : values) each = static_cast<float>(random.below(distinct)) / 8;
  const auto encoder = apache::MakeTypedEncoder<apache::FloatType>(apache::Encoding::PLAIN, true);
  encoder->Put(values.data(), static_cast<int>(values.size()));
  const auto& entries = dynamic_cast<apache::DictEncoder<apache::FloatType>&>(*encoder);
  std::vector<float> table(static_cast<std::size_t>(entries.num_entries()));
  entries.WriteDict(reinterpret_cast<std::uint8_t*>(table.data()));
  const auto page = encoder->FlushValues();
  require_reads(ours::dictionary<float>{{table.data(), table.size()}, values.size()},
                {page->data(), page->data() + page->size()}, bytes_of(values));
}

struct doubled {
  using encoded_type = std::int32_t;
  using value_type = std::int64_t;

  static value_type decode_value(encoded_type value) { return 2 * value_type{value}; }
};

TEST_CASE("a stage fuses with Parquet's encodings, and for_each sums them") {
  std::vector<std::int32_t> values(1000);
  std::iota(values.begin(), values.end(), -100);
  const bytes page = written<apache::Int32Type>(apache::Encoding::DELTA_BINARY_PACKED, values);
  using codec = cudec::serial<doubled, ours::delta_binary_packed<std::int32_t>>;
  cudec::storage_t<codec, cudec::thread> storage;
  std::int64_t sum = 0;
  const cudec::result read =
      cudec::for_each(codec{}, cudec::thread{}, view(page), storage,
                      [&](std::size_t /*index*/, std::int64_t value) { sum += value; });
  CHECK(read == cudec::success(8000));
  CHECK(sum == 799'000);
  CHECK(cudec::decoded_size(codec{}, cudec::thread{}, view(page), storage) == read);
}

TEST_CASE("parameters that no page can match are refused") {
  const bytes page{2, 0};
  const auto cause_of = [&]<class Codec>(const Codec& codec) {
    cudec::storage_t<Codec, cudec::thread> storage;
    const cudec::result read =
        cudec::for_each(codec, cudec::thread{}, view(page), storage, [](auto... /*unused*/) {});
    CHECK(cudec::decoded_size(codec, cudec::thread{}, view(page), storage) == read);
    return read.cause;
  };
  CHECK(cause_of(ours::hybrid<std::uint8_t>{1, 9}) == cudec::cause::invalid_width);
  CHECK(cause_of(ours::hybrid<std::uint8_t>{std::size_t{1} << 31, 1}) == cudec::cause::size_limit);
  CHECK(cause_of(ours::dictionary<int>{{static_cast<const int*>(nullptr), 5}, 1}) ==
        cudec::cause::invalid_parameter);
}

} // namespace
} // namespace test
