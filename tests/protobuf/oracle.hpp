// What libprotobuf, by reflection, says that a message's columns hold.
#pragma once

#include <cudec/protobuf/options.hpp>
#include <memory>
#include <optional>
#include <string>

#include "support/bytes.hpp"

namespace google::protobuf {
class Descriptor; // NOLINT(readability-identifier-naming)
} // namespace google::protobuf

namespace test {

/// The `FileDescriptorSet` of one .proto file.
bytes compile_proto(const std::string& source);

/// The same types, as a file of edition 2023 would declare them.
bytes as_edition(const bytes& descriptor_set);

/// Its texts are as those of columns.hpp.
class proto_oracle {
 public:
  proto_oracle(const bytes& descriptor_set, const std::string& root,
               const cudec::protobuf::schema_options& options);

  [[nodiscard]] const google::protobuf::Descriptor& root() const;
  [[nodiscard]] std::string type_text() const;

  /// `null` for a bad row. Nothing for a map entry with both a declared and an undeclared value of
  /// a closed enum, since reflection does not keep their order.
  [[nodiscard]] std::optional<std::string> row_text(const bytes& message) const;

  /// Of a message in protobuf's text format.
  [[nodiscard]] std::string row_text_of(const std::string& text_format) const;

 private:
  struct state;
  std::shared_ptr<state> state_;
};

} // namespace test
