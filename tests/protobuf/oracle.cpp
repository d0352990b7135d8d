#include "protobuf/oracle.hpp"

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "protobuf/columns.hpp"

// NOLINTBEGIN(misc-no-recursion): types are trees
namespace test {
namespace {

namespace gp = google::protobuf;
using field_info = gp::FieldDescriptor;

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::logic_error{problem};
}

bytes serialised(const gp::Message& message) {
  const std::string text = message.SerializeAsString();
  return {text.begin(), text.end()};
}

bool parse(const bytes& data, gp::Message& message) {
  return message.ParsePartialFromArray(data.data(), static_cast<int>(data.size()));
}

/// A message's place in the output.
struct place {
  std::string path; ///< Ends with a dot, unless it is the root's.
  std::vector<const gp::Descriptor*> ancestors;

  [[nodiscard]] place inside(const field_info& field) const {
    place next{field.containing_type()->options().map_entry() ? path : path + field.name() + '.',
               ancestors};
    next.ancestors.push_back(field.message_type());
    return next;
  }
};

class printer {
 public:
  explicit printer(const cudec::protobuf::schema_options& options) : options_{options} {}

  bool incomplete = false;
  bool undecided = false;

  [[nodiscard]] std::string type_of(const place& here) const {
    const gp::Descriptor& type = *here.ancestors.back();
    std::vector<std::string> parts;
    for (int i = 0; i < type.field_count(); ++i) {
      const field_info& field = *type.field(i);
      if (!keeps(field, here)) continue;
      const std::string mark = type.options().map_entry() || field.is_repeated() ? "" : "?";
      const std::string value = field.message_type() == nullptr
                                    ? format_of(field) + mark
                                    : "+s" + mark + type_of(here.inside(field));
      std::string list = options_.large_offsets ? "+L?<item:" : "+l?<item:";
      if (field.is_map()) list = "+m?<entries:";
      parts.push_back(field.name() + ':' + (field.is_repeated() ? list + value + '>' : value));
    }
    return joined(parts, "<>");
  }

  std::string text_of(const gp::Message& message, const place& here) {
    const gp::Descriptor& type = *message.GetDescriptor();
    std::vector<std::string> parts;
    for (int i = 0; i < type.field_count(); ++i) {
      const field_info& field = *type.field(i);
      const bool sent = !field.is_repeated() && message.GetReflection()->HasField(message, &field);
      incomplete |= field.is_required() && !sent;
      if (!keeps(field, here)) continue;
      const bool filled = options_.fill_defaults && field.message_type() == nullptr &&
                          field.real_containing_oneof() == nullptr;
      std::string value = "[]";
      if (field.is_repeated()) {
        value = list_of(message, field, here);
      } else if (sent || filled || !field.has_presence() || type.options().map_entry()) {
        value = value_of(message, field, -1, here);
      }
      if (value != "[]") parts.push_back(field.name() + ':' + value);
    }
    return joined(parts, "{}");
  }

 private:
  [[nodiscard]] bool keeps(const field_info& field, const place& here) const {
    if (field.containing_type()->options().map_entry()) return true;
    const std::string own = here.path + field.name() + '.';
    bool covered = options_.fields.empty();
    for (const std::string& chosen : options_.fields) {
      if ((chosen + '.').starts_with(own)) return true;
      covered |= own.starts_with(chosen + '.');
    }
    const field_info& value = field.is_map() ? *field.message_type()->map_value() : field;
    const auto times = std::ranges::count(here.ancestors, value.message_type());
    return covered && std::cmp_less(times, std::max(options_.max_recursion, 1U));
  }

  [[nodiscard]] std::string format_of(const field_info& field) const {
    const bool is_name = field.enum_type() != nullptr && options_.enums_as_names;
    const bool is_checked = field.file()->syntax() == gp::FileDescriptor::SYNTAX_PROTO3;
    if (is_name || (field.type() == field_info::TYPE_STRING && is_checked)) {
      return options_.large_offsets ? "U" : "u";
    }
    if (field.cpp_type() == field_info::CPPTYPE_STRING) return options_.large_offsets ? "Z" : "z";
    return {std::string_view{" ilILgfbi"}.at(field.cpp_type())};
  }

