// Hands a schema's columns to Arrow's C interfaces.
#pragma once

#include <cudec/detail/arrow/tree.hpp>
#include <cudec/detail/protobuf/schema/layout.hpp>
#include <memory>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb {

/// An `ArrowSchema` or an `ArrowArray` for each column but the ghosts, as `arrow::tree` makes them.
/// `describe_bytes(index, node)` is for the child of a column that `is_byte_list`.
template <class Node, class Describe, class DescribeBytes>
[[nodiscard]] Node export_columns(const std::vector<column>& columns,
                                  std::shared_ptr<const void> kept, Describe describe,
                                  DescribeBytes describe_bytes) {
  struct item {
    std::uint32_t index; // of its column
    bool is_bytes;
  };
  const auto children_of = [&](item own) {
    std::vector<item> found;
    if (own.is_bytes) return found;
    const column& parent = columns[own.index];
    for (std::uint32_t child = own.index + 1; child < parent.end; child = columns[child].end) {
      if (columns[child].kind != column_kind::ghost) found.push_back({child, false});
    }
    if (parent.is_byte_list) found.push_back({own.index, true});
    return found;
  };
  return arrow::tree<Node>::mirror(
      item{0, false}, children_of, std::move(kept), [&](item own, Node& made) {
        own.is_bytes ? describe_bytes(own.index, made) : describe(own.index, made);
      });
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
