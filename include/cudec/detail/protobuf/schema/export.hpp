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
  std::vector<std::uint32_t> parents{0};
  std::vector<std::uint32_t> indexes{0}; // of each node's column
  const auto is_bytes = [&](std::uint32_t node) {
    return node != 0 && indexes[node] == indexes[parents[node]];
  };
  for (std::uint32_t node = 0; node < indexes.size(); ++node) {
    if (is_bytes(node)) continue;
    const std::uint32_t own = indexes[node];
    for (std::uint32_t child = own + 1; child < columns[own].end; child = columns[child].end) {
      if (columns[child].kind != column_kind::ghost) indexes.push_back(child);
    }
    if (columns[own].is_byte_list) indexes.push_back(own);
    parents.resize(indexes.size(), node);
  }
  return arrow::tree<Node>::make(parents, std::move(kept), [&](std::uint32_t node, Node& made) {
    is_bytes(node) ? describe_bytes(indexes[node], made) : describe(indexes[node], made);
  });
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::pb
