// Hands a tree of columns to Arrow's C interfaces.
#pragma once

#include <algorithm>
#include <atomic>
#include <cudec/detail/protobuf/schema/layout.hpp>
#include <memory>
#include <utility>
#include <vector>

namespace cudec::detail::pb {

/// An `ArrowSchema` or an `ArrowArray` for each column but the ghosts. A consumer may move any of
/// them out of its parent, so all share one count, and the last release frees everything.
template <class Node>
class arrow_tree {
 public:
  /// `describe(index, node)` fills in all but a node's children and its owner, and `describe_bytes`
  /// does so for the child of a column that `is_byte_list`. `kept` is what the nodes point into.
  template <class Describe, class DescribeBytes>
  [[nodiscard]] static Node make(const std::vector<column>& columns,
                                 std::shared_ptr<const void> kept, Describe describe,
                                 DescribeBytes describe_bytes) {
    auto tree = std::make_unique<arrow_tree>();
    tree->kept_ = std::move(kept);
    const auto byte_lists = std::ranges::count(columns, true, &column::is_byte_list);
    tree->nodes_.resize(columns.size() + static_cast<std::size_t>(byte_lists));
    tree->links_.reserve(tree->nodes_.size());
    for (Node& node : tree->nodes_) {
      node.release = release;
      node.private_data = tree.get();
    }
    std::size_t next_bytes = columns.size();
    for (std::uint32_t index = 0; index < columns.size(); ++index) {
      if (columns[index].kind == column_kind::ghost) continue;
      Node& node = tree->nodes_[index];
      describe(index, node);
      node.children = tree->links_.data() + tree->links_.size();
      for (std::uint32_t child = index + 1; child < columns[index].end;
           child = columns[child].end) {
        if (columns[child].kind == column_kind::ghost) continue;
        tree->links_.push_back(&tree->nodes_[child]);
        ++node.n_children;
      }
      if (!columns[index].is_byte_list) continue;
      tree->links_.push_back(&tree->nodes_[next_bytes++]);
      describe_bytes(index, *tree->links_.back());
      node.n_children = 1;
    }
    tree->unreleased_ = tree->links_.size() + 1;
    return tree.release()->nodes_.front();
  }

 private:
  static void release(Node* node) noexcept {
    auto* const tree = static_cast<arrow_tree*>(node->private_data);
    for (std::int64_t i = 0; i < node->n_children; ++i) {
      Node* const child = node->children[i];
      if (child->release != nullptr) child->release(child);
    }
    node->release = nullptr;
    if (--tree->unreleased_ == 0) delete tree;
  }

  std::shared_ptr<const void> kept_;
  std::vector<Node> nodes_;
  std::vector<Node*> links_;
  std::atomic<std::size_t> unreleased_;
};

} // namespace cudec::detail::pb
