// The contract of docs/reference/parquet-reader.md, on every executor.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "parquet/invent.hpp"
#include "parquet/writer.hpp"

namespace test::parquet {
namespace {

using cudec::cause;
using enum ours::physical_type;

reader each_reader() { return GENERATE(from_range(readers())); }

void require_reads(const reader& tested, std::uint32_t seed, std::size_t most_rows) {
  CAPTURE(tested.name, seed);
  const invented_file made = invent_file(seed, most_rows);
  const verdict got = tested.read(made.content, {});
  REQUIRE(to_string(got.done) == "ok");
  REQUIRE((got.rows == made.rows));
}

TEST_CASE("Parquet's columns of every kind are read", "[reduced][sample]") {
  const reader tested = each_reader();
  for (std::uint32_t seed = 0; seed < 120; ++seed) require_reads(tested, seed, 60);
}

TEST_CASE("Parquet's pages of several tiles are read", "[reduced]") {
  const reader tested = each_reader();
  for (std::uint32_t seed = 1000; seed < 1040; ++seed) require_reads(tested, seed, 2500);
}

TEST_CASE("a damaged column chunk gets the host's verdict", "[reduced][long]") {
  const reader tested = each_reader();
  random_source random{1};
  std::size_t refused = 0;
  for (std::uint32_t seed = 0; seed < 400; ++seed) {
    CAPTURE(tested.name, seed);
    file damaged = invent_file(seed, 30).content;
    bytes& data = damaged.chunks[random.below(damaged.chunks.size())].data;
    if (!data.empty()) data[random.below(data.size())] ^= static_cast<std::uint8_t>(1 << seed % 8);
    const ours::read_options options{.verify_checksums = false};
    const verdict got = tested.read(damaged, options);
    const verdict expected = read_on_host(damaged, options);
    REQUIRE(to_string(got.done) == to_string(expected.done));
    REQUIRE((got.rows == expected.rows));
    refused += got.done.status != cudec::status::ok ? 1 : 0;
  }
  CHECK(refused > 100);
}

// Runs of the hybrid, for levels and codes of up to 8 bits.
bytes run_of(std::uint8_t count, std::uint8_t value) {
  return {static_cast<std::uint8_t>(2 * count), value};
}

/// One row group, with one chunk that has as many entries as rows.
file one_column(const field& type, ours::leaf leaf, std::int64_t rows, const bytes& pages) {
  return {{type}, {leaf}, {rows}, {{pages, rows}}};
}

file of_ints(const bytes& pages, std::int64_t rows = 2) {
  return one_column({"a", "i", false, {}, 4}, {int32}, rows, pages);
}

file of_strings(const bytes& pages, const char* format = "u") {
  return one_column({"a", format}, {byte_array}, 2, pages);
}

/// Two rows of a nullable list of int32, whose items have the level 2.
file of_lists(const char* format, std::int64_t entries, const bytes& repetitions,
              const bytes& definitions) {
  const page only{.entries = entries,
                  .values = bytes(40),
                  .definitions = definitions,
                  .repetitions = repetitions};
  return {{{"a", format, true, {{"item", "i", false, {}, 4}}}},
          {{int32, 0, 2, 1}},
          {2},
          {{only.written(), entries}}};
}

void check_all(const std::vector<std::pair<file, std::string>>& cases) {
  const reader tested = each_reader();
  for (const auto& [source, expected] : cases) {
    CAPTURE(tested.name, hexadecimal(source.chunks.back().data));
    const verdict got = tested.read(source, {});
    CHECK(to_string(got.done) == expected);
    CHECK(got.rows.empty() == (expected != "ok"));
  }
}

std::string at_page(std::size_t page, cause broken, const std::string& column = "a") {
  return "column " + column + ", row group 0, page " + std::to_string(page) + ": " +
         to_string(broken);
}

TEST_CASE("each rule of Parquet's page headers has its cause", "[reduced][sample]") {
  const bytes one = page{.entries = 1, .values = bytes(4)}.written();
  const auto header = [](std::int64_t plain, const thrift_struct& own, std::int64_t type = 0) {
    return thrift_struct{}.add(1, type).add(2, plain).add(3, 0).add(5 + type, own).finished();
  };
  const auto counts = thrift_struct{}.add(1, 2).add(2, 0).add(3, 3).add(4, 3);
  thrift_struct deep;
  for (int i = 0; i < 10; ++i) deep = thrift_struct{}.add(20, deep);
  bytes summed = page{.entries = 2, .values = bytes(8), .has_crc = true}.written();
  ++summed.back();
  file longer = of_ints(page{.entries = 2, .values = bytes(9)}.written(ours::compression::snappy));
  longer.chunks[0].codec = ours::compression::snappy;
  longer.chunks[0].data[3] -= 2;
  file two_groups = of_ints(one + one);
  two_groups.rows.push_back(2);
  two_groups.chunks.push_back({one, 2});
  file more_rows = of_ints(one + one);
  more_rows.rows = {3};
  check_all({
      {of_ints(one + one + bytes{0xff}), "ok"},
      {of_ints(one), at_page(1, cause::truncated)},
      {of_ints(one + bytes{one.begin(), one.end() - 1}), at_page(1, cause::truncated)},
      {of_ints(one + page{.entries = 2}.written()), at_page(1, cause::size_mismatch)},
      {two_groups, "column a, row group 1, page 1: truncated"},
      {more_rows, "column a, row group 0: size_mismatch"},
      {of_ints({0}), at_page(0, cause::invalid_metadata)},
      {of_ints({0x1e}), at_page(0, cause::invalid_metadata)},
      {of_ints(header(-1, counts)), at_page(0, cause::invalid_metadata)},
      {of_ints(header(std::int64_t{1} << 32, counts)), at_page(0, cause::invalid_metadata)},
      {of_ints(header(0, thrift_struct{}.add(1, 2))), at_page(0, cause::invalid_metadata)},
      {of_ints(header(0, thrift_struct{counts}.add(9, deep))), at_page(0, cause::invalid_metadata)},
      {of_ints(header(9, thrift_struct{counts}.add(5, 1).add(6, 0), 3)),
       at_page(0, cause::invalid_metadata)},
      {of_ints(bytes{0x99, 0xf3} + bytes(9, 0xff) + bytes{1}), at_page(0, cause::truncated)},
      {of_ints(summed), at_page(0, cause::checksum_mismatch)},
      {longer, at_page(0, cause::size_mismatch)},
  });
}

TEST_CASE("each rule of Parquet's values has its cause", "[reduced][sample]") {
  const auto with = [](encoding how, const bytes& values) {
    return page{.entries = 2, .how = how, .values = values}.written();
  };
  const bytes table =
      page{.type = page_type::dictionary, .entries = 3, .values = bytes(12)}.written();
  const bytes codes = with(encoding::plain_dictionary, bytes{2} + run_of(2, 2));
  const bytes three_deltas{0x80, 1, 4, 3, 0, 0, 0, 0, 0, 0};
  const auto of_bits = [](const bytes& pages) {
    return one_column({"a", "b"}, {boolean}, 2, pages);
  };
  check_all({
      {of_ints(table + codes), "ok"},
      {of_ints(codes), at_page(0, cause::misplaced_dictionary)},
      {of_ints(table + table + codes), at_page(1, cause::misplaced_dictionary)},
      {of_ints(table + with(encoding::rle_dictionary, bytes{2} + run_of(2, 3))),
       at_page(1, cause::code_out_of_range)},
      {of_ints(table + with(encoding::rle_dictionary, {33, 4, 0, 0, 0, 0, 0})),
       at_page(1, cause::invalid_width)},
      {of_ints(page{.type = page_type::dictionary, .entries = 3}.written() + codes),
       at_page(0, cause::truncated)},
      {of_ints(with(encoding::plain, bytes(7))), at_page(0, cause::truncated)},
      {of_ints(with(encoding::byte_stream_split, bytes(12))), at_page(0, cause::trailing_bytes)},
      {of_ints(with(encoding::delta_binary_packed, three_deltas)),
       at_page(0, cause::size_mismatch)},
      {of_strings(with(encoding::delta_byte_array, three_deltas)),
       at_page(0, cause::size_mismatch)},
      {of_strings(with(encoding::plain, sized({1}))), at_page(0, cause::truncated)},
      {of_strings(with(encoding::plain, sized({}) + bytes(4, 0xff))), at_page(0, cause::truncated)},
      {of_strings(with(encoding::plain, sized({}) + sized({0, 0x80, 0, 0, 0})), "d:9,0,32"),
       at_page(0, cause::size_mismatch)},
      {of_bits(with(encoding::plain, {})), at_page(0, cause::truncated)},
      {of_bits(with(encoding::rle, sized(run_of(2, 2)))), at_page(0, cause::invalid_width)},
  });
}

TEST_CASE("each rule of Parquet's levels has its cause", "[reduced][sample]") {
  const auto fault = [](cause broken) { return at_page(0, broken, "a.item"); };
  const bytes one_and_three = run_of(2, 0) + run_of(2, 1);
  file siblings = of_lists("+l", 4, one_and_three, run_of(4, 2));
  field& item = siblings.columns[0].children[0];
  item = {"item", "+s", false, {item, item}};
  siblings.leaves.push_back(siblings.leaves[0]);
  siblings.chunks.push_back(of_lists("+l", 2, run_of(2, 0), run_of(2, 2)).chunks[0]);
  check_all({
      {of_lists("+l", 4, one_and_three, run_of(4, 2)), "ok"},
      {of_lists("+l", 4, one_and_three, run_of(4, 3)), fault(cause::invalid_level)},
      {of_lists("+l", 4, run_of(2, 0) + run_of(2, 2), run_of(4, 2)), fault(cause::invalid_level)},
      {of_lists("+l", 4, run_of(2, 1) + run_of(2, 0), run_of(4, 2)), fault(cause::invalid_level)},
      {of_lists("+l", 4, one_and_three, run_of(3, 2) + run_of(1, 1)), fault(cause::invalid_level)},
      {of_lists("+l", 4, one_and_three, run_of(3, 2)), fault(cause::truncated)},
      {of_lists("+w:2", 4, one_and_three, run_of(4, 2)), fault(cause::size_mismatch)},
      {of_lists("+w:2", 2, run_of(2, 0), run_of(2, 1)), fault(cause::size_mismatch)},
      {of_lists("+w:3", 4, one_and_three, run_of(4, 2)),
       "column a.item, row group 0: size_mismatch"},
      {siblings, "column a.item.item, row group 0: size_mismatch"},
  });
}

TEST_CASE("what the Parquet reader lacks is refused by name", "[reduced]") {
  const auto in_codec = [](ours::compression codec) {
    file made = of_ints({});
    made.chunks[0].codec = codec;
    return made;
  };
  const page packed{.entries = 2, .definitions = bytes{}, .levels = encoding::bit_packed};
  const std::string where = "column a, row group 0";
  check_all({
      {in_codec(ours::compression::brotli), where + ": the codec BROTLI is not supported"},
      {in_codec(ours::compression::lzo), where + ": the codec LZO is not supported"},
      {of_ints(page{.entries = 2, .how = encoding::delta_byte_array}.written()),
       where + ", page 0: the encoding 7 for this type is not supported"},
      {one_column({"a", "i", true}, {int32, 0, 1}, 2, packed.written()),
       where + ", page 0: the encoding BIT_PACKED of levels is not supported"},
      {one_column({"a", "b"}, {boolean}, 2,
                  page{.type = page_type::dictionary}.written() + page{.entries = 2}.written()),
       where + ", page 0: the encoding 0 of a dictionary of this type is not supported"},
  });
}

/// So many rows of one string.
file repeats_of(std::size_t length, std::uint32_t rows) {
  const page table{.type = page_type::dictionary, .entries = 1, .values = sized(bytes(length))};
  const page codes{.entries = rows,
                   .how = encoding::rle_dictionary,
                   .values = bytes{0} + varint(2 * std::uint64_t{rows})};
  return one_column({"a", "u"}, {byte_array}, rows, table.written() + codes.written());
}

TEST_CASE("no claim in a page takes the reader past its budget", "[reduced]") {
  const reader tested = each_reader();
  constexpr std::size_t budget = 1 << 20;
  file inflated = of_ints(thrift_struct{}
                              .add(1, 0)
                              .add(2, INT32_MAX)
                              .add(3, 0)
                              .add(5, thrift_struct{}.add(1, 2).add(2, 0).add(3, 3).add(4, 3))
                              .finished());
  inflated.chunks[0].codec = ours::compression::zstd;
  for (const file& source : {inflated, repeats_of(0, INT32_MAX), repeats_of(2000, 1000)}) {
    const ours::outcome done = tested.read(source, {budget}).done;
    CHECK(done.status == cudec::status::out_of_memory);
    CHECK(done.cause == cause::over_budget);
    CHECK(done.needed_bytes > 2'000'000);
  }
  const std::size_t needed = tested.read(repeats_of(2000, 1000), {budget}).done.needed_bytes;
  CHECK(tested.read(repeats_of(2000, 1000), {needed - 1}).done.cause == cause::over_budget);
  CHECK(tested.read(repeats_of(2000, 1000), {needed}).done.status == cudec::status::ok);
  CHECK(to_string(tested.read(repeats_of(1 << 19, 4096), {}).done) == "column a: size_limit");
}

} // namespace
} // namespace test::parquet
