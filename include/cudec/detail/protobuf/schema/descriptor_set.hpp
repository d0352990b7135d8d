// Reads the files, messages and enums of a descriptor set.
#pragma once

#include <charconv>
#include <cudec/core/bytes.hpp>
#include <cudec/detail/protobuf/schema/descriptor_message.hpp>
#include <cudec/protobuf/types.hpp>
#include <cudec/protobuf/wire.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

inline constexpr std::size_t max_name_bytes = 4096;

/// The bytes that a C string literal stands for.
inline std::string unescaped(std::string_view text, const std::string& where) {
  constexpr std::string_view letters = "abfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"?";
  std::string bytes;
  while (!text.empty()) {
    const char first = text.front();
    text.remove_prefix(1);
    const std::size_t letter = text.empty() ? std::string_view::npos : letters.find(text.front());
    if (first != '\\') {
      bytes += first;
    } else if (letter != std::string_view::npos) {
      bytes += meanings[letter];
      text.remove_prefix(1);
    } else {
      const bool hex = text.starts_with('x');
      const std::string_view digits = hex ? text.substr(1, 2) : text.substr(0, 3);
      std::uint8_t byte = 0;
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), byte, hex ? 16 : 8);
      if (error != std::errc{}) throw protobuf::schema_error{where, "a bad escape in its default"};
      bytes += static_cast<char>(byte);
      text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    }
  }
  return bytes;
}

/// Each function names the field numbers of the descriptor that it reads.
class descriptor_parser {
 public:
  protobuf::type_set parse(const_byte_span bytes) && {
    enum : std::uint32_t { file = 1, file_name = 1 };
    for (const const_byte_span each : descriptor_message{bytes, "descriptors"}.payloads(file)) {
      const descriptor_message next{each, "descriptors"};
      // Sets that were joined by concatenation repeat their common imports.
      if (files_.insert(next.text(file_name)).second) add_file(next, next.text(file_name));
    }
    for (protobuf::message_type& type : types_.messages) resolve_fields(type);
    return std::move(types_);
  }

 private:
  /// What a declaration lies in.
  struct context {
    std::string name;
    features inherited;
    std::uint32_t depth;
  };

  static std::string full_name(const std::string& outer, const std::string& name) {
    if (outer.size() + name.size() >= max_name_bytes) {
      throw protobuf::schema_error{outer.substr(0, 200), "a name of over 4,096 bytes"};
    }
    return outer.empty() ? name : outer + '.' + name;
  }

  static features defaults_of(const descriptor_message& file, const std::string& name) {
    enum : std::uint32_t { syntax = 12, edition = 14 };
    constexpr std::int32_t edition_2023 = 1000;
    constexpr std::int32_t edition_2024 = 1001;
    const std::string stated = file.text(syntax);
    if (stated.empty() || stated == "proto2") return features::of_proto2();
    if (stated == "proto3") return features::of_proto3();
    const std::int32_t number = file.integer(edition).value_or(0);
    if (stated == "editions" && (number == edition_2023 || number == edition_2024)) return {};
    throw protobuf::schema_error{name, "neither proto2, proto3 nor edition 2023 or 2024"};
  }

  void add_file(const descriptor_message& file, const std::string& name) {
    enum : std::uint32_t { package = 2, dependency = 3, message = 4, enumeration = 5, options = 8 };
    constexpr std::uint32_t feature_set = 50;
    const context here{file.text(package),
                       defaults_of(file, name).with(file.child(options).child(feature_set)), 0};
    for (const const_byte_span each : file.payloads(dependency)) {
      imports_.insert(text_of(each));
    }
    for (std::uint32_t index = 0; const const_byte_span each : file.payloads(message)) {
      add_message({each, name}, here, {index++});
    }
    for (const const_byte_span each : file.payloads(enumeration)) add_enum({each, name}, here);
  }

  // NOLINTNEXTLINE(misc-no-recursion): at most `max_nesting` deep
  void add_message(const descriptor_message& message, const context& outer,
                   std::vector<std::uint32_t> indexes) {
    enum : std::uint32_t {
      name = 1,
      field = 2,
      nested = 3,
      enumeration = 4,
      options = 7,
      oneof = 8
    };
    enum : std::uint32_t { map_entry = 7, feature_set = 12, oneof_options = 2, oneof_features = 1 };
    const descriptor_message stated = message.child(options);
    const context here{full_name(outer.name, message.text(name)),
                       outer.inherited.with(stated.child(feature_set)), outer.depth + 1};
    if (here.depth > protobuf::max_nesting) {
      throw protobuf::schema_error{here.name, "types are declared over 100 levels deep"};
    }

    std::vector<context> oneofs;
    for (const const_byte_span each : message.payloads(oneof)) {
      const descriptor_message declared{each, here.name};
      oneofs.push_back({full_name("", declared.text(name)),
                        here.inherited.with(declared.child(oneof_options).child(oneof_features)),
                        here.depth});
    }
    protobuf::message_type type{here.name, {}, stated.integer(map_entry).value_or(0) != 0, indexes};
    for (const const_byte_span each : message.payloads(field)) {
      type.fields.push_back(read_field({each, here.name}, here, oneofs));
    }
    names_.insert(here.name);
    if (type.map_entry) map_entries_.insert(here.name);
    types_.messages.push_back(std::move(type));
    indexes.push_back(0);
    for (const const_byte_span each : message.payloads(nested)) {
      add_message({each, here.name}, here, indexes);
      ++indexes.back();
    }
    for (const const_byte_span each : message.payloads(enumeration)) {
      add_enum({each, here.name}, here);
    }
  }

