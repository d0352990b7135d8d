// One message of a descriptor set, and the features that it passes on.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/core/result.hpp>
#include <cudec/protobuf/types.hpp>
#include <cudec/protobuf/wire.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

inline std::string text_of(const_byte_span bytes) {
  return {bytes.data(), bytes.data() + bytes.size()};
}

/// The fields of a message that is too small to be worth a schema.
class descriptor_message {
 public:
  /// `where` begins any error's message.
  descriptor_message(const_byte_span bytes, std::string where) : where_{std::move(where)} {
    merge(bytes);
  }

  [[nodiscard]] std::optional<std::int32_t> integer(std::uint32_t number) const {
    const protobuf::wire_field* const found = last(number, protobuf::wire_type::varint);
    if (found == nullptr) return {};
    return static_cast<std::int32_t>(found->value);
  }

  [[nodiscard]] std::optional<std::string> optional_text(std::uint32_t number) const {
    const protobuf::wire_field* const found = last(number, protobuf::wire_type::delimited);
    if (found == nullptr) return {};
    return text_of(found->payload);
  }

  [[nodiscard]] std::string text(std::uint32_t number) const {
    return optional_text(number).value_or("");
  }

  /// The elements of a repeated string or message.
  [[nodiscard]] std::vector<const_byte_span> payloads(std::uint32_t number) const {
    std::vector<const_byte_span> all;
    for (const protobuf::wire_field& each : fields_) {
      if (each.number == number && each.type == protobuf::wire_type::delimited) {
        all.push_back(each.payload);
      }
    }
    return all;
  }

  /// A singular message, which is empty if absent.
  [[nodiscard]] descriptor_message child(std::uint32_t number) const {
    descriptor_message merged{{}, where_};
    for (const const_byte_span part : payloads(number)) merged.merge(part);
    return merged;
  }

 private:
  void merge(const_byte_span bytes) {
    protobuf::field_reader reader{bytes};
    std::vector<std::uint32_t> open_groups; // only custom options have any
    for (protobuf::wire_field next{}; reader.next(next);) {
      if (next.type == protobuf::wire_type::start_group) {
        open_groups.push_back(next.number);
      } else if (next.type == protobuf::wire_type::end_group) {
        if (open_groups.empty() || open_groups.back() != next.number) {
          refuse(cause::unmatched_group);
        }
        open_groups.pop_back();
      } else if (open_groups.empty()) {
        fields_.push_back(next);
      }
    }
    if (reader.fault() != cause::none) refuse(reader.fault());
    if (!open_groups.empty()) refuse(cause::unmatched_group);
  }

  [[noreturn]] void refuse(cause fault) const {
    throw protobuf::schema_error{
        where_, std::string{"not a binary FileDescriptorSet ("} + to_string(fault) + ')'};
  }

  [[nodiscard]] const protobuf::wire_field* last(std::uint32_t number,
                                                 protobuf::wire_type type) const {
    const protobuf::wire_field* found = nullptr;
    for (const protobuf::wire_field& each : fields_) {
      if (each.number == number && each.type == type) found = &each;
    }
    return found;
  }

  std::string where_;
  std::vector<protobuf::wire_field> fields_;
};

/// The parts of a `FeatureSet` that bear on decoding. The defaults are edition 2023's and 2024's.
struct features {
  protobuf::field_label presence = protobuf::field_label::optional;
  bool closed_enums = false;
  bool checks_utf8 = true;
  bool delimited = false;
  bool fields_close_enums = false;

  [[nodiscard]] static features of_proto2() {
    return {.closed_enums = true, .checks_utf8 = false, .fields_close_enums = true};
  }

  [[nodiscard]] static features of_proto3() {
    return {.presence = protobuf::field_label::implicit};
  }

  /// These, but for what a `FeatureSet` states.
  [[nodiscard]] features with(const descriptor_message& set) const {
    enum : std::uint32_t {
      field_presence = 1,
      enum_type = 2,
      utf8_validation = 4,
      message_encoding = 5,
      cpp = 1000,
      cpp_legacy_closed_enum = 1,
    };
    features next = *this;
    if (const auto value = set.integer(field_presence)) {
      next.presence = protobuf::field_label::optional;
      if (*value == 2) next.presence = protobuf::field_label::implicit;
      if (*value == 3) next.presence = protobuf::field_label::required;
    }
    if (const auto value = set.integer(enum_type)) next.closed_enums = *value == 2;
    if (const auto value = set.integer(utf8_validation)) next.checks_utf8 = *value == 2;
    if (const auto value = set.integer(message_encoding)) next.delimited = *value == 2;
    if (const auto value = set.child(cpp).integer(cpp_legacy_closed_enum)) {
      next.fields_close_enums = *value != 0;
    }
    return next;
  }
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
