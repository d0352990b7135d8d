// Message and enum types, as a .proto file declares them.
#pragma once

#include <cudec/core/config.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

/// Numbered as in `descriptor.proto`.
enum class field_type : std::uint8_t {
  float64 = 1,
  float32 = 2,
  int64 = 3,
  uint64 = 4,
  int32 = 5,
  fixed64 = 6,
  fixed32 = 7,
  boolean = 8,
  string = 9,
  group = 10, ///< Also a message with delimited encoding.
  message = 11,
  bytes = 12,
  uint32 = 13,
  enumeration = 14,
  sfixed32 = 15,
  sfixed64 = 16,
  sint32 = 17,
  sint64 = 18,
};

enum class field_label : std::uint8_t {
  optional, ///< Null when absent.
  implicit, ///< Zero or empty when absent, as a plain proto3 scalar is.
  required,
  repeated,
};

struct field {
  std::string name;
  std::int32_t number;
  field_type type;
  field_label label = field_label::optional;
  /// The full name of a message, group or enum type, with no leading dot.
  std::string type_name = {};
  /// The oneof that it belongs to, if any. A oneof's fields must be consecutive.
  std::string oneof = {};
  /// A decimal number, `true` or `false`, an enumerator's name, or the bytes themselves.
  std::optional<std::string> default_value = {};
  /// Whether a string must be UTF-8, as in proto3.
  bool checks_utf8 = true;
  /// Whether its enum counts as closed even if it is open, as in proto2.
  bool closes_enum = false;
};

struct message_type {
  std::string name; ///< In full, as `package.Outer.Inner`.
  std::vector<field> fields;
  /// Whether a repeated field of this type is a map. The key is then field 1 and the value field 2.
  bool map_entry = false;
  /// Its place among its file's messages, then among each outer type's: what a Confluent header
  /// has.
  std::vector<std::uint32_t> indexes = {0};
};

struct enumerator {
  std::string name;
  std::int32_t number;
};

struct enum_type {
  std::string name;
  std::vector<enumerator> values;
  /// Whether an undeclared number is skipped like an unknown field, as in proto2.
  bool closed = false;
};

struct type_set {
  std::vector<message_type> messages;
  std::vector<enum_type> enums = {};
};

/// A schema that cannot be used. Its message begins with the path of the field, type or file.
class schema_error : public std::invalid_argument {
 public:
  schema_error(const std::string& path, const std::string& problem)
      : std::invalid_argument{path + ": " + problem} {}
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
