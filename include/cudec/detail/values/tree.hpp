// A fused chain is a tree: stages over a leaf. The leaf turns bytes into values, and each stage
// turns its child's values into others.
//
// Every part has a `value_type`, and a stage has the `encoded_type` of its child too. tiles.hpp,
// vectors.hpp and views.hpp say what else a part needs for each way of running a tree.
#pragma once

#include <cudec/core/config.hpp>

namespace cudec::inline CUDEC_DETAIL_ABI::detail {

template <class Stage, class Child>
struct over {
  using stage_type = Stage;
  using child_type = Child;
  using value_type = typename Stage::value_type;

  Stage stage;
  Child child;
};

template <class Tree>
concept has_stage = requires { typename Tree::stage_type; };

template <class Tree>
struct leaf_of {
  using type = Tree;
};

template <class Stage, class Child>
struct leaf_of<over<Stage, Child>> : leaf_of<Child> {};

template <class Tree>
using leaf_t = typename leaf_of<Tree>::type;

template <class Tree>
CUDEC_DETAIL_INLINE constexpr leaf_t<Tree> leaf_in(const Tree& tree) noexcept {
  if constexpr (has_stage<Tree>) {
    return leaf_in(tree.child);
  } else {
    return tree;
  }
}

/// `tree`, with `child` in place of its leaf.
template <class Tree, class Child>
CUDEC_DETAIL_INLINE constexpr auto graft([[maybe_unused]] const Tree& tree,
                                         const Child& child) noexcept {
  if constexpr (has_stage<Tree>) {
    const auto below = graft(tree.child, child);
    return over<typename Tree::stage_type, decltype(graft(tree.child, child))>{tree.stage, below};
  } else {
    return child;
  }
}

/// Whether a tree's bytes are as many as those of its values. A stage keeps the count of its child
/// unless it has `max_child_count`, and a leaf stores whole values unless it has `max_bytes`.
template <class Tree>
inline constexpr bool keeps_size = !requires { Tree::max_bytes(std::size_t{}); };

template <class Stage, class Child>
inline constexpr bool keeps_size<over<Stage, Child>> =
    keeps_size<Child> && sizeof(typename Stage::value_type) == sizeof(typename Child::value_type) &&
    !requires { Stage::max_child_count(std::size_t{}); };

/// More than any memory holds, and few enough that sizes computed from a count cannot overflow.
inline constexpr std::size_t max_values = std::size_t{1} << 56;

/// The most bytes that `count` values take, whatever the parameters. `count` is about `max_values`
/// at most.
template <class Tree>
CUDEC_HOST_DEVICE constexpr std::size_t max_tree_bytes(std::size_t count) noexcept {
  if constexpr (requires { Tree::stage_type::max_child_count(count); }) {
    return max_tree_bytes<typename Tree::child_type>(Tree::stage_type::max_child_count(count));
  } else if constexpr (has_stage<Tree>) {
    return max_tree_bytes<typename Tree::child_type>(count);
  } else if constexpr (keeps_size<Tree>) {
    return count * sizeof(typename Tree::value_type);
  } else {
    return Tree::max_bytes(count);
  }
}

} // namespace cudec::inline CUDEC_DETAIL_ABI::detail
