// The columns that a message type decodes to.
#pragma once

#include <cudec/core/bytes.hpp>
#include <cudec/detail/protobuf/schema/compile.hpp>
#include <cudec/detail/protobuf/schema/export.hpp>
#include <cudec/detail/protobuf/schema/layout.hpp>
#include <cudec/protobuf/arrow.hpp>
#include <cudec/protobuf/descriptors.hpp>
#include <cudec/protobuf/options.hpp>
#include <cudec/protobuf/types.hpp>
#include <memory>
#include <string>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

/// Checked once and then constant, so copies are cheap and threads may share one. The constructors
/// throw `schema_error`.
class schema {
 public:
  /// `root` is a message type's full name.
  schema(const type_set& types, const std::string& root, const schema_options& options = {})
      : layout_{std::make_shared<detail::pb::layout>(
            detail::pb::compiler{types, options}.compile(root))} {}

  /// From a binary `FileDescriptorSet`.
  schema(const_byte_span descriptor_set, const std::string& root,
         const schema_options& options = {})
      : schema{parse_descriptors(descriptor_set), root, options} {}

  /// The struct type of every array that is decoded with this schema. The caller releases it.
  [[nodiscard]] ArrowSchema to_arrow() const {
    const auto describe = [&](std::uint32_t index, ArrowSchema& node) {
      const detail::pb::column& column = layout_->columns[index];
      node.format = column.format;
      node.name = column.name.c_str();
      node.flags = column.nullable ? ARROW_FLAG_NULLABLE : 0;
    };
    const auto describe_bytes = [](std::uint32_t /*index*/, ArrowSchema& node) {
      node.format = "C";
      node.name = "item";
    };
    return detail::pb::export_columns<ArrowSchema>(layout_->columns, layout_, describe,
                                                   describe_bytes);
  }

  friend const detail::pb::layout& layout_of(const schema& of) noexcept { return *of.layout_; }

 private:
  std::shared_ptr<const detail::pb::layout> layout_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
