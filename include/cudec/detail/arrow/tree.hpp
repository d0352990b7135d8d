// Hands a tree of columns to Arrow's C interfaces.
#pragma once

#include <atomic>
#include <cudec/core/config.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace cudec::inline CUDEC_DETAIL_ABI::detail::arrow {

/// `ArrowSchema`s or `ArrowArray`s. A consumer may move any of them out of its parent, so all share
/// one count, and the last release frees everything.
template <class Node>
class tree {
 public:
  /// The root comes first, and its parent does not count. Siblings keep their order.
  /// `describe(index, node)` fills in all but a node's children and its owner. `kept` is what the
  /// nodes point into.
  template <class Describe>
  [[nodiscard]] static Node make(std::span<const std::uint32_t> parents,
                                 std::shared_ptr<const void> kept, Describe describe) {
    auto made = std::make_unique<tree>();
    made->kept_ = std::move(kept);
    made->nodes_.resize(parents.size());
    made->children_.resize(parents.size());
    made->unreleased_ = parents.size();
    for (std::uint32_t index = 1; index < parents.size(); ++index)
      made->children_[parents[index]].push_back(&made->nodes_[index]);
    for (std::uint32_t index = 0; index < parents.size(); ++index) {
      Node& node = made->nodes_[index];
      describe(index, node);
      node.n_children = std::ssize(made->children_[index]);
      node.children = made->children_[index].data();
      node.release = release;
      node.private_data = made.get();
    }
    return made.release()->nodes_.front();
  }

  /// The same from any tree, whose items are numbered here. It calls `describe(item, node)`.
  template <class Item, class Children, class Describe>
  [[nodiscard]] static Node mirror(Item root, Children children_of,
                                   std::shared_ptr<const void> kept, Describe describe) {
    std::vector<Item> items{root};
    std::vector<std::uint32_t> parents{0};
    for (std::uint32_t index = 0; index < items.size(); ++index) {
      for (const Item child : children_of(items[index])) items.push_back(child);
      parents.resize(items.size(), index);
    }
    return make(parents, std::move(kept),
                [&](std::uint32_t index, Node& node) { describe(items[index], node); });
  }

 private:
  static void release(Node* node) noexcept {
    auto* const whole = static_cast<tree*>(node->private_data);
    for (std::int64_t i = 0; i < node->n_children; ++i) {
      Node* const child = node->children[i];
      if (child->release != nullptr) child->release(child);
    }
    node->release = nullptr;
    if (--whole->unreleased_ == 0) delete whole;
  }

  std::shared_ptr<const void> kept_;
  std::vector<Node> nodes_;
  std::vector<std::vector<Node*>> children_;
  std::atomic<std::size_t> unreleased_;
};

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail::arrow
