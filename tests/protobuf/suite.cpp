// What every subject must do. Each must also agree with the host, causes included.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <span>
#include <sstream>

#include "protobuf/cases.hpp"
#include "protobuf/invent.hpp"
#include "protobuf/subject.hpp"
#include "protobuf/writer.hpp"
#include "support/files.hpp"

namespace test {
namespace {

using cudec::cause;

bytes unhex(const std::string& text) {
  bytes data;
  std::istringstream in{text};
  for (unsigned byte = 0; in >> std::hex >> byte;) data.push_back(static_cast<std::uint8_t>(byte));
  return data;
}

class everywhere {
 protected:
  decoded_batch decode_everywhere(const pb::schema& schema, const message_batch& batch) {
    decoded_batch expected = decode_on_host(schema, batch);
    for (const message_subject& subject : subjects_) {
      CAPTURE(subject.name);
      const decoded_batch got = subject.decode(schema, batch);
      REQUIRE(got.done.status == expected.done.status);
      REQUIRE(got.done.cause == expected.done.cause);
      REQUIRE(got.done.bad_rows == expected.done.bad_rows);
      REQUIRE(got.done.first_bad_row == expected.done.first_bad_row);
      REQUIRE(got.results == expected.results);
      REQUIRE(got.schema_ids == expected.schema_ids);
      REQUIRE(got.rows.size() == expected.rows.size());
      for (std::size_t i = 0; i < got.rows.size(); ++i) REQUIRE(got.rows[i] == expected.rows[i]);
    }
    return expected;
  }

  /// Returns how many rows are good.
  std::size_t check_with_oracle(const bytes& descriptors, const std::string& root,
                                const pb::schema_options& options, const std::vector<bytes>& rows) {
    const pb::schema schema{view(descriptors), root, options};
    const proto_oracle oracle{descriptors, root, options};
    REQUIRE(type_text(schema) == oracle.type_text());
    return compare_rows(oracle, rows, decode_everywhere(schema, {rows}));
  }

  void check_cases(const std::string& source, const std::string& root,
                   std::span<const checked_case> cases) {
    const bytes descriptors = compile_proto(source);
    const pb::schema_options options{.max_recursion = 3};
    const proto_oracle oracle{descriptors, root, options};
    message_batch batch;
    for (const checked_case& each : cases) batch.rows.push_back(unhex(each.hex));
    for (const bytes& form : {descriptors, as_edition(descriptors)}) {
      const decoded_batch got = decode_everywhere({view(form), root, options}, batch);
      for (std::size_t i = 0; i < cases.size(); ++i) {
        CAPTURE(cases[i].hex);
        CHECK(got.results[i].cause == cases[i].fault);
        CHECK(got.rows[i] ==
              (cases[i].fault == cause::none ? oracle.row_text_of(cases[i].text_format) : "null"));
      }
    }
  }

