// What a schema accepts, and how it refuses the rest.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>

#include "protobuf/cases.hpp"
#include "protobuf/subject.hpp"
#include "protobuf/writer.hpp"

namespace test {
namespace {

using pb::field_label;
using pb::field_type::boolean, pb::field_type::enumeration, pb::field_type::int32,
    pb::field_type::message, pb::field_type::sint32, pb::field_type::string, pb::field_type::uint64;

bytes text(std::uint32_t number, std::string_view value) {
  return delimited(number, {value.begin(), value.end()});
}

void check_refusal(const std::function<void()>& make, const std::string& message) {
  CHECK_THROWS_MATCHES(
      make(), pb::schema_error,
      Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(message)));
}

/// `fields` are those of the type of `Root.inner`.
void check_refusal(const std::vector<pb::field>& fields, const std::string& message,
                   const pb::schema_options& options = {}) {
  const pb::type_set types{
      {{"Root", {{"inner", 1, pb::field_type::message, field_label::optional, "Inner"}}},
       {"Inner", fields},
       {"Keyless", {{"value", 2, int32}}, true}},
      {{"Empty", {}}, {"Colour", {{"RED", 0}}}}};
  check_refusal([&] { static_cast<void>(pb::schema{types, "Root", options}); }, message);
}

void check_descriptors(const bytes& set, const std::string& message) {
  check_refusal([&] { static_cast<void>(pb::parse_descriptors(view(set))); }, message);
}

/// A set with the file `a.proto`, whose message `M` has the field `f`, of number 1.
bytes set_with(const bytes& of_field, const bytes& of_file = {}) {
  const bytes field = text(1, "f") + bytes{0x18, 1} + of_field;
  return delimited(1,
                   text(1, "a.proto") + delimited(4, text(1, "M") + delimited(2, field)) + of_file);
}

TEST_CASE("protobuf: a schema can be built field by field") {
  const pb::type_set types{
      {{"Order",
        {{"id", 1, uint64, field_label::required},
         {"state", 2, enumeration, field_label::implicit, "State"},
         {"tags", 3, string, field_label::repeated},
         {.name = "rate", .number = 4, .type = sint32, .default_value = "-1"}}}},
      {{"State", {{"NEW", 0}, {"PAID", 1}}}}};
  const pb::schema schema{types, "Order", {.enums_as_names = true, .fill_defaults = true}};
  CHECK(type_text(schema) == "+s<id:L?,state:u?,tags:+l?<item:u>,rate:i?>");
  CHECK(decode_on_host(schema, {{bytes{8, 7, 0x10, 1, 0x20, 4} + text(3, "a"), {8, 9}, {}}}).rows ==
        std::vector<std::string>{R"({id:7,state:"PAID",tags:["a"],rate:2})",
                                 R"({id:9,state:"NEW",rate:4294967295})", "null"});
}

TEST_CASE("protobuf: a bad schema is refused with the field's path") {
  constexpr field_label optional = field_label::optional;
  check_refusal({{"a", 1, message, optional, "Lost"}}, "Root.inner.a: unknown type Lost");
  check_refusal({{"a", 1, enumeration, optional, "Inner"}}, "Root.inner.a: unknown type Inner");
  check_refusal({{"a", 1, int32}, {"b", 1, int32}}, "Root.inner.b: the number 1 is used twice");
  check_refusal({{"a", 1, int32}, {"a", 2, int32}}, "Root.inner.a: the name is used twice");
  check_refusal({{"a", 0, int32}}, "Root.inner.a: the number 0 is not from 1");
  check_refusal({{"a", 1 << 29, int32}}, "Root.inner.a: the number 536870912 is not from 1");
  check_refusal({{"a.b", 1, int32}}, "Root.inner.a.b: a name must be");
  check_refusal({{"a", 1, message, optional, "Root"}}, "Root.inner.a: Root contains itself");
  check_refusal({{"a", 1, enumeration, optional, "Empty"}}, "Root.inner.a: the enum Empty needs");
  check_refusal({{"a", 1, message, field_label::repeated, "Keyless"}},
                "Root.inner.a: a map's entry");
  check_refusal({{"a", 1, int32, field_label::repeated, "", "o"}},
                "Root.inner.a: a field of a oneof");
  check_refusal(
      {{"a", 1, int32, optional, "", "o"}, {"b", 2, int32}, {"c", 3, int32, optional, "", "o"}},
      "Root.inner.c: the fields of its oneof are not consecutive");
  check_refusal({{"a", 1, int32, optional, "", "", "2147483648"}}, "Root.inner.a: its default");
  check_refusal({{"a", 1, boolean, optional, "", "", "1"}}, "Root.inner.a: its default");
  check_refusal({{"a", 1, enumeration, optional, "Colour", "", "BLUE"}},
                "Root.inner.a: its default");
  check_refusal({{"a", 1, string, optional, "", "", "\xff"}},
                "Root.inner.a: its default is not UTF-8", {.fill_defaults = true});
  check_refusal({{"a", 1, int32}}, "Root.inner.b: no such field", {.fields = {"inner.b"}});
  check_refusal({{"a", 1, int32}}, "Root.inner.a.b: no such field", {.fields = {"inner.a.b"}});
  check_refusal([] { static_cast<void>(pb::schema{pb::type_set{}, "Root"}); },
                "Root: unknown type Root");
}

TEST_CASE("protobuf: recursion that passes a limit is refused") {
  const pb::field left{"l", 1, message, field_label::optional, "Inner"};
  const pb::field right{"r", 2, message, field_label::optional, "Inner"};
  check_refusal({left}, "over 100 levels deep", {.max_recursion = UINT32_MAX});
  check_refusal({left, right}, "over 65,536 columns", {.max_recursion = 90});

  // Fields that are not selected take no columns, but each level has its own rules for them.
  std::vector<pb::field> wide{left};
  for (std::int32_t i = 1; i < 8000; ++i) wide.push_back({std::to_string(i), 8 * i, int32});
  std::string path = "inner";
  for (int level = 0; level < 70; ++level) path += ".l";
  check_refusal(wide, "too many fields", {.fields = {path + ".1"}});
}

TEST_CASE("protobuf: recursion is cut where the options say") {
  const bytes set = compile_proto("syntax = 'proto3'; message T { bool b = 1; T t = 2; }");
  CHECK(type_text({view(set), "T", {.max_recursion = 1}}) == "+s<b:b?>");
  CHECK(type_text({view(set), "T", {.max_recursion = 2}}) == "+s<b:b?,t:+s?<b:b?>>");
  CHECK(type_text({view(set), "T", {.fields = {"t.t.b"}}}) == "+s<t:+s?<t:+s?<b:b?>>>");
}

TEST_CASE("protobuf: a bad descriptor set is refused with the cause") {
  const bytes of_message{0x28, 11};
  check_descriptors(set_with(of_message + text(6, ".b.B"), text(3, "b.proto")),
                    "M.f: unknown type b.B; the set lacks the import b.proto");
  check_descriptors(set_with({0x28, 19}), "M.f: its type is missing or unknown");
  check_descriptors(set_with({0x28, 5, 0x48, 0}), "M.f: its oneof is not declared");
  check_descriptors(set_with(bytes{0x28, 12} + text(7, "\\9")), "M.f: a bad escape");
  check_descriptors(set_with({0x28, 5}, text(12, "editions") + bytes{0x70, 0xea, 7}),
                    "a.proto: neither");
  check_descriptors(set_with({0x28, 5}, text(2, std::string(4096, 'p'))), "over 4,096 bytes");
  check_descriptors(set_with({0x28}), "M: not a binary FileDescriptorSet (truncated)");
  const std::string source = proto3_source;
  check_descriptors({source.begin(), source.end()}, "not a binary FileDescriptorSet");

  bytes nested = text(1, "M");
  for (int depth = 0; depth < 1000; ++depth) nested = text(1, "M") + delimited(3, nested);
  check_descriptors(delimited(1, delimited(4, nested)), "over 100 levels deep");
}

TEST_CASE("protobuf: a field takes its default and its features from the descriptors") {
  const auto field_of = [](const bytes& set) {
    return pb::parse_descriptors(view(set)).messages.at(0).fields.at(0);
  };
  CHECK(field_of(set_with(bytes{0x28, 12} + text(7, R"(a\n\101\x42z)"))).default_value == "a\nABz");

  // Edition 2023, with `features.(pb.cpp).legacy_closed_enum` for the file.
  const auto edition_with = [](std::uint8_t closed) {
    return text(12, "editions") + bytes{0x70, 0xe8, 7} +
           delimited(8, delimited(50, delimited(1000, {8, closed})));
  };
  CHECK(field_of(set_with({0x28, 5}, edition_with(1))).closes_enum);
  CHECK(!field_of(set_with({0x28, 5}, edition_with(0))).closes_enum);
}

TEST_CASE("protobuf: descriptor sets as other tools write them") {
  const bytes plain = set_with({0x28, 5});
  const auto type_of = [](const bytes& set) {
    return type_text({view(set), "M", {.max_recursion = 2}});
  };
  CHECK(type_of(plain + plain) == "+s<f:i?>");                                  // joined by `cat`
  CHECK(type_of(set_with({0x28, 5}, text(3, "options.proto"))) == "+s<f:i?>");  // an unused import
  CHECK(type_of(set_with({0x28, 5, 0xa3, 6, 0x28, 9, 0xa4, 6})) == "+s<f:i?>"); // an unknown group
  CHECK(type_of(set_with(bytes{0x28, 11} + text(6, "M"))) == "+s<f:+s?<>>");    // a relative name
}

} // namespace
} // namespace test