  std::string list_of(const gp::Message& message, const field_info& field, const place& here) {
    const gp::Reflection& reflection = *message.GetReflection();
    std::vector<std::string> parts;
    std::map<std::string, int> last_by_key;
    for (int i = 0; i < reflection.FieldSize(message, &field); ++i) {
      if (!field.is_map()) {
        parts.push_back(value_of(message, field, i, here));
      } else if (const auto& entry = reflection.GetRepeatedMessage(message, &field, i);
                 stays(entry)) {
        last_by_key[value_of(entry, *field.message_type()->map_key(), -1, here)] = i;
      }
    }
    for (const auto& [key, i] : last_by_key) parts.push_back(value_of(message, field, i, here));
    if (field.is_map()) std::ranges::sort(parts);
    return joined(parts, "[]");
  }

  /// Generated code drops an entry whose closed enum is undeclared, which reflection keeps.
  bool stays(const gp::Message& entry) {
    const field_info* const value = entry.GetDescriptor()->map_value();
    const gp::UnknownFieldSet& unknown = entry.GetReflection()->GetUnknownFields(entry);
    for (int i = 0; value->enum_type() != nullptr && i < unknown.field_count(); ++i) {
      if (unknown.field(i).number() == 2 &&
          unknown.field(i).type() == gp::UnknownField::TYPE_VARINT) {
        undecided |= entry.GetReflection()->HasField(entry, value);
        return false;
      }
    }
    return true;
  }

  /// Element `i`, or the singular value if that is -1.
  std::string value_of(const gp::Message& message, const field_info& field, int i,
                       const place& here) {
    using from = gp::Reflection;
    const from& reflection = *message.GetReflection();
    const auto get = [&](auto single, auto repeated) {
      return i < 0 ? (reflection.*single)(message, &field)
                   : (reflection.*repeated)(message, &field, i);
    };
    const auto narrow = [](auto value) {
      return std::to_string(std::bit_cast<std::uint32_t>(value));
    };
    const auto wide = [](auto value) {
      return std::to_string(std::bit_cast<std::uint64_t>(value));
    };
    switch (field.cpp_type()) {
      case field_info::CPPTYPE_INT32: return narrow(get(&from::GetInt32, &from::GetRepeatedInt32));
      case field_info::CPPTYPE_UINT32:
        return narrow(get(&from::GetUInt32, &from::GetRepeatedUInt32));
      case field_info::CPPTYPE_FLOAT: return narrow(get(&from::GetFloat, &from::GetRepeatedFloat));
      case field_info::CPPTYPE_INT64: return wide(get(&from::GetInt64, &from::GetRepeatedInt64));
      case field_info::CPPTYPE_UINT64: return wide(get(&from::GetUInt64, &from::GetRepeatedUInt64));
      case field_info::CPPTYPE_DOUBLE: return wide(get(&from::GetDouble, &from::GetRepeatedDouble));
      case field_info::CPPTYPE_BOOL: return get(&from::GetBool, &from::GetRepeatedBool) ? "1" : "0";
      case field_info::CPPTYPE_STRING:
        return in_quotes(get(&from::GetString, &from::GetRepeatedString));
      case field_info::CPPTYPE_ENUM: {
        const int number = get(&from::GetEnumValue, &from::GetRepeatedEnumValue);
        if (!options_.enums_as_names) return narrow(number);
        const gp::EnumValueDescriptor* const named = field.enum_type()->FindValueByNumber(number);
        return in_quotes(named != nullptr ? named->name() : std::to_string(number));
      }
      default:
        return text_of(i < 0 ? reflection.GetMessage(message, &field)
                             : reflection.GetRepeatedMessage(message, &field, i),
                       here.inside(field));
    }
  }

