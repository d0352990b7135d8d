// Apache Arrow imports the host's arrays, and finds them valid.
#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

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

/// Whether two arrays hold the same, where `lists` has a list for each `binary` or `map`.
// NOLINTNEXTLINE(misc-no-recursion)
bool same_but_for_lists(const arrow::ArrayData& usual, const arrow::ArrayData& lists) {
  const arrow::Type::type kind = usual.type->id();
  const bool is_binary = kind == arrow::Type::BINARY || kind == arrow::Type::LARGE_BINARY;
  if (!is_binary && usual.child_data.empty()) {
    return arrow::MakeArray(usual.Copy())
        ->Equals(*arrow::MakeArray(lists.Copy()), arrow::EqualOptions{}.nans_equal(true));
  }
  const auto same_buffer = [](const auto& a, const auto& b) {
    return a && b ? a->Equals(*b) : a == b;
  };
  if (usual.length != lists.length || usual.GetNullCount() != lists.GetNullCount()) return false;
  if (kind != arrow::Type::STRUCT &&
      (!arrow::is_var_length_list(lists.type->id()) || lists.type->id() == arrow::Type::MAP ||
       !same_buffer(usual.buffers[1], lists.buffers[1]))) {
    return false;
  }
  if (is_binary) {
    const arrow::ArrayData& content = *lists.child_data[0];
    return content.type->id() == arrow::Type::UINT8 &&
           same_buffer(usual.buffers[2], content.buffers[1]);
  }
  for (std::size_t i = 0; i < usual.child_data.size(); ++i) {
    if (!same_but_for_lists(*usual.child_data[i], *lists.child_data[i])) return false;
  }
  return true;
}

TEST_CASE("protobuf: bytes and maps may become lists, with the same contents") {
  const bytes descriptors = compile_proto(proto3_source);
  const auto array = imported(
      {view(descriptors), "P", {.fields = {"s", "mm.u", "y"}, .bytes_and_maps_as_lists = true}},
      {});
  CHECK(array->type()->ToString() ==
        "struct<s: string, mm: list<entries: struct<key: int32 not null, value: struct<u: uint64> "
        "not null> not null>, y: list<item: uint8 not null>>");

  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    invented_batch made = invent_batch(seed, seed % 4 * seed);
    CAPTURE(seed, made.source);
    const auto usual = imported({view(made.descriptors), "test.M0", made.options}, made.rows);
    made.options.bytes_and_maps_as_lists = true;
    const auto lists = imported({view(made.descriptors), "test.M0", made.options}, made.rows);
    CHECK(same_but_for_lists(*usual->data(), *lists->data()));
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
