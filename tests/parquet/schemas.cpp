// What the reader takes from a footer, on the host alone.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers.hpp>
#include <cudec/parquet/footer.hpp>

#include "parquet/file.hpp"
#include "parquet/writer.hpp"

namespace test::parquet {
namespace {

using enum ours::physical_type;

TEST_CASE("a Parquet schema names the column that it cannot take") {
  const auto check = [](const field& column, const std::vector<ours::leaf>& leaves,
                        const char* message) {
    CHECK_THROWS_WITH((file{{column}, leaves, {}, {}}.schema()), message);
  };
  const field number{"n", "i"};
  check({"a", "+m", false, {number}}, {{int32}}, "column a: a map is not supported");
  check({"a", "+l", false, {{"b", "+L", false, {number}}}}, {{int32, 0, 2, 2}},
        "column a.b: a list in a list is not supported");
  check({"a", "+w:x", false, {number}}, {{int32, 0, 1, 1}},
        "column a: its type is not a valid list");
  check({"a", "+s"}, {}, "column a: it has no fields");
  check({"a", "l"}, {{int32}}, "column a: its physical type cannot become the Arrow type 'l'");
  check({"a", "w:4"}, {{fixed_len_byte_array, 5}},
        "column a: its physical type cannot become the Arrow type 'w:4'");
  check(number, {{int32, 0, 1}},
        "column n: its levels do not fit the lists and the nullable fields of its type");
  check(number, {}, "column n: it has no leaf");
  check(number, {{int32}, {int32}}, "there are more leaves than the type has");
  field deep = number;
  for (int i = 0; i < 100; ++i) deep = {"s", "+s", false, {deep}};
  CHECK_THROWS_AS((file{{deep}, {{int32}}, {}, {}}.schema()), ours::schema_error);
}

TEST_CASE("INT96 becomes a timestamp of any unit") {
  // Two and a half seconds into the second day of 1970.
  const page only{.entries = 1, .values = to_bytes({2'500'000'000}, 8) + to_bytes({2'440'589}, 4)};
  for (const auto& [format, ticks] : {std::pair{"tss:", 86'402ULL}, {"tsu:UTC", 86'402'500'000}}) {
    const file source{{{"t", format, false, {}, 8}}, {{int96}}, {1}, {{only.written(), 1}}};
    CHECK(read_on_host(source, {}).rows == row_texts{{hexadecimal(to_bytes({ticks}, 8))}});
  }
}

TEST_CASE("a Parquet reader wants a chunk for each leaf of each row group") {
  const auto status_of = [](const std::vector<std::int64_t>& rows, const std::vector<chunk>& all) {
    return read_on_host({{{"a", "u"}}, {{byte_array}}, rows, all}, {}).done.status;
  };
  CHECK(status_of({}, {}) == cudec::status::ok);
  CHECK(status_of({0}, {}) == cudec::status::invalid_argument);
  CHECK(status_of({-1}, {{{}, 0}}) == cudec::status::invalid_argument);
  CHECK(status_of({0}, {{{}, -1}}) == cudec::status::invalid_argument);
}

thrift_struct chunk_at(std::int64_t data, std::int64_t dictionary) {
  return thrift_struct{}.add(
      3,
      thrift_struct{}.add(4, 6).add(5, 10).add(6, 30).add(7, 20).add(9, data).add(11, dictionary));
}

ours::file_chunks located(const std::vector<std::vector<thrift_struct>>& groups) {
  std::vector<thrift_struct> all;
  for (const auto& chunks : groups) all.push_back(thrift_struct{}.add(1, chunks).add(3, 7));
  return ours::locate_chunks(view(thrift_struct{}.add(1, 2).add(4, all).finished()));
}

TEST_CASE("a footer says where each column chunk begins") {
  const ours::file_chunks found =
      located({{chunk_at(50, 4), chunk_at(50, 0), chunk_at(0, 9).add(1, thrift_type::binary, {0})},
               {chunk_at(50, 60), chunk_at(4, 0).add(1, thrift_type::binary, {1, 'x'}),
                thrift_struct{}.add(8, thrift_struct{})}});
  CHECK(found.rows == std::vector<std::int64_t>{7, 7});
  std::vector<std::int64_t> offsets;
  for (const ours::chunk_location& each : found.chunks) offsets.push_back(each.offset);
  REQUIRE(offsets == std::vector<std::int64_t>{4, 50, 9, 50, 0, 0});
  const ours::chunk_location first = found.chunks[0];
  CHECK((first.size == 20 && first.uncompressed_size == 30 && first.num_values == 10));
  CHECK(first.codec == ours::compression::zstd);
  CHECK(found.chunks[4].storage == ours::chunk_storage::other_file);
  CHECK(found.chunks[5].storage == ours::chunk_storage::encrypted);

  CHECK(located({}).fault == cudec::cause::none);
  CHECK(ours::locate_chunks(view({0})).fault == cudec::cause::invalid_metadata);
  CHECK(located({{chunk_at(4, 0)}, {}}).fault == cudec::cause::invalid_metadata);
  CHECK(located({{chunk_at(-4, 0)}}).fault == cudec::cause::invalid_metadata);
  CHECK(located({{thrift_struct{}}}).fault == cudec::cause::invalid_metadata);
  CHECK(ours::locate_chunks(view({0x49, 0xfc, 0xff, 0x7f})).fault == cudec::cause::truncated);
}

} // namespace
} // namespace test::parquet
