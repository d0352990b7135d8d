// Reads the types in a binary `FileDescriptorSet`, as `protoc --descriptor_set_out` writes it.
#pragma once

#include <charconv>
#include <cudec/core/bytes.hpp>
#include <cudec/detail/protobuf/schema/descriptor_set.hpp>
#include <cudec/protobuf/types.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::protobuf {

/// The message and enum types of a binary `FileDescriptorSet`, with every feature resolved.
/// Extensions are left out. It is safe on any bytes, and throws `schema_error` for bad ones.
[[nodiscard]] inline type_set parse_descriptors(const_byte_span descriptor_set) {
  return detail::pb::descriptor_parser{}.parse(descriptor_set);
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::protobuf
