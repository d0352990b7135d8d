// Apache Arrow imports the host's arrays, and finds them valid.
#include <arrow/array/array_base.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/type.h>

#include <catch2/catch_test_macros.hpp>

#include "protobuf/cases.hpp"
#include "protobuf/invent.hpp"
#include "protobuf/subject.hpp"
#include "protobuf/writer.hpp"
#include "support/files.hpp"

namespace test {
namespace {

std::shared_ptr<arrow::Array> imported(const pb::schema& schema, const std::vector<bytes>& rows) {
  ArrowDeviceArray array{};
  const pb::outcome done = pb::decoder{schema, pb::host_allocator{}}.decode(
      cudec::chunks(rows.data(), rows.size()), array, {pb::on_bad_row::set_null}, cudec::on_host);
  REQUIRE(done.status == cudec::status::ok);
  ArrowSchema type = schema.to_arrow();
  const auto made = arrow::ImportDeviceArray(&array, &type);
  REQUIRE(made.status().ToString() == "OK");
  REQUIRE((*made)->ValidateFull().ToString() == "OK");
  CHECK(std::cmp_equal((*made)->null_count(), done.bad_rows));
  return *made;
}

TEST_CASE("protobuf: Arrow reads the types as they are meant") {
  const bytes descriptors = compile_proto(proto3_source);
  const auto array = imported({view(descriptors), "P", {.fields = {"s", "r", "mm.u", "y"}}}, {});
  CHECK(array->type()->ToString() ==
        "struct<s: string, r: list<item: int32 not null>, mm: map<int32, struct<u: uint64>>, y: "
        "binary>");
}

TEST_CASE("protobuf: Arrow validates the arrays of random schemas") {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    invented_batch made = invent_batch(seed, seed % 4 * seed);
    CAPTURE(seed, made.source);
    const pb::schema schema{view(made.descriptors), "test.M0", made.options};
    imported(schema, made.rows);
    mutate(made.rows, seed);
    imported(schema, made.rows);
  }
}

TEST_CASE("protobuf: Arrow validates the arrays of other implementations' messages") {
  const auto folder = vectors_folder("protobuf");
  for (const row& entry : read_table(folder / "manifest.tsv")) {
    CAPTURE(entry.at("messages"));
    const bytes descriptors = read_file(folder / entry.at("descriptor"));
    imported(
        {view(descriptors), entry.at("root_type"), {.max_recursion = 2, .enums_as_names = true}},
        split_messages(read_file(folder / entry.at("messages"))));
  }
}

} // namespace
} // namespace test