 private:
  std::vector<message_subject> subjects_ = message_subjects(); // it cannot skip inside a check
};

pb::schema schema_of(const std::string& source, const std::string& root,
                     const pb::schema_options& options) {
  const bytes descriptors = compile_proto(source);
  return {view(descriptors), root, options};
}

TEST_CASE_METHOD(everywhere, "protobuf: the corners of the wire format", "[reduced][sample]") {
  check_cases(proto3_source, "P", proto3_cases);
  check_cases(proto2_source, "Q", proto2_cases);
}

TEST_CASE_METHOD(everywhere,
                 "protobuf: random schemas and messages decode as libprotobuf reads them",
                 "[reduced]") {
  const char* const asked = std::getenv("CUDEC_PROTOBUF_SEEDS");
  const std::uint32_t seeds = asked == nullptr ? 40 : static_cast<std::uint32_t>(std::stoul(asked));
  std::size_t rows = 0;
  std::size_t good = 0;
  std::size_t good_mutants = 0;
  for (std::uint32_t seed = 0; seed < seeds; ++seed) {
    invented_batch made = invent_batch(seed, 20 + seed % 50);
    CAPTURE(seed, made.source, made.options.fields);
    rows += made.rows.size();
    good += check_with_oracle(made.descriptors, "test.M0", made.options, made.rows);

    const bytes edition = as_edition(made.descriptors);
    REQUIRE(decode_on_host({view(edition), "test.M0", made.options}, {made.rows}).rows ==
            decode_on_host({view(made.descriptors), "test.M0", made.options}, {made.rows}).rows);

    mutate(made.rows, seed);
    good_mutants += check_with_oracle(made.descriptors, "test.M0", made.options, made.rows);
  }
  // Both outcomes are common enough to mean something.
  CHECK(good > rows / 2);
  CHECK(good_mutants > rows / 10);
  CHECK(good_mutants < rows * 3 / 4);
}

TEST_CASE_METHOD(everywhere,
                 "protobuf: other implementations' messages decode as libprotobuf reads them") {
  const auto folder = vectors_folder("protobuf");
  for (const row& entry : read_table(folder / "manifest.tsv")) {
    CAPTURE(entry.at("messages"));
    const bytes descriptors = read_file(folder / entry.at("descriptor"));
    std::vector<bytes> rows = split_messages(read_file(folder / entry.at("messages")));
    CHECK(check_with_oracle(descriptors, entry.at("root_type"), {.max_recursion = 2}, rows) ==
          std::stoul(entry.at("count")));
    mutate(rows, 1);
    check_with_oracle(descriptors, entry.at("root_type"),
                      {.max_recursion = 1, .enums_as_names = true, .fill_defaults = true}, rows);
  }
}

TEST_CASE_METHOD(everywhere, "protobuf: 100 levels below the root pass, and 101 do not",
                 "[reduced]") {
  const auto groups = [](std::size_t depth) {
    return repeated({0x83, 1}, depth) + repeated({0x84, 1}, depth);
  };
  const auto within = [](std::size_t depth, bytes inner) {
    for (; depth > 0; --depth) inner = delimited(3, inner);
    return inner;
  };
  const std::vector rows{
      groups(100),     within(100, {8, 1}),    within(60, groups(40)),      groups(101),
      within(101, {}), within(60, groups(41)), repeated({0x83, 1}, 100'000)};
  const bytes descriptors = compile_proto(proto3_source);
  CHECK(check_with_oracle(descriptors, "P", {.max_recursion = 2}, rows) == 3);
  const std::string chain = "syntax = 'proto3'; message P { int32 i = 1; P m = 3; }";
  CHECK(check_with_oracle(compile_proto(chain), "P", {.max_recursion = 101}, rows) == 3);
  const decoded_batch got = decode_on_host(schema_of(chain, "P", {.max_recursion = 1}), {rows});
  for (std::size_t i = 3; i < rows.size(); ++i) {
    CHECK(got.results[i].cause == cause::nesting_too_deep);
  }
}

TEST_CASE_METHOD(everywhere, "protobuf: a fault is found anywhere in a long string or packed run",
                 "[reduced]") {
  const bytes text = repeated({'a', 0xc3, 0xa9, 0xe2, 0x82, 0xac, 0xf0, 0x9f, 0x98, 0x80}, 30);
  const bytes run = repeated(bytes(9, 0xff) + bytes{1, 5, 0x81, 1}, 25);
  std::vector<bytes> rows;
  for (const auto& [number, payload] : {std::pair{2U, text}, std::pair{4U, run}}) {
    rows.push_back(delimited(number, payload));
    for (std::size_t at = 0; at < 4000; at += 101) { // around the ends of a team's strides
      for (const std::size_t size : {9U, 10U}) {
        rows.push_back(delimited(number, bytes(at, 1) + bytes(size, 0x81) + bytes(4000 - at, 1)));
      }
    }
    rows.push_back(delimited(number, repeated({0x80}, 400)));
    for (std::size_t i = 0; i < payload.size(); ++i) {
      bytes changed = payload;
      changed[i] ^= 0x80;
      rows.push_back(delimited(number, changed));
    }
  }
  const std::size_t good =
      check_with_oracle(compile_proto(proto3_source), "P", {.max_recursion = 1}, rows);
  CHECK(good > 2);
  CHECK(good < rows.size() / 2);
}

TEST_CASE_METHOD(everywhere, "protobuf: a run of several parts decodes as any type", "[reduced]") {
  const bytes descriptors = compile_proto(R"(
    syntax = "proto2";
    enum E { ONE = 1; MINUS = -1; }
    message P { repeated sint32 a = 1; repeated sint64 b = 2; repeated bool c = 3; repeated E d = 4; })");
  const bytes run =
      repeated(bytes(9, 0xff) + bytes{1, 1, 0, 0x81, 0, 0x80, 0x80, 0x80, 0x80, 0x10}, 1800);
  std::vector<bytes> rows;
  for (std::uint32_t number = 1; number <= 4; ++number) {
    rows.push_back(delimited(number, bytes(5 * number, 1) + run) + delimited(number, {1}));
    rows.push_back(delimited(number, bytes(16'384 + number % 2, 1)));
  }
  for (const bool names : {false, true}) {
    CHECK(check_with_oracle(descriptors, "P", {.enums_as_names = names}, rows) == rows.size());
  }
}

TEST_CASE_METHOD(everywhere,
                 "protobuf: a large row's parts are checked and counted like a small one's",
                 "[reduced]") {
  const bytes small = delimited(3, delimited(2, bytes(22, 'a'))); // too many for the backlog
  const bytes entry = delimited(12, bytes{8, 1} + delimited(2, delimited(4, bytes(100, 7))));
  const bytes unfinished = delimited(3, delimited(14, bytes(30, 0)) + bytes{0x83, 1});
  std::vector rows{repeated(small, 900), repeated(entry, 90) + small,
                   repeated(entry, 90) + unfinished + bytes{0}};
  for (const std::size_t depth : {99U, 100U}) {
    bytes deep = repeated(small, 400);
    for (std::size_t i = 0; i < depth; ++i) deep = delimited(3, deep);
    rows.push_back(deep);
  }
  const bytes descriptors = compile_proto(proto3_source);
  CHECK(check_with_oracle(descriptors, "P", {.max_recursion = 2}, rows) == 3);
  rows.assign(12, repeated(entry + small, 65));
  for (std::uint32_t seed = 0; seed < 3; ++seed) {
    mutate(rows, seed);
    check_with_oracle(descriptors, "P", {.max_recursion = 2}, rows);
  }
}

TEST_CASE_METHOD(everywhere, "protobuf: a large map keeps the last entry for each key",
                 "[reduced]") {
  bytes row;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    const std::string key = "a key of two words " + std::to_string(i * i % 1009);
    bytes entry = delimited(1, {key.begin(), key.end()}) + bytes{0x10};
    put_varint(entry, i);
    row = std::move(row) + delimited(13, entry);
  }
  CHECK(check_with_oracle(compile_proto(proto3_source), "P", {.max_recursion = 1},
                          {row, {}, row}) == 3);
}

TEST_CASE_METHOD(everywhere, "protobuf: a null row is not read, and an empty one is not null",
                 "[reduced]") {
  const pb::schema schema = schema_of(proto3_source, "P", {.fields = {"i", "m.r", "ms"}});
  const decoded_batch got = decode_everywhere(
      schema,
      {{{8, 1}, {0xff}, {}, {8, 2}, {8, 3}}, pb::on_bad_row::fail, {0b0100'0000, 0b101}, 6});
  CHECK(got.done.status == cudec::status::ok);
  CHECK(got.rows == std::vector<std::string>{"{i:1}", "null", "{i:0}", "null", "{i:3}"});
}

TEST_CASE_METHOD(everywhere, "protobuf: Confluent's header gives an ID, and must name the root",
                 "[reduced][sample]") {
  const char* const source = R"(
    syntax = "proto3";
    message First { int32 i = 1; }
    message Outer { message Other {} map<int32, int32> m = 1; message Inner { int32 i = 1; } })";
  const std::vector<std::pair<const char*, cause>> of_first{
      {"00 00 00 01 02 00 08 07", cause::none},
      {"00 00 00 01 02 02 00 08 07", cause::none},
      {"00 00 00 01 02 02 02 08 07", cause::wrong_message_type},
      {"00 00 00 01 02 04 00 00 08 07", cause::wrong_message_type},
      {"00 00 00 01 02 01 00", cause::wrong_message_type},
      {"00 00 00 01 02 00 08", cause::truncated},
      {"00 00 00 01 02 02", cause::truncated},
      {"00 00 00 01 02 80 80 80 80 80 00", cause::invalid_varint},
      {"00 00 00 01", cause::truncated},
      {"", cause::truncated},
      {"08 07", cause::unknown_magic}};
  message_batch batch{.rows = {}, .has_headers = true};
  for (const auto& [hex, fault] : of_first) batch.rows.push_back(unhex(hex));
  const decoded_batch got = decode_everywhere(schema_of(source, "First", {}), batch);
  for (std::size_t i = 0; i < of_first.size(); ++i) {
    CAPTURE(of_first[i].first);
    CHECK(got.results[i].cause == of_first[i].second);
    CHECK(got.rows[i] == (of_first[i].second == cause::none ? "{i:7}" : "null"));
    CHECK(got.schema_ids[i] == (batch.rows[i].size() >= 5 ? 258 : -1));
  }

  // A map's entry type counts among the nested ones. A null row has no header.
  const decoded_batch inner = decode_everywhere(
      schema_of(source, "Outer.Inner", {}),
      {{unhex("00 00 00 00 09 04 02 04 08 07"), unhex("00 00 00 00 09 00 08 07"), {0xff}},
       pb::on_bad_row::set_null,
       {0b011},
       0,
       true});
  CHECK(inner.rows == std::vector<std::string>{"{i:7}", "null", "null"});
  CHECK(inner.done.bad_rows == 1);
  CHECK(inner.schema_ids == std::vector{9, 9, -1});
}

TEST_CASE_METHOD(everywhere, "protobuf: a record of Confluent's serialiser decodes", "[reduced]") {
  const bytes record = read_file(vectors_folder("ordinary") / "confluent-a.pb");
  const pb::schema schema =
      schema_of(R"(syntax = "proto3"; message M { string s = 1; int32 i = 2; })", "M", {});
  const decoded_batch got = decode_everywhere(schema, {.rows = {record}, .has_headers = true});
  CHECK(got.rows == decode_on_host(schema, {{{record.end() - 9, record.end()}}}).rows);
  CHECK(got.done.bad_rows == 0);
  CHECK(got.schema_ids == std::vector{42});
}

TEST_CASE_METHOD(everywhere, "protobuf: a batch of no rows is an empty array", "[reduced]") {
  const pb::schema schema =
      schema_of(proto2_source, "Q", {.enums_as_names = true, .fill_defaults = true});
  const decoded_batch got = decode_everywhere(schema, {});
  CHECK(got.done.status == cudec::status::ok);
  CHECK(got.rows.empty());
}

TEST_CASE_METHOD(everywhere,
                 "protobuf: a bad row fails the call or becomes null, as the caller chooses",
                 "[reduced]") {
  const auto policy = GENERATE(pb::on_bad_row::fail, pb::on_bad_row::set_null);
  std::vector<bytes> rows(100, bytes{8, 5});
  rows[40] = unhex("08 05 12 01 61 1a 02 08 01");
  rows[41] = rows[99] = {8};
  const decoded_batch got = decode_everywhere(schema_of(proto2_source, "Q", {}), {rows, policy});
  CHECK(got.done.cause == cause::missing_required);
  CHECK(got.done.first_bad_row == 40);
  CHECK(got.done.bad_rows == 3);
  CHECK(got.results[39] == cudec::success(0));
  CHECK(got.results[99] == cudec::failure(cause::truncated));
  if (policy == pb::on_bad_row::fail) {
    CHECK(got.done.status == cudec::status::corrupt_input);
    CHECK(got.rows.empty());
  } else {
    CHECK(got.done.status == cudec::status::ok);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      CHECK(got.rows[i] == (rows[i] == rows[0] ? "{i:5}" : "null"));
    }
  }
}

TEST_CASE_METHOD(everywhere, "protobuf: proto2 strings are binary, unless all strings are checked",
                 "[reduced]") {
  const message_batch batch{{delimited(2, {'a'}), delimited(2, {0xff})}};
  const pb::schema lax = schema_of(proto2_source, "Q", {.fields = {"s"}});
  const pb::schema strict =
      schema_of(proto2_source, "Q", {.fields = {"s"}, .check_all_strings = true});
  CHECK(type_text(lax) == "+s<s:z?>");
  CHECK(type_text(strict) == "+s<s:u?>");
  CHECK(decode_everywhere(lax, batch).done.bad_rows == 0);
  CHECK(decode_everywhere(strict, batch).results ==
        std::vector{cudec::success(0), cudec::failure(cause::invalid_utf8)});
}

} // namespace
} // namespace test
