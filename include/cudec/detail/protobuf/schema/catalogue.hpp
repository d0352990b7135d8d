// Finds types by name, and checks each one that is used.
#pragma once

#include <algorithm>
#include <charconv>
#include <cudec/core/bytes.hpp>
#include <cudec/detail/protobuf/wire/payloads.hpp>
#include <cudec/protobuf/types.hpp>
#include <cudec/protobuf/wire.hpp>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

using protobuf::field_label;
using protobuf::field_type;
using protobuf::schema_error;

/// The most fields of a message, or values of an enum.
inline constexpr std::size_t max_members = 65'535;

inline bool is_message(const protobuf::field& field) noexcept {
  return field.type == field_type::message || field.type == field_type::group;
}

inline bool is_identifier(std::string_view name) noexcept {
  return !name.empty() && std::ranges::all_of(name, [](char each) {
    return each == '_' || (each >= '0' && each <= '9') || (each >= 'a' && each <= 'z') ||
           (each >= 'A' && each <= 'Z');
  });
}

inline bool is_utf8(std::string_view text) noexcept {
  const word_reader bytes{{reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}};
  return is_utf8(bytes, 0, static_cast<std::uint32_t>(text.size()));
}

/// Every `path` is that of the field that asks, for an error's message.
class catalogue {
 public:
  explicit catalogue(const protobuf::type_set& types) {
    for (const protobuf::message_type& type : types.messages) add(messages_, type);
    for (const protobuf::enum_type& type : types.enums) add(enums_, type);
  }

  const protobuf::message_type& message(const std::string& name, const std::string& path) {
    const protobuf::message_type& type = find(messages_, name, path);
    if (checked_.insert(&type).second) check(type, path);
    return type;
  }

  const protobuf::enum_type& enumeration(const std::string& name, const std::string& path) {
    const protobuf::enum_type& type = find(enums_, name, path);
    if (!checked_.insert(&type).second) return type;
    if (type.values.empty() || type.values.size() > max_members) {
      throw schema_error{path, "the enum " + name + " needs 1 to 65,535 values"};
    }
    for (const protobuf::enumerator& value : type.values) {
      if (!is_identifier(value.name)) throw schema_error{path, "a bad value's name in " + name};
    }
    return type;
  }

  /// The bits that a number, a bool or an enum has when it is absent.
  std::uint64_t default_bits(const protobuf::field& field, const std::string& path) {
    if (field.type == field_type::enumeration) return default_number(field, path);
    if (!field.default_value) return 0;
    const std::string& text = *field.default_value;
    switch (field.type) {
      case field_type::float64: return parsed<double>(text, path);
      case field_type::float32: return parsed<float>(text, path);
      case field_type::int32:
      case field_type::sint32:
      case field_type::sfixed32: return parsed<std::int32_t>(text, path);
      case field_type::uint32:
      case field_type::fixed32: return parsed<std::uint32_t>(text, path);
      case field_type::int64:
      case field_type::sint64:
      case field_type::sfixed64: return parsed<std::int64_t>(text, path);
      case field_type::uint64:
      case field_type::fixed64: return parsed<std::uint64_t>(text, path);
      case field_type::boolean:
        if (text != "true" && text != "false") throw bad_default(text, path);
        return text == "true" ? 1 : 0;
      default: return 0;
    }
  }

 private:
  template <class Type>
  using by_name = std::map<std::string_view, const Type*>;

  template <class Type>
  static void add(by_name<Type>& all, const Type& type) {
    if (!all.emplace(type.name, &type).second) throw schema_error{type.name, "declared twice"};
  }

  template <class Type>
  static const Type& find(const by_name<Type>& all, const std::string& name,
                          const std::string& path) {
    const auto found = all.find(name);
    if (found == all.end()) throw schema_error{path, "unknown type " + name};
    return *found->second;
  }

  static schema_error bad_default(const std::string& text, const std::string& path) {
    return {path, "its default, " + text + ", is not a value of its type"};
  }

  template <class T>
  static std::uint64_t parsed(const std::string& text, const std::string& path) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) throw bad_default(text, path);
    return bit_cast<bits_t<T>>(value);
  }

  std::uint32_t default_number(const protobuf::field& field, const std::string& path) {
    const auto& values = enumeration(field.type_name, path).values;
    if (!field.default_value) return static_cast<std::uint32_t>(values.front().number);
    const auto found = std::ranges::find(values, *field.default_value, &protobuf::enumerator::name);
    if (found == values.end()) throw bad_default(*field.default_value, path);
    return static_cast<std::uint32_t>(found->number);
  }

  static void check(const protobuf::message_type& type, const std::string& path) {
    if (type.fields.size() > max_members) throw schema_error{path, "over 65,535 fields"};
    std::set<std::int32_t> numbers;
    std::set<std::string_view> names;
    std::set<std::string_view> oneofs;
    std::string_view last_oneof;
    for (const protobuf::field& field : type.fields) {
      const auto require = [&](bool holds, const std::string& problem) {
        if (!holds) throw schema_error{path + '.' + field.name, problem};
      };
      const std::string number = "the number " + std::to_string(field.number);
      require(is_identifier(field.name), "a name must be of letters, digits and underscores");
      require(names.insert(field.name).second, "the name is used twice");
      require(field.number >= 1 && field.number <= std::int32_t{protobuf::max_field_number},
              number + " is not from 1 to 536,870,911");
      require(numbers.insert(field.number).second, number + " is used twice");
      require(field.type >= field_type::float64 && field.type <= field_type::sint64 &&
                  field.label <= field_label::repeated,
              "its type or label is unknown");
      require(field.oneof.empty() || field.label == field_label::optional,
              "a field of a oneof must be optional");
      require(field.oneof.empty() || field.oneof == last_oneof || oneofs.insert(field.oneof).second,
              "the fields of its oneof are not consecutive");
      last_oneof = field.oneof;
    }
    if (type.map_entry && !is_entry(type)) {
      throw schema_error{path, "a map's entry must have only a key, 1, and then a value, 2"};
    }
  }

  static bool is_entry(const protobuf::message_type& type) {
    if (type.fields.size() != 2) return false;
    const protobuf::field& key = type.fields[0];
    const protobuf::field& value = type.fields[1];
    const auto is_plain = [](const protobuf::field& field) {
      return field.label <= field_label::implicit && field.oneof.empty() && !field.default_value;
    };
    return key.number == 1 && value.number == 2 && is_plain(key) && is_plain(value) &&
           !is_message(key) && key.type != field_type::enumeration;
  }

  by_name<protobuf::message_type> messages_;
  by_name<protobuf::enum_type> enums_;
  std::set<const void*> checked_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