  const cudec::protobuf::schema_options& options_;
};

/// This libprotobuf knows no features, so they are written as unknown fields.
template <class Options>
void add_feature(Options& options, int features, int feature, std::uint64_t value) {
  gp::UnknownFieldSet set;
  set.AddVarint(feature, value);
  set.SerializeToString(options.mutable_unknown_fields()->AddLengthDelimited(features));
}

void move_to_edition(gp::DescriptorProto& type) {
  using declared = gp::FieldDescriptorProto;
  constexpr int features = 21;
  for (declared& field : *type.mutable_field()) {
    if (field.label() == declared::LABEL_REQUIRED) {
      field.set_label(declared::LABEL_OPTIONAL);
      add_feature(*field.mutable_options(), features, 1, 3);
    }
    if (field.proto3_optional()) {
      field.clear_proto3_optional();
      field.clear_oneof_index();
      add_feature(*field.mutable_options(), features, 1, 1);
    }
    if (field.type() == declared::TYPE_GROUP) {
      field.set_type(declared::TYPE_MESSAGE);
      add_feature(*field.mutable_options(), features, 5, 2);
    }
  }
  for (gp::DescriptorProto& nested : *type.mutable_nested_type()) move_to_edition(nested);
}

} // namespace

bytes compile_proto(const std::string& source) {
  gp::io::ArrayInputStream input{source.data(), static_cast<int>(source.size())};
  gp::io::Tokenizer tokens{&input, nullptr};
  gp::FileDescriptorProto file;
  require(gp::compiler::Parser{}.Parse(&tokens, &file), "cannot parse " + source);
  file.set_name("test.proto");
  gp::DescriptorPool pool;
  const gp::FileDescriptor* const built = pool.BuildFile(file);
  require(built != nullptr, "cannot compile " + source);
  gp::FileDescriptorSet set;
  built->CopyTo(set.add_file());
  return serialised(set);
}

bytes as_edition(const bytes& descriptor_set) {
  constexpr int features = 50;
  gp::FileDescriptorSet set;
  require(parse(descriptor_set, set), "not a descriptor set");
  for (gp::FileDescriptorProto& file : *set.mutable_file()) {
    if (file.syntax() == "proto3") {
      add_feature(*file.mutable_options(), features, 1, 2); // implicit presence
    } else {
      add_feature(*file.mutable_options(), features, 2, 2); // closed enums
      add_feature(*file.mutable_options(), features, 4, 3); // unchecked strings
    }
    file.set_syntax("editions");
    file.mutable_unknown_fields()->AddVarint(14, 1000);
    for (gp::DescriptorProto& type : *file.mutable_message_type()) move_to_edition(type);
  }
  return serialised(set);
}

struct proto_oracle::state {
  cudec::protobuf::schema_options options;
  gp::DescriptorPool pool;
  gp::DynamicMessageFactory factory;
  place root;

  std::unique_ptr<gp::Message> blank() {
    return std::unique_ptr<gp::Message>{factory.GetPrototype(root.ancestors[0])->New()};
  }
};

proto_oracle::proto_oracle(const bytes& descriptor_set, const std::string& root,
                           const cudec::protobuf::schema_options& options)
    : state_{std::make_shared<state>()} {
  gp::FileDescriptorSet set;
  require(parse(descriptor_set, set), "not a descriptor set");
  for (const gp::FileDescriptorProto& file : set.file()) state_->pool.BuildFile(file);
  state_->options = options;
  state_->root.ancestors = {state_->pool.FindMessageTypeByName(root)};
  require(state_->root.ancestors[0] != nullptr, "no type " + root);
}

const gp::Descriptor& proto_oracle::root() const { return *state_->root.ancestors[0]; }

std::string proto_oracle::type_text() const {
  return "+s" + printer{state_->options}.type_of(state_->root);
}

std::optional<std::string> proto_oracle::row_text(const bytes& message) const {
  const gp::LogSilencer about_utf8;
  const auto parsed = state_->blank();
  if (!parse(message, *parsed)) return "null";
  printer out{state_->options};
  std::string text = out.text_of(*parsed, state_->root);
  if (out.undecided) return {};
  return out.incomplete ? "null" : text;
}

std::string proto_oracle::row_text_of(const std::string& text_format) const {
  const auto parsed = state_->blank();
  require(gp::TextFormat::ParseFromString(text_format, parsed.get()),
          "cannot parse " + text_format);
  return printer{state_->options}.text_of(*parsed, state_->root);
}

} // namespace test
// NOLINTEND(misc-no-recursion)