  void add_enum(const descriptor_message& declared, const context& outer) {
    enum : std::uint32_t { name = 1, value = 2, options = 3, feature_set = 7, value_number = 2 };
    protobuf::enum_type type{
        full_name(outer.name, declared.text(name)),
        {},
        outer.inherited.with(declared.child(options).child(feature_set)).closed_enums};
    for (const const_byte_span each : declared.payloads(value)) {
      const descriptor_message next{each, type.name};
      type.values.push_back({next.text(name), next.integer(value_number).value_or(0)});
    }
    names_.insert(type.name);
    types_.enums.push_back(std::move(type));
  }

  static protobuf::field read_field(const descriptor_message& declared, const context& message,
                                    const std::vector<context>& oneofs) {
    enum : std::uint32_t { name = 1, number = 3, label = 4, type = 5, type_name = 6, fallback = 7 };
    enum : std::uint32_t { options = 8, oneof_index = 9, proto3_optional = 17, feature_set = 21 };
    using protobuf::field_type;
    const std::string path = full_name(message.name, declared.text(name));
    const std::int32_t kind = declared.integer(type).value_or(0);
    if (kind < 1 || kind > static_cast<std::int32_t>(field_type::sint64)) {
      throw protobuf::schema_error{path, "its type is missing or unknown"};
    }
    protobuf::field field{declared.text(name), declared.integer(number).value_or(0),
                          static_cast<field_type>(kind)};
    field.type_name = declared.text(type_name);
    field.default_value = declared.optional_text(fallback);
    if (field.default_value && field.type == field_type::bytes) {
      field.default_value = unescaped(*field.default_value, path);
    }

    features active = message.inherited;
    if (const auto index = declared.integer(oneof_index)) {
      const auto at = static_cast<std::size_t>(*index);
      if (at >= oneofs.size()) throw protobuf::schema_error{path, "its oneof is not declared"};
      active = oneofs[at].inherited;
      active.presence = protobuf::field_label::optional;
      if (declared.integer(proto3_optional).value_or(0) == 0) field.oneof = oneofs[at].name;
    }
    active = active.with(declared.child(options).child(feature_set));
    field.label = active.presence;
    if (declared.integer(label) == 2) field.label = protobuf::field_label::required;
    if (declared.integer(label) == 3) field.label = protobuf::field_label::repeated;
    if (field.type == field_type::message && active.delimited) field.type = field_type::group;
    field.checks_utf8 = active.checks_utf8;
    field.closes_enum = active.fields_close_enums;
    return field;
  }

  void resolve_fields(protobuf::message_type& type) const {
    using protobuf::field_type;
    for (protobuf::field& field : type.fields) {
      if (field.type_name.empty()) continue;
      field.type_name = resolved(field, type.name);
      const bool in_map = type.map_entry || map_entries_.contains(field.type_name);
      if (in_map && field.type == field_type::group) field.type = field_type::message;
    }
  }

  /// A name with no leading dot is looked for from the innermost scope outwards.
  [[nodiscard]] std::string resolved(const protobuf::field& field, const std::string& owner) const {
    const bool absolute = field.type_name.starts_with('.');
    const std::string name = field.type_name.substr(absolute ? 1 : 0);
    for (std::string scope = absolute ? "" : owner;;) {
      if (names_.contains(full_name(scope, name))) return full_name(scope, name);
      if (scope.empty()) break;
      const std::size_t dot = scope.rfind('.');
      scope.resize(dot == std::string::npos ? 0 : dot);
    }
    // An import that only options use may be missing, so only this shows that one matters.
    std::string problem = "unknown type " + name;
    for (const std::string& import : imports_) {
      if (!files_.contains(import)) problem += "; the set lacks the import " + import;
    }
    throw protobuf::schema_error{owner + '.' + field.name, problem};
  }

  protobuf::type_set types_;
  std::set<std::string> files_;
  std::set<std::string> imports_;
  std::set<std::string> names_;
  std::set<std::string> map_entries_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
